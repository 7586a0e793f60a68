#include <algorithm>
#include <array>

#include <boost/json.hpp>
#include <fmt/format.h>

#include <troupe/json.hpp>

#include "house/world_plan.hpp"
#include "routes/values.hpp"

namespace troupe::server {
namespace {

/// How many flows one page of a filtered list looks at.
constexpr std::int64_t flows_searched = 2000;

constexpr std::array stored_statuses{"choosing", "waiting", "sleeping", "ended", "faulted"};

Store& store_with_world(const Exchange& exchange) {
  if (!exchange.house.store->has_world(exchange.world)) throw no_such_world(exchange.world);
  return *exchange.house.store;
}

Task<HttpResponse> list_worlds(Exchange& exchange) {
  const std::vector<std::string> names = exchange.house.store->worlds(exchange.text("after"), exchange.page_size());
  boost::json::value next;
  if (std::ssize(names) == exchange.page_size()) next = names.back();
  co_return page_response("worlds", boost::json::array(names.begin(), names.end()), next);
}

Task<HttpResponse> delete_world(Exchange& exchange) {
  co_await exchange.house.delete_world(exchange.world);
  co_return HttpResponse{.status = 204};
}

Task<HttpResponse> list_flows(Exchange& exchange) {
  const std::string status = exchange.text("status");
  if (!status.empty() && std::ranges::count(stored_statuses, status) == 0)
    throw bad_request(fmt::format("'status' must be one of {}", fmt::join(stored_statuses, ", ")));
  const std::int64_t size = exchange.page_size();
  const std::int64_t wanted = status.empty() ? size : flows_searched;
  const std::vector<FlowSummary> flows =
      store_with_world(exchange).flows(exchange.world, exchange.number("after"), wanted);
  boost::json::array items;
  boost::json::value next;
  if (std::ssize(flows) == wanted) next = flows.back().flow;
  for (const FlowSummary& flow : flows) {
    if (!status.empty() && flow.status != status) continue;
    items.push_back({{"flow", flow.flow}, {"key", flow.key}, {"status", flow.status}, {"turn", flow.turn}});
    if (std::ssize(items) < size) continue;
    next = flow.flow;
    break;
  }
  co_return page_response("flows", std::move(items), next);
}

/// Sets any that the body gives, and answers with them all.
Task<HttpResponse> globals(Exchange& exchange) {
  House& house = exchange.house;
  const WorldPtr world = co_await house.world(exchange.world);
  const std::map<std::string, Value> given = co_await variables_for(exchange, world);
  if (given.size() > 1) rehearse(scratch_world(house.story(), house.options), given);
  for (const auto& variable : given)
    co_await house.loop.answer(world->world->set(variable.first, variable.second, StaleChoices::Recheck));
  const std::map<std::string, Value> all = co_await house.loop.answer(world->world->variables());
  co_await house.synced(world);
  co_return json_response(to_json(all));
}

Task<HttpResponse> list_handles(Exchange& exchange) {
  const std::vector<StoredHandle> handles =
      store_with_world(exchange).handles(exchange.world, exchange.number("after"), exchange.page_size());
  boost::json::array items;
  for (const auto& [token, recipe, announced] : handles)
    items.push_back({{"$handle", token.first}, {"id", token.second}, {"recipe", parse_json(recipe)}});
  boost::json::value next;
  if (std::ssize(handles) == exchange.page_size()) next = handles.back().token.second;
  co_return page_response("handles", std::move(items), next);
}

}  // namespace

std::vector<Route> world_routes() {
  const Field after{"after", "integer", "The `next` of the page before."};
  // clang-format off
  return {
      {"GET", "/v1/worlds", "list_worlds", Access::Admin, list_worlds,
       "List the worlds, by name.", "Worlds",
       {{after.name, "string", after.description}, page_limit}},
      {"DELETE", "/v1/worlds/{world}", "delete_world", Access::Admin, delete_world,
       "Delete a world with its flows and handles.", "", {}, false},
      {"GET", "/v1/worlds/{world}/flows", "list_flows", Access::Admin, list_flows,
       "List a world's flows, oldest first.", "Flows",
       {after, page_limit, {"status", "string", "Only those that are choosing, waiting, sleeping, ended or faulted."}}},
      {"GET", "/v1/worlds/{world}/globals", "read_globals", Access::Admin, globals,
       "Get the variables that the world's flows share.", "Variables"},
      {"PATCH", "/v1/worlds/{world}/globals", "set_globals", Access::Admin, globals,
       "Set shared variables.", "Variables",
       {{"variables", "object", "Their new values.", true}}},
      {"GET", "/v1/worlds/{world}/handles", "list_handles", Access::Admin, list_handles,
       "List the world's live handles with their recipes, by id.", "Handles",
       {after, page_limit}},
  };
  // clang-format on
}

}  // namespace troupe::server
