#include "route.hpp"

#include <algorithm>

#include <boost/json.hpp>
#include <fmt/core.h>

#include <troupe/json.hpp>

namespace troupe::server {
namespace {

/// The objects that stand for handles, however deep.
void find_handles(boost::json::value& json, std::vector<boost::json::value*>& found) {
  if (auto* array = json.if_array()) {
    for (boost::json::value& item : *array) find_handles(item, found);
  } else if (auto* object = json.if_object()) {
    if (object->contains("$mint") || object->contains("$handle")) return found.push_back(&json);
    for (auto& member : *object) find_handles(member.value(), found);
  }
}

Future<Handle> mint(const World& world, const Options& options, const boost::json::object& order) {
  const boost::json::string* kind = order.at("$mint").if_string();
  if (kind == nullptr || order.size() != 2 || !order.contains("recipe"))
    throw bad_request(R"(write a new handle as {"$mint": "Kind", "recipe": ...})");
  const std::string name(*kind);
  if (std::ranges::find(options.kinds, name) == options.kinds.end())
    throw Error(ErrorCode::UnknownName, fmt::format("there is no kind '{}'; start the server with --kind for it", name));
  return world.registry<RecipeKind>(name).mint({boost::json::serialize(order.at("recipe"))});
}

}  // namespace

const std::vector<Route>& routes() {
  static const std::vector<Route> all = [] {
    std::vector<Route> joined;
    for (const auto group : {flow_routes, world_routes, stream_routes, story_routes, service_routes})
      std::ranges::move(group(), std::back_inserter(joined));
    return joined;
  }();
  return all;
}

std::string Exchange::text(std::string_view name) const {
  return has(name) ? std::string(fields.at(name).as_string()) : "";
}

std::int64_t Exchange::number(std::string_view name, std::int64_t otherwise) const {
  return has(name) ? fields.at(name).as_int64() : otherwise;
}

bool Exchange::flag(std::string_view name) const { return has(name) && fields.at(name).as_bool(); }

std::int64_t Exchange::page_size() const {
  const std::int64_t size = number("limit", 100);
  if (size < 1 || size > 1000) throw bad_request("'limit' must be from 1 to 1000");
  return size;
}

HttpResponse json_response(const boost::json::value& body) { return {.body = boost::json::serialize(body)}; }

HttpResponse page_response(std::string_view name, boost::json::array items, boost::json::value next) {
  boost::json::object page;
  page[name] = std::move(items);
  page["next"] = std::move(next);
  return json_response(page);
}

Task<std::vector<Value>> values_for(Exchange& exchange, WorldPtr world, boost::json::array json) {
  House& house = exchange.house;
  std::vector<boost::json::value*> places;
  for (boost::json::value& item : json) find_handles(item, places);
  for (boost::json::value* place : places) {
    if (place->get_object().contains("$mint")) {
      const Handle minted = co_await house.loop.answer(mint(*world->world, house.options, place->get_object()));
      exchange.held.push_back(minted);
      *place = to_json(minted);
    } else {
      const std::vector<Token> named(1, token_of(value_from_json(*place).as<Handle>()));
      co_await hold(exchange, world, named);
    }
  }
  std::vector<Value> values;
  std::ranges::transform(json, std::back_inserter(values), value_from_json);
  co_return values;
}

Task<> hold(Exchange& exchange, WorldPtr world, std::vector<Token> tokens) {
  House& house = exchange.house;
  const std::vector<Recipe> recipes = house.recipes(*world, tokens);
  for (const Recipe& recipe : recipes) {
    const std::optional<Handle> handle = co_await house.loop.answer(world->world->restore(recipe));
    if (handle) exchange.held.push_back(*handle);
  }
  co_await house.recorded(world);
  for (const Token& token : tokens) house.committer.retain({world->name, token});
}

Task<std::map<std::string, Value>> variables_for(Exchange& exchange, WorldPtr world, std::string_view field) {
  std::map<std::string, Value> variables;
  if (!exchange.has(field)) co_return variables;
  const boost::json::object& given = exchange.fields.at(field).as_object();
  boost::json::array json;
  for (const auto& member : given) json.push_back(member.value());
  std::vector<Value> values = co_await values_for(exchange, world, json);
  for (auto value = values.begin(); const auto& member : given) variables.emplace(member.key(), std::move(*value++));
  co_return variables;
}

}  // namespace troupe::server
