#include "routes/values.hpp"

#include <algorithm>

#include <boost/json.hpp>
#include <fmt/core.h>

#include <troupe/json.hpp>

#include "house/kinds.hpp"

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
    throw Error(ErrorCode::UnknownName,
                fmt::format("there is no kind '{}'; start the server with --kind for it", name));
  return world.registry<RecipeKind>(name).mint({boost::json::serialize(order.at("recipe"))});
}

Task<> hold_living(Exchange& exchange, WorldPtr world, std::vector<Token> tokens) {
  co_await hold(exchange, world, tokens);
  co_await exchange.house.committer.synced();
  for (const Token& token : tokens) {
    if (exchange.house.store->handle(world->name, token)) continue;
    throw Error(ErrorCode::InvalidArgument,
                fmt::format("world '{}' has no live {} with id {}; list its handles, or mint one", world->name,
                            token.first, token.second));
  }
}

}  // namespace

Task<std::vector<Value>> values_for(Exchange& exchange, WorldPtr world, boost::json::array json) {
  House& house = exchange.house;
  std::vector<boost::json::value*> places;
  for (boost::json::value& item : json) find_handles(item, places);
  std::vector<Token> named;
  for (boost::json::value* place : places) {
    if (place->get_object().contains("$mint")) {
      const Handle minted = co_await house.loop.answer(mint(*world->world, house.options, place->get_object()));
      exchange.held.push_back(minted);
      *place = to_json(minted);
    } else {
      named.push_back(token_of(value_from_json(*place).as<Handle>()));
    }
  }
  if (!named.empty()) co_await hold_living(exchange, world, std::move(named));
  std::vector<Value> values;
  std::ranges::transform(json, std::back_inserter(values), value_from_json);
  co_return values;
}

Task<std::vector<Value>> arguments_for(Exchange& exchange, WorldPtr world) {
  const boost::json::value* given = exchange.fields.if_contains("arguments");
  return values_for(exchange, std::move(world), given != nullptr ? given->as_array() : boost::json::array());
}

Task<std::map<std::string, Value>> variables_for(Exchange& exchange, WorldPtr world) {
  std::map<std::string, Value> variables;
  if (!exchange.has("variables")) co_return variables;
  const boost::json::object& given = exchange.fields.at("variables").as_object();
  boost::json::array json;
  for (const auto& member : given) json.push_back(member.value());
  std::vector<Value> values = co_await values_for(exchange, world, std::move(json));
  for (auto value = values.begin(); const auto& member : given) variables.emplace(member.key(), std::move(*value++));
  co_return variables;
}

Task<std::vector<Recipe>> hold(Exchange& exchange, WorldPtr world, std::vector<Token> tokens) {
  House& house = exchange.house;
  std::vector<Recipe> recipes = house.recipes(*world, tokens);
  for (const Recipe& recipe : recipes) {
    const std::optional<Handle> handle = co_await house.loop.answer(world->world->restore(recipe));
    if (handle) exchange.held.push_back(*handle);
  }
  co_await house.recorded(world);
  for (const Token& token : tokens) house.committer.retain({world->name, token});
  co_return recipes;
}

}  // namespace troupe::server
