#include <boost/json.hpp>
#include <fmt/format.h>

#include "routes/values.hpp"
#include "worlds/moving.hpp"

namespace troupe::server {
namespace {

HttpResponse world_response(const StoredWorld& world, unsigned status = 200) {
  boost::json::object body{
      {"world", world.name}, {"story", world.story}, {"version", world.version}, {"open", world.open}};
  boost::json::value& held_back = body["held_back"];
  if (world.obstacle) held_back.emplace_object()["reason"] = world.obstacle->reason;
  if (world.obstacle && world.obstacle->flow != 0) held_back.as_object()["flow"] = world.obstacle->flow;
  return json_response(body, status);
}

void set_open(const Exchange& exchange) {
  StoredWorld row = exchange.world().row();
  row.open = exchange.flag("open");
  exchange.world().write_row(std::move(row));
}

Task<HttpResponse> list_worlds(Exchange& exchange) {
  const Page<StoredWorld> page = co_await exchange.context.store->worlds(exchange.text("after"), exchange.page_size());
  co_return page_response("worlds", page, std::mem_fn(&StoredWorld::name), &StoredWorld::name);
}

Task<HttpResponse> create_world(Exchange& exchange) {
  const bool drafted = co_await exchange.draft_world();
  if (!drafted) throw world_exists(exchange.path.world);
  set_open(exchange);
  co_await exchange.start_world();
  std::map<std::string, Value> given = co_await variables_for(exchange);
  co_await exchange.context.loop.answer(exchange.world().runtime().set(std::move(given)));
  co_return co_await exchange.conclude(world_response(exchange.world().row(), 201));
}

Task<HttpResponse> read_world(Exchange& exchange) { co_return world_response(co_await exchange.stored_world()); }

Task<HttpResponse> change_world(Exchange& exchange) {
  co_await exchange.open_world();
  co_await exchange.begin_change();
  set_open(exchange);
  co_return co_await exchange.conclude(world_response(exchange.world().row()));
}

Task<HttpResponse> move_world(Exchange& exchange) {
  const WorldPtr world = co_await exchange.service.worlds.find(exchange.path.world);
  if (!world) throw no_such_world(exchange.path.world);
  co_await exchange.context.catalog.refresh();
  const std::int64_t activation = exchange.context.catalog.story(world->row().story).activation;
  co_await judge(world, exchange.flag("force") ? Judgement::Forced : Judgement::Afresh);
  co_await convert_flows(world);
  const StoredWorld stored = co_await exchange.stored_world();
  if (stored.judged < activation || (stored.obstacle && exchange.context.stopping))
    throw Refusal(503, "busy", "the move was cut short, as when a server stops; try again");
  co_return world_response(stored);
}

Task<HttpResponse> delete_world(Exchange& exchange) {
  co_await exchange.service.worlds.erase(exchange.path.world, exchange.take_receipt(204));
  co_await exchange.context.committer.erased();
  co_return text_response("", 204);
}

/// Sets any that the body gives, and answers with them all.
Task<HttpResponse> globals(Exchange& exchange) {
  Loop& loop = exchange.context.loop;
  co_await exchange.start_world();
  const World& world = exchange.world().runtime();
  std::map<std::string, Value> given = co_await variables_for(exchange);
  co_await exchange.begin_change();
  if (!given.empty()) co_await loop.answer(world.set(std::move(given)));
  std::map<std::string, Value> all = co_await loop.answer(world.variables());
  std::string body = co_await variables_text(exchange.context, std::move(all));
  co_return co_await exchange.conclude(text_response(std::move(body)));
}

Task<HttpResponse> call_on_world(Exchange& exchange) {
  co_await exchange.start_world();
  const std::vector<Value> arguments = co_await arguments_for(exchange);
  co_await exchange.begin_change();
  // A flow with no key is never stored.
  const Flow caller = exchange.world().runtime().spawn();
  Future<CallResult> called = caller.call(exchange.text("function"), arguments);
  caller.despawn();
  CallResult result = co_await exchange.context.loop.answer(std::move(called));
  co_return co_await exchange.conclude(call_response(std::move(result)));
}

Task<HttpResponse> list_handles(Exchange& exchange) {
  const StoredWorld world = co_await exchange.stored_world();
  const Page<StoredHandle> page =
      co_await exchange.context.store->handles(world.number, exchange.number("after"), exchange.page_size());
  co_return page_response("handles", page, handle_json, [](const StoredHandle& handle) { return handle.token.second; });
}

Task<HttpResponse> read_handle(Exchange& exchange) {
  const std::int64_t id = exchange.path.handle;
  const StoredWorld world = co_await exchange.stored_world();
  const Page<StoredHandle> page = co_await exchange.context.store->handles(world.number, id - 1, 1);
  if (page.items.empty() || page.items[0].token.second != id) {
    throw Refusal(404, "no_such_handle",
                  fmt::format("world '{}' has no live handle with id {}; list its handles", world.name, id));
  }
  co_return json_response(handle_json(page.items[0]));
}

}  // namespace

std::vector<Route> world_routes() {
  const Field open{"open", "boolean", "Whether, with --open, strangers may start flows in it."};
  // clang-format off
  return {
      {"GET", "/v1/worlds", "list_worlds", Access::Admin, list_worlds,
       "List the worlds, by name.", "Worlds",
       {{page_after.name, "string", page_after.description}, page_limit}},
      {"PUT", "/v1/worlds/{world}", "create_world", Access::Admin, create_world,
       "Make a world that has no flows yet.", "World",
       {story_field, {"variables", "object", "First values for shared variables."}, open}, true},
      {"GET", "/v1/worlds/{world}", "read_world", Access::Admin, read_world,
       "Get a world's story and version, and what keeps it from the active one.", "World"},
      {"PATCH", "/v1/worlds/{world}", "change_world", Access::Admin, change_world,
       "Open a world to strangers, or close it.", "World", {{open.name, open.type, open.description, true}}},
      {"POST", "/v1/worlds/{world}/move", "move_world", Access::Admin, move_world,
       "Try again to move a world to its story's active version.", "World",
       {{"force", "boolean", "Move it whatever that loses."}}},
      {"DELETE", "/v1/worlds/{world}", "delete_world", Access::Admin, delete_world,
       "Delete a world, and erase its flows, turns and handles.", ""},
      {"GET", "/v1/worlds/{world}/globals", "read_globals", Access::Admin, globals,
       "Get the variables that the world's flows share.", "Variables"},
      {"PATCH", "/v1/worlds/{world}/globals", "set_globals", Access::Admin, globals,
       "Set shared variables, all at once.", "Variables",
       {{"variables", "object", "Their new values.", true}}},
      {"POST", "/v1/worlds/{world}/call", "call_on_world", Access::Admin, call_on_world,
       "Run an ink function as one step of no flow. Only its changes to shared state last.", "CallResult",
       {{"function", "string", "Its name.", true}, arguments_field}},
      {"GET", "/v1/worlds/{world}/handles", "list_handles", Access::Admin, list_handles,
       "List the world's live handles with their recipes, by id.", "Handles", {page_after, page_limit}},
      {"GET", "/v1/worlds/{world}/handles/{handle}", "read_handle", Access::Admin, read_handle,
       "Get one live handle with its recipe.", "StoredHandle"},
  };
  // clang-format on
}

}  // namespace troupe::server
