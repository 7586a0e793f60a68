// Finding flows, and what a back end does to one besides giving it turns.

#include <algorithm>
#include <array>

#include <boost/algorithm/string/predicate.hpp>
#include <boost/json.hpp>
#include <fmt/format.h>

#include <troupe/json.hpp>

#include "routes/turn_reader.hpp"
#include "routes/values.hpp"
#include "secrets.hpp"
#include "worlds/call_ids.hpp"

namespace troupe::server {
namespace {

/// How many flows one page of a filtered list looks at.
constexpr std::int64_t flows_searched = 2000;

constexpr std::array<std::string_view, 6> stored_statuses{"choosing", "waiting", "sleeping",
                                                          "ended",    "faulted", unresumable_status};

boost::json::object summary_json(const FlowSummary& flow) {
  return {{"flow", flow.number}, {"key", flow.key}, {"status", flow.status}, {"turn", flow.turn}};
}

Task<HttpResponse> list_flows(Exchange& exchange) {
  const std::string status = exchange.text("status");
  if (!status.empty() && std::ranges::count(stored_statuses, status) == 0)
    throw bad_request(fmt::format("'status' must be one of {}", fmt::join(stored_statuses, ", ")));
  const std::string search = exchange.text("search");
  const bool filters = !status.empty() || !search.empty();
  const std::int64_t size = exchange.page_size();
  const StoredWorld world = co_await exchange.stored_world();
  Store& store = *exchange.context.store;
  Page<FlowSummary> page;
  if (exchange.has("key")) {
    const std::optional<FlowSummary> flow = co_await store.flow_with_key(world.number, exchange.text("key"));
    if (flow) page.items.push_back(*flow);
  } else {
    page = co_await store.summaries(world.number, exchange.number("after"), filters ? flows_searched : size);
  }

  FlowNumber last = page.more ? page.items.back().number : 0;
  std::erase_if(page.items, [&](const FlowSummary& flow) {
    return (!status.empty() && flow.status != status) || !boost::icontains(flow.key, search);
  });
  if (std::ssize(page.items) > size) {
    page.items.resize(size);
    last = page.items.back().number;
  }
  boost::json::object body;
  std::ranges::transform(page.items, std::back_inserter(body["flows"].emplace_array()), summary_json);
  body["next"] = last != 0 ? boost::json::value(last) : boost::json::value();
  co_return json_response(body);
}

boost::json::object call_json(const WaitingCall& waiting) {
  boost::json::object call{
      {"world", waiting.world}, {"flow", waiting.flow}, {"key", waiting.key}, {"turn", waiting.turn.number}};
  call["call_id"] = call_id_of(waiting.flow, waiting.turn);
  const boost::json::value turn = parse_json(waiting.turn.body);
  for (const auto& member : turn.at("events").as_array().back().as_object()) call.insert(member);
  return call;
}

Task<HttpResponse> list_calls(Exchange& exchange) {
  const Page<WaitingCall> page = co_await exchange.context.store->calls(exchange.number("after"), exchange.page_size());
  co_return page_response("calls", page, call_json, &WaitingCall::flow);
}

Task<HttpResponse> read_transcript(Exchange& exchange) {
  Store& store = *exchange.context.store;
  const std::optional<FlowIdentity> identity = co_await store.identity(exchange.path.world, exchange.path.flow);
  if (!identity) {
    co_await exchange.stored_world();
    throw no_such_flow(exchange.path);
  }
  Page<StoredTurn> page = co_await store.turns(exchange.path.flow, exchange.context.options.transcript_turns,
                                               exchange.number("after"), exchange.page_size());
  TurnReader reader = co_await TurnReader::of(exchange);
  for (StoredTurn& turn : page.items) turn.body = co_await reader.show(std::move(turn.body));
  const auto shown = [](const StoredTurn& turn) { return parse_json(turn.body); };
  co_return page_response("turns", page, shown, &StoredTurn::number);
}

Task<HttpResponse> call_function(Exchange& exchange) {
  const LockedFlow flow = co_await exchange.live_flow();
  const std::vector<Value> arguments = co_await arguments_for(exchange);
  // A call's lines are not stored, so the runtime words them.
  if (!exchange.world().version().story.languages().empty())
    co_await exchange.context.loop.completion(flow->runtime().set_language(flow->identity().language));
  co_await exchange.begin_change();
  CallResult result = co_await exchange.context.loop.answer(flow->runtime().call(exchange.text("function"), arguments));
  co_return co_await exchange.conclude(call_response(std::move(result)));
}

/// Sets any that the body gives, and answers with them all.
Task<HttpResponse> flow_variables(Exchange& exchange) {
  Loop& loop = exchange.context.loop;
  // One that has lost its place still has variables to read.
  Task<LockedFlow> loading = exchange.has("variables") ? exchange.live_flow() : exchange.load_flow();
  const LockedFlow flow = co_await std::move(loading);
  if (!flow->has_runtime()) exchange.check_live(*flow);
  std::map<std::string, Value> given = co_await variables_for(exchange);
  co_await exchange.begin_change();
  if (!given.empty()) co_await loop.answer(flow->runtime().set(std::move(given)));
  std::map<std::string, Value> all = co_await loop.answer(flow->runtime().variables());
  std::string body = co_await variables_text(exchange.context, std::move(all));
  co_return co_await exchange.conclude(text_response(std::move(body)));
}

Task<HttpResponse> issue_token(Exchange& exchange) {
  const LockedFlow flow = co_await exchange.lock_flow();
  co_await exchange.begin_change();
  flow->set_token_digests(with_digest(flow->identity().digests, exchange.issue_token()));
  co_return co_await exchange.conclude(text_response(fmt::format(R"({{"flow":{}}})", flow->number()), 201));
}

Task<HttpResponse> revoke_tokens(Exchange& exchange) {
  const LockedFlow flow = co_await exchange.lock_flow();
  co_await exchange.begin_change();
  flow->set_token_digests(
      exchange.has("token") ? without_digest(flow->identity().digests, digest(exchange.text("token"))) : "");
  co_return co_await exchange.conclude(text_response("", 204));
}

Task<HttpResponse> delete_flow(Exchange& exchange) {
  const LockedFlow flow = co_await exchange.lock_flow();
  try {
    // Its handles are collected as they leave memory.
    if (flow->holds_handles()) co_await flow->load();
  } catch (const Error& error) {
    // Its world cannot be started, which must not keep a player's data from being erased.
    if (error.code() == ErrorCode::Gone) throw;
  }
  if (std::optional<Receipt> receipt = exchange.take_receipt(204))
    exchange.world().changes().receipts.push_back(std::move(*receipt));
  co_await flow->erase();
  co_await exchange.context.committer.erased();
  co_return text_response("", 204);
}

}  // namespace

std::vector<Route> flow_routes() {
  // clang-format off
  return {
      {"GET", "/v1/worlds/{world}/flows", "list_flows", Access::Admin, list_flows,
       "List a world's flows, oldest first.", "Flows",
       {page_after, page_limit,
        {"status", "string", "Only those that are choosing, waiting, sleeping, ended, faulted or unresumable."},
        {"search", "string", "Only those whose key has this in it, with ASCII letters in either case."},
        {"key", "string", "Only the one with this key, if there is one."}}},
      {"GET", "/v1/calls", "list_calls", Access::Admin, list_calls,
       "List the async calls that flows of any world are waiting on.", "Calls", {page_after, page_limit}},
      {"GET", "/v1/worlds/{world}/flows/{flow}/transcript", "read_transcript", Access::Player, read_transcript,
       "List a flow's turns, oldest first.", "Transcript",
       {page_after, page_limit, other_language}},
      {"POST", "/v1/worlds/{world}/flows/{flow}/call", "call_function", Access::Admin, call_function,
       "Run an ink function, and leave the flow where it is.", "CallResult",
       {{"function", "string", "Its name.", true}, arguments_field}},
      {"GET", "/v1/worlds/{world}/flows/{flow}/variables", "read_variables", Access::Admin, flow_variables,
       "Get every variable, as this flow sees it.", "Variables"},
      {"PATCH", "/v1/worlds/{world}/flows/{flow}/variables", "set_variables", Access::Admin, flow_variables,
       "Set variables through this flow, all at once.", "Variables",
       {{"variables", "object", "Their new values.", true}}},
      {"POST", "/v1/worlds/{world}/flows/{flow}/tokens", "issue_token", Access::Admin, issue_token,
       "Make another token for the flow.", "Token", {}, true},
      {"DELETE", "/v1/worlds/{world}/flows/{flow}/tokens", "revoke_tokens", Access::Admin, revoke_tokens,
       "Revoke the flow's tokens, which ends their streams.", "",
       {{"token", "string", "Only this one."}}},
      {"DELETE", "/v1/worlds/{world}/flows/{flow}", "delete_flow", Access::Admin, delete_flow,
       "Delete a flow, and erase its turns.", ""},
  };
  // clang-format on
}

}  // namespace troupe::server
