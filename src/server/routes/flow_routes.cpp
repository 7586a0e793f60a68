#include <algorithm>

#include <boost/json.hpp>
#include <fmt/core.h>

#include <troupe/json.hpp>

#include "finally.hpp"
#include "house/kinds.hpp"
#include "house/world_plan.hpp"
#include "routes/values.hpp"
#include "secrets.hpp"

namespace troupe::server {
namespace {

/// How many turns back a repeated request is still known for one.
constexpr std::int64_t retry_depth = 100;
constexpr std::size_t longest_key = 256;
/// With `--open`, whoever knows a key can have its flow, so it must be as hard to guess as a token.
constexpr std::size_t shortest_open_key = 22;

void check_resumable(const ResidentFlow& flow) {
  if (flow.unresumable.empty()) return;
  throw Refusal(409, "unresumable",
                fmt::format("flow {} cannot go on in this version of the story: {}. It is kept as stored; restore the "
                            "story, jump the flow to a knot, or start the server with --recover-at",
                            flow.number, flow.unresumable));
}

Task<FlowLease> playable_flow(Exchange& exchange) {
  FlowLease flow = co_await exchange.lease();
  check_resumable(*flow);
  co_return flow;
}

/// Gives a response once all that it could have seen is on the disk.
Task<HttpResponse> when_synced(House& house, WorldPtr world, std::string body) {
  co_await house.synced(std::move(world));
  HttpResponse response;
  response.body = std::move(body);
  co_return response;
}

/// Awaits a step that the flow has just been asked for, and answers with its turn.
Task<HttpResponse> answer_step(House& house, ResidentFlow& flow, std::string request, Future<Turn> step) {
  flow.request = std::move(request);
  try {
    co_await house.loop.completion(std::move(step));
  } catch (const Error&) {
    flow.request.clear();
    throw;
  }
  // Its record has nearly always come by now.
  if (!flow.answer) co_await house.recorded(flow.world);
  HttpResponse response{.body = std::exchange(flow.answer, {}).value()};
  flow.world->check_standing();
  co_await house.committer.synced();
  co_return response;
}

/// Nothing if the request is for the flow's latest turn. If it is a repeat, the answer that it had before.
/// `request` must tell apart those that answer different turns.
Task<std::optional<HttpResponse>> earlier_answer(Exchange& exchange, ResidentFlow& flow, std::string request) {
  const std::int64_t asked = exchange.number("turn", flow.turn.number);
  if (asked == flow.turn.number) co_return std::nullopt;
  const std::int64_t latest = flow.turn.number;
  House& house = exchange.house;
  co_await house.synced(flow.world);
  const std::vector<StoredTurn> later = house.store->turns(flow.number, asked, retry_depth);
  // It is the very next turn, unless a waking slipped in before it.
  const auto made = std::ranges::find(later, request, &StoredTurn::request);
  if (made != later.end()) co_return HttpResponse{.body = made->body};
  ++house.metrics.conflicts;
  throw Refusal(409, "stale",
                fmt::format("this is for turn {}, and flow {} is at turn {}; read the flow for its latest turn", asked,
                            flow.number, latest));
}

/// What a request asks, in few bytes.
std::string gist(std::string_view operation, const Exchange& exchange) {
  return fmt::format("{} {}", operation, digest(boost::json::serialize(exchange.fields)));
}

std::string stored_key(const Exchange& exchange) {
  std::string key = exchange.text("key");
  if (exchange.has("key") && (key.empty() || key.size() > longest_key))
    throw bad_request(fmt::format("'key' must have from 1 to {} bytes", longest_key));
  if (exchange.admin) return key;
  if (exchange.fields.size() > (key.empty() ? 0 : 1))
    throw Refusal(403, "forbidden", "only the admin token may give a new flow anything but a 'key'");
  if (key.empty()) return key;
  if (key.size() < shortest_open_key) {
    throw bad_request(
        fmt::format("without the admin token, 'key' must be unguessable and have at least {} bytes; use a random UUID",
                    shortest_open_key));
  }
  return "sha256:" + digest(key);
}

std::optional<FlowNumber> flow_with_key(House& house, const ResidentWorld& world, const std::string& key) {
  if (key.empty()) return std::nullopt;
  const auto coming = world.new_keys.find(key);
  return coming != world.new_keys.end() ? coming->second : house.store->flow_with_key(world.name, key);
}

/// The first token was stored hashed, so a retry gets another beside it.
Task<HttpResponse> rejoin(House& house, FlowLease flow, std::string token_digest) {
  check_resumable(*flow);
  flow->world->check_standing();
  add_digest(flow->identity.digests, token_digest);
  house.committer.batch().identities[flow->number] = flow->identity;
  co_return co_await when_synced(house, flow->world, flow->turn.body);
}

Task<HttpResponse> start_or_rejoin(House& house, WorldPtr world, FlowIdentity identity, SpawnOptions spawn) {
  // The flow with this key may be deleted meanwhile.
  while (const std::optional<FlowNumber> known = flow_with_key(house, *world, identity.key)) {
    std::optional<FlowLease> flow = co_await house.find_flow(world->name, *known);
    if (flow) co_return co_await rejoin(house, std::move(*flow), identity.digests);
    world->check_standing();
  }
  const FlowLease flow = co_await house.add_flow(world, identity, std::move(spawn));
  if (!identity.key.empty()) world->new_keys.emplace(identity.key, flow->number);
  const Finally stored([&] { world->new_keys.erase(identity.key); });
  HttpResponse response = co_await answer_step(house, *flow, "create", flow->flow->advance());
  response.status = 201;
  co_return response;
}

Task<HttpResponse> create_flow(Exchange& exchange) {
  House& house = exchange.house;
  const std::string token = make_token();
  FlowIdentity identity{exchange.world, stored_key(exchange), digest(token)};
  if (identity.key.empty() || !house.store->flow_with_key(identity.world, identity.key)) house.check_room();
  const WorldPtr world = co_await house.world(exchange.world, true);

  SpawnOptions spawn{.knot = exchange.text("knot")};
  spawn.arguments = co_await arguments_for(exchange, world);
  spawn.locals = co_await variables_for(exchange, world);
  if (exchange.has("seed")) spawn.seed = Value(exchange.number("seed")).as<std::int32_t>();
  HttpResponse response = co_await start_or_rejoin(house, world, std::move(identity), std::move(spawn));
  response.body.insert(response.body.size() - 1, fmt::format(R"(,"token":"{}")", token));
  co_return response;
}

Task<HttpResponse> read_flow(Exchange& exchange) {
  const FlowLease flow = co_await playable_flow(exchange);
  co_return co_await when_synced(exchange.house, flow->world, flow->turn.body);
}

Task<HttpResponse> choose(Exchange& exchange) {
  const FlowLease flow = co_await playable_flow(exchange);
  const std::int64_t choice = exchange.number("choice");
  const std::string request = fmt::format("choose {} {}", exchange.number("turn"), choice);
  std::optional<HttpResponse> repeated = co_await earlier_answer(exchange, *flow, request);
  if (repeated) co_return std::move(*repeated);
  if (flow->status == Status::Choosing && (choice < 1 || std::cmp_greater(choice, flow->choices))) {
    throw Error(ErrorCode::InvalidArgument, fmt::format("there is no choice {} in turn {}; pick from 1 to {}", choice,
                                                        flow->turn.number, flow->choices));
  }
  const Pick pick{*flow->turn_id, static_cast<std::size_t>(choice) - 1};
  co_return co_await answer_step(exchange.house, *flow, request, flow->flow->choose(pick));
}

Task<HttpResponse> jump(Exchange& exchange) {
  const FlowLease flow = co_await exchange.lease();
  const std::string request = gist("jump", exchange);
  std::optional<HttpResponse> repeated = co_await earlier_answer(exchange, *flow, request);
  if (repeated) co_return std::move(*repeated);
  const std::vector<Value> arguments = co_await arguments_for(exchange, flow->world);
  HttpResponse response =
      co_await answer_step(exchange.house, *flow, request, flow->flow->jump(exchange.text("knot"), arguments));
  flow->unresumable.clear();
  co_return response;
}

Task<HttpResponse> resolve(Exchange& exchange) {
  if (exchange.has("result") == exchange.has("error")) throw bad_request("give either 'result' or 'error'");
  const FlowLease flow = co_await playable_flow(exchange);
  const std::string request = gist("resolve", exchange);
  std::optional<HttpResponse> repeated = co_await earlier_answer(exchange, *flow, request);
  if (repeated) co_return std::move(*repeated);
  const AsyncCall call{.turn = *flow->turn_id};
  if (exchange.has("error"))
    co_return co_await answer_step(exchange.house, *flow, request, flow->flow->fail(call, exchange.text("error")));
  const boost::json::array json(1, exchange.fields.at("result"));
  const std::vector<Value> result = co_await values_for(exchange, flow->world, json);
  co_return co_await answer_step(exchange.house, *flow, request, flow->flow->resolve(call, result[0]));
}

Task<HttpResponse> call_function(Exchange& exchange) {
  const FlowLease flow = co_await playable_flow(exchange);
  const std::vector<Value> arguments = co_await arguments_for(exchange, flow->world);
  CallResult result = co_await exchange.house.loop.answer(flow->flow->call(exchange.text("function"), arguments));
  const Turn said{.lines = std::move(result.lines), .cues = std::move(result.cues)};
  const boost::json::object body{{"result", to_json(result.value)}, {"events", to_events(said)}};
  co_return co_await when_synced(exchange.house, flow->world, boost::json::serialize(body));
}

/// Sets any that the body gives, and answers with them all.
Task<HttpResponse> flow_variables(Exchange& exchange) {
  House& house = exchange.house;
  const FlowLease flow = co_await playable_flow(exchange);
  const std::map<std::string, Value> given = co_await variables_for(exchange, flow->world);
  if (given.size() > 1) rehearse(scratch_world(house.story(), house.options).spawn(), given);
  for (const auto& variable : given) co_await house.loop.answer(flow->flow->set(variable.first, variable.second));
  const std::map<std::string, Value> all = co_await house.loop.answer(flow->flow->variables());
  co_return co_await when_synced(house, flow->world, boost::json::serialize(to_json(all)));
}

Task<HttpResponse> export_flow(Exchange& exchange) {
  House& house = exchange.house;
  const FlowLease flow = co_await exchange.lease();
  if (!flow->unresumable.empty()) co_return HttpResponse{.body = house.store->state(flow->number)->save.json};
  const Save save = co_await house.loop.answer(flow->flow->save_flow_state());
  co_return co_await when_synced(house, flow->world, save.json);
}

Task<HttpResponse> import_flow(Exchange& exchange) {
  House& house = exchange.house;
  const FlowLease flow = co_await exchange.lease();
  const std::string save = boost::json::serialize(exchange.fields.at("save"));
  const LoadOptions how{.recovery_knot =
                            exchange.has("recover_at") ? exchange.text("recover_at") : house.options.recover_at};
  const LoadResult preview = preview_load(house.story(), save, how, house.options.policy);
  if (exchange.flag("dry_run")) co_return json_response(preview.to_json());
  for (const FlowReport& report : preview.report.flows) {
    if (report.resumed || !how.recovery_knot.empty()) continue;
    throw Refusal(409, "unresumable",
                  fmt::format("the save cannot go on in this story: {}; give 'recover_at'", report.reason));
  }

  // A handle that is alive, if only on the disk, keeps its own recipe rather than take the save's.
  std::vector<Token> tokens;
  std::ranges::transform(preview.rehydration.rebound, std::back_inserter(tokens), token_of);
  std::ranges::transform(preview.rehydration.dead_ephemeral, std::back_inserter(tokens), token_of);
  const std::vector<Recipe> living = co_await hold(exchange, flow->world, std::move(tokens));
  house.recorder.put_recipes(*flow->world, living);
  const LoadResult loaded = co_await house.loop.answer(flow->flow->load_flow_state(save, how));
  flow->unresumable.clear();
  const Turn last = co_await house.loop.answer(flow->flow->last_turn());
  if (last.status == Status::Ready) co_await house.loop.answer(flow->flow->advance());
  co_await house.loop.answer(flow->flow->checkpoint());
  co_await house.recorded(flow->world);
  boost::json::object body = loaded.to_json();
  body["turn"] = parse_json(flow->turn.body);
  co_return co_await when_synced(house, flow->world, boost::json::serialize(body));
}

Task<HttpResponse> delete_flow(Exchange& exchange) {
  const FlowLease flow = co_await exchange.lease();
  exchange.house.delete_flow(*flow);
  co_await exchange.house.synced(flow->world);
  co_return HttpResponse{.status = 204};
}

}  // namespace

std::vector<Route> flow_routes() {
  const Field turn{"turn", "integer", "The turn that this answers. It makes a retry harmless.", true};
  const Field arguments{"arguments", "array", "Its arguments."};
  // clang-format off
  return {
      {"POST", "/v1/worlds/{world}/flows/{flow}/choose", "choose", Access::Player, choose,
       "Take a choice, and get the next turn.", "Turn",
       {turn, {"choice", "integer", "Counted from 1.", true}}},
      {"POST", "/v1/worlds/{world}/flows", "create_flow", Access::AnyoneIfOpen, create_flow,
       "Start a flow, and its world if that is new. A key that is in use gives that flow, with status 200.", "NewFlow",
       {{"key", "string", "The player's name in this world. It makes a retry harmless."},
        {"knot", "string", "Where to start."},
        arguments,
        {"variables", "object", "First values for the flow's own variables."},
        {"seed", "integer", "Ink's story seed."}}, true, true},
      {"GET", "/v1/worlds/{world}/flows/{flow}", "read_flow", Access::Player, read_flow,
       "Get the latest turn.", "Turn"},
      {"DELETE", "/v1/worlds/{world}/flows/{flow}", "delete_flow", Access::Player, delete_flow,
       "Delete a flow.", ""},
      {"POST", "/v1/worlds/{world}/flows/{flow}/jump", "jump", Access::Admin, jump,
       "Drop what the flow is doing, and run from a knot.", "Turn",
       {{"knot", "string", "A knot or knot.stitch.", true}, arguments, {turn.name, turn.type, turn.description}}},
      {"POST", "/v1/worlds/{world}/flows/{flow}/resolve", "resolve", Access::Admin, resolve,
       "Answer the async call that the flow waits on.", "Turn",
       {turn, {"result", "", "What the call returns."}, {"error", "string", "Faults the flow instead."}}},
      {"POST", "/v1/worlds/{world}/flows/{flow}/call", "call_function", Access::Admin, call_function,
       "Run an ink function, and leave the flow where it is.", "CallResult",
       {{"function", "string", "Its name.", true}, arguments}},
      {"GET", "/v1/worlds/{world}/flows/{flow}/variables", "read_variables", Access::Admin, flow_variables,
       "Get every variable, as this flow sees it.", "Variables"},
      {"PATCH", "/v1/worlds/{world}/flows/{flow}/variables", "set_variables", Access::Admin, flow_variables,
       "Set variables through this flow.", "Variables",
       {{"variables", "object", "Their new values.", true}}},
      {"GET", "/v1/worlds/{world}/flows/{flow}/save", "export_flow", Access::Admin, export_flow,
       "Export the flow's save.", "Save"},
      {"PUT", "/v1/worlds/{world}/flows/{flow}/save", "import_flow", Access::Admin, import_flow,
       "Replace the flow's state with a save of Troupe, C# ink or inkjs.", "Imported",
       {{"save", "object", "The save.", true},
        {"recover_at", "string", "The knot to run from if the save's place is gone."},
        {"dry_run", "boolean", "Only report."}}},
  };
  // clang-format on
}

}  // namespace troupe::server
