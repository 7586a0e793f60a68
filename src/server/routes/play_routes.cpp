// Starting a flow, and the requests that give it turns.

#include <algorithm>

#include <boost/json.hpp>
#include <fmt/core.h>

#include "finally.hpp"
#include "routes/strangers.hpp"
#include "routes/values.hpp"
#include "secrets.hpp"
#include "worlds/wording.hpp"

namespace troupe::server {
namespace {

/// How many turns back a repeated request is still known for one.
constexpr std::int64_t retry_depth = 100;
/// With `--open`, whoever knows a key can have its flow, so it must be as hard to guess as a token.
constexpr std::size_t shortest_open_key = 22;

/// Calls `ask` for a step, and answers with its turn once that is on the disk.
template <class Ask>
Task<HttpResponse> take_step(Exchange& exchange, ResidentFlow& flow, StepRequest request, Ask ask,
                             unsigned status = 200) {
  request.receipt = exchange.take_receipt(status);
  std::string body = co_await flow.step(std::move(request), ask);
  co_await exchange.synced();
  co_return text_response(std::move(body), status);
}

bool is_for_latest_turn(const Exchange& exchange, const ResidentFlow& flow) {
  return exchange.number("turn", flow.turn().number) == flow.turn().number;
}

/// For a request that is not: the answer that it had before, if it is a repeat.
Task<HttpResponse> earlier_answer(Exchange& exchange, const ResidentFlow& flow, const StepRequest& request) {
  const std::int64_t asked = exchange.number("turn");
  const std::int64_t latest = flow.turn().number;
  co_await exchange.world().flushed();
  const Page<StoredTurn> later = co_await exchange.context.store->turns(flow.number(), retry_depth, asked, retry_depth);
  // It is the very next turn, unless a waking slipped in before it.
  const auto made = std::ranges::find(later.items, request.name, &StoredTurn::request);
  if (made != later.items.end()) co_return co_await exchange.conclude(text_response(made->body));
  ++exchange.context.metrics.conflicts;
  throw Refusal(409, "stale",
                fmt::format("this is for turn {}, and flow {} is at turn {}; read the flow for its latest turn", asked,
                            flow.number(), latest));
}

/// Names a request in few bytes, so that those which answer different turns differ.
StepRequest request_named(std::string_view operation, const Exchange& exchange) {
  return {fmt::format("{} {}", operation, digest(boost::json::serialize(exchange.fields)))};
}

void check_unguessable(std::string_view what, const std::string& key) {
  if (key.empty() || key.size() >= shortest_open_key) return;
  throw bad_request(
      fmt::format("without the admin token, {} must be unguessable and have at least {} bytes; use a random UUID", what,
                  shortest_open_key));
}

std::string stored_key(const Exchange& exchange) {
  std::string key = exchange.text("key");
  if (exchange.has("key") && (key.empty() || key.size() > longest_key))
    throw bad_request(fmt::format("'key' must have from 1 to {} bytes", longest_key));
  if (exchange.admin) return key;
  if (exchange.fields.size() > exchange.fields.count("key") + exchange.fields.count("language"))
    throw Refusal(403, "forbidden", "only the admin token may give a new flow anything but a 'key' and a 'language'");
  check_unguessable("'key'", key);
  check_unguessable("an Idempotency-Key", exchange.request.idempotency_key);
  return key.empty() ? key : "sha256:" + digest(key);
}

/// Starts the world, after making it if the sender may.
Task<> enter_world(Exchange& exchange) {
  if (exchange.admin) {
    co_await exchange.draft_world();
  } else {
    co_await enter_as_stranger(exchange);
  }
  co_await exchange.start_world();
  const std::string& story = exchange.world().row().story;
  if (exchange.text("story", story) != story) {
    throw Refusal(409, "wrong_state",
                  fmt::format("world '{}' is of the story '{}'; name another world", exchange.path.world, story));
  }
}

/// The first token was stored hashed, so a retry gets another beside it.
Task<HttpResponse> rejoin(Exchange& exchange, ResidentFlow& flow) {
  exchange.path.flow = flow.number();
  co_await flow.load();
  exchange.check_live(flow);
  co_await exchange.begin_change();
  if (exchange.has("language")) flow.set_language(exchange.text("language"));
  flow.set_token_digests(with_digest(flow.identity().digests, exchange.issue_token()));
  co_return co_await exchange.conclude(text_response(flow.turn().body));
}

Task<SpawnOptions> spawn_options_for(Exchange& exchange) {
  SpawnOptions spawn{.knot = exchange.text("knot")};
  spawn.arguments = co_await arguments_for(exchange);
  spawn.locals = co_await variables_for(exchange);
  if (exchange.has("seed")) spawn.seed = Value(exchange.number("seed")).as<std::int32_t>();
  co_return spawn;
}

Task<HttpResponse> start_flow(Exchange& exchange, std::string key) {
  std::int64_t& starting = exchange.service.flows_starting;
  exchange.check_room_for_flows(1);
  ++starting;
  const Finally started([&] { --starting; });

  SpawnOptions spawn = co_await spawn_options_for(exchange);
  FlowIdentity identity{std::move(key), exchange.issue_token(), exchange.text("language")};
  const LockedFlow flow = co_await exchange.world().add_flow(std::move(identity), std::move(spawn));
  StepRequest request{"create"};
  co_return co_await take_step(exchange, *flow, std::move(request), [](const Flow& it) { return it.advance(); }, 201);
}

Task<HttpResponse> create_flow(Exchange& exchange) {
  const std::string key = stored_key(exchange);
  checked_language(exchange.text("language"));
  co_await enter_world(exchange);
  if (key.empty()) co_return co_await start_flow(exchange, key);
  ResidentWorld& world = exchange.world();
  const auto lock = co_await world.keys.lock(key);
  const std::optional<FlowSummary> known = co_await exchange.context.store->flow_with_key(world.row().number, key);
  LockedFlow flow;
  // It may be deleted meanwhile.
  if (known) flow = co_await world.lock_flow(known->number);
  if (flow) co_return co_await rejoin(exchange, *flow);
  co_return co_await start_flow(exchange, key);
}

Task<HttpResponse> read_flow(Exchange& exchange) {
  const LockedFlow flow = co_await exchange.live_flow();
  co_return co_await exchange.conclude(text_response(flow->turn().body));
}

Task<HttpResponse> read_language(Exchange& exchange) {
  const LockedFlow flow = co_await exchange.load_flow();
  boost::json::object body;
  body["language"] = flow->identity().language;
  body["languages"] = boost::json::value_from(exchange.world().version().story.languages());
  co_return co_await exchange.conclude(json_response(body));
}

Task<HttpResponse> change_language(Exchange& exchange) {
  std::string tag = checked_language(exchange.text("language"));
  const LockedFlow flow = co_await exchange.live_flow();
  co_await exchange.begin_change();
  flow->set_language(std::move(tag));
  co_return co_await exchange.conclude(text_response(flow->turn().body));
}

/// From 0.
std::size_t choice_asked_for(const Exchange& exchange, const ResidentFlow& flow) {
  const std::int64_t turn = flow.turn().number;
  if (flow.offer().empty())
    throw Error(ErrorCode::WrongState,
                fmt::format("turn {} offers no choices; its last event says what it waits for", turn));
  const std::optional<std::int64_t> choice =
      exchange.has("id") ? choice_with_id(flow.turn().body, exchange.text("id")) : exchange.number("choice");
  if (!choice)
    throw Error(ErrorCode::InvalidArgument,
                fmt::format("turn {} offers no such choice; give one of its 'choice_ids'", turn));
  if (*choice < 1 || std::cmp_greater(*choice, flow.offer().size())) {
    throw Error(ErrorCode::InvalidArgument,
                fmt::format("there is no choice {} in turn {}; pick from 1 to {}", *choice, turn, flow.offer().size()));
  }
  return static_cast<std::size_t>(*choice) - 1;
}

Task<HttpResponse> choose(Exchange& exchange) {
  if (exchange.has("choice") == exchange.has("id")) throw bad_request("give either 'choice' or 'id'");
  const LockedFlow flow = co_await exchange.live_flow();
  StepRequest request{exchange.has("id")
                          ? fmt::format("choose {} id {}", exchange.number("turn"), exchange.text("id"))
                          : fmt::format("choose {} {}", exchange.number("turn"), exchange.number("choice"))};
  if (!is_for_latest_turn(exchange, *flow)) co_return co_await earlier_answer(exchange, *flow, request);
  request.pick = choice_asked_for(exchange, *flow);
  const Pick pick{flow->runtime_turn(), *request.pick};
  co_return co_await take_step(exchange, *flow, std::move(request), [&](const Flow& it) { return it.choose(pick); });
}

Task<HttpResponse> jump(Exchange& exchange) {
  const LockedFlow flow = co_await exchange.load_flow();
  if (!flow->has_runtime()) exchange.check_live(*flow);
  StepRequest request = request_named("jump", exchange);
  if (!is_for_latest_turn(exchange, *flow)) co_return co_await earlier_answer(exchange, *flow, request);
  const std::vector<Value> arguments = co_await arguments_for(exchange);
  co_return co_await take_step(exchange, *flow, std::move(request),
                               [&](const Flow& it) { return it.jump(exchange.text("knot"), arguments); });
}

Task<HttpResponse> restart(Exchange& exchange) {
  const LockedFlow flow = co_await exchange.load_flow();
  if (!flow->has_runtime()) exchange.check_live(*flow);
  StepRequest request = request_named("restart", exchange);
  if (!is_for_latest_turn(exchange, *flow)) co_return co_await earlier_answer(exchange, *flow, request);
  SpawnOptions spawn = co_await spawn_options_for(exchange);
  co_await exchange.context.loop.answer(flow->runtime().reset(std::move(spawn)));
  request.rewinds = true;
  co_return co_await take_step(exchange, *flow, std::move(request), [](const Flow& it) { return it.advance(); });
}

Task<HttpResponse> interrupt(Exchange& exchange) {
  const LockedFlow flow = co_await exchange.live_flow();
  StepRequest request = request_named("interrupt", exchange);
  if (!is_for_latest_turn(exchange, *flow)) co_return co_await earlier_answer(exchange, *flow, request);
  const std::vector<Value> arguments = co_await arguments_for(exchange);
  co_return co_await take_step(exchange, *flow, std::move(request),
                               [&](const Flow& it) { return it.interrupt(exchange.text("knot"), arguments); });
}

Task<HttpResponse> resolve(Exchange& exchange) {
  if (exchange.has("result") == exchange.has("error")) throw bad_request("give either 'result' or 'error'");
  const LockedFlow flow = co_await exchange.live_flow();
  StepRequest request = request_named("resolve", exchange);
  if (!is_for_latest_turn(exchange, *flow)) co_return co_await earlier_answer(exchange, *flow, request);
  const AsyncCall call{.turn = flow->runtime_turn()};
  boost::json::array given;
  if (exchange.has("result")) given.push_back(exchange.fields.at("result"));
  const std::vector<Value> result = co_await values_for(exchange, std::move(given));
  co_return co_await take_step(exchange, *flow, std::move(request), [&](const Flow& it) {
    return result.empty() ? it.fail(call, exchange.text("error")) : it.resolve(call, result[0]);
  });
}

}  // namespace

std::vector<Route> play_routes() {
  const Field turn{"turn", "integer", "The turn that this answers. It makes a retry harmless.", true};
  const Field optional_turn{turn.name, turn.type, turn.description};
  const Field knot{"knot", "string", "A knot or knot.stitch.", true};
  const Field first_knot{"knot", "string", "Where to start."};
  const Field first_values{"variables", "object", "First values for the flow's own variables."};
  const Field seed{"seed", "integer", "Ink's story seed."};
  const Field language{"language", "string", "The flow's from now on: a tag such as fr-CA, or empty for the source."};
  // clang-format off
  return {
      {"POST", "/v1/worlds/{world}/flows/{flow}/choose", "choose", Access::Player, choose,
       "Take a choice, and get the next turn.", "Turn",
       {turn, {"choice", "integer", "Counted from 1."}, {"id", "string", "One of the turn's `choice_ids`, instead."}}},
      {"POST", "/v1/worlds/{world}/flows", "create_flow", Access::AnyoneIfOpen, create_flow,
       "Start a flow, and its world if that is new. A key that is in use gives that flow, with status 200.", "NewFlow",
       {{"key", "string", "The player's name in this world. It makes a retry harmless."},
        story_field, first_knot, arguments_field, first_values, seed, language}, true},
      {"GET", "/v1/worlds/{world}/flows/{flow}", "read_flow", Access::Player, read_flow,
       "Get the latest turn.", "Turn", {other_language}},
      {"GET", "/v1/worlds/{world}/flows/{flow}/language", "read_language", Access::Player, read_language,
       "Get the flow's language, and those that its story has.", "Language"},
      {"PUT", "/v1/worlds/{world}/flows/{flow}/language", "set_language", Access::Player, change_language,
       "Change the flow's language, and get the latest turn in it.", "Turn",
       {{language.name, language.type, language.description, true}}},
      {"POST", "/v1/worlds/{world}/flows/{flow}/jump", "jump", Access::Admin, jump,
       "Drop what the flow is doing, and run from a knot.", "Turn", {knot, arguments_field, optional_turn}},
      {"POST", "/v1/worlds/{world}/flows/{flow}/restart", "restart", Access::Admin, restart,
       "Start the flow again, as a new one would. It keeps its id, key, tokens, language and transcript.", "Turn",
       {first_knot, arguments_field, first_values, seed, optional_turn}},
      {"POST", "/v1/worlds/{world}/flows/{flow}/interrupt", "interrupt", Access::Admin, interrupt,
       "Run a knot as a tunnel, and then return to what the flow was doing.", "Turn",
       {knot, arguments_field, optional_turn}},
      {"POST", "/v1/worlds/{world}/flows/{flow}/resolve", "resolve", Access::Admin, resolve,
       "Answer the async call that the flow waits on.", "Turn",
       {turn, {"result", "", "What the call returns."}, {"error", "string", "Faults the flow instead, which ends it."}}},
  };
  // clang-format on
}

}  // namespace troupe::server
