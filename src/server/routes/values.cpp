#include "routes/values.hpp"

#include <algorithm>

#include <boost/json.hpp>
#include <fmt/core.h>

#include <troupe/json.hpp>

#include "routes/fields.hpp"
#include "worlds/handles.hpp"

namespace troupe::server {
namespace {

constexpr std::size_t many_variables = 1000;

/// The objects that stand for handles, however deep.
void find_handles(boost::json::value& json, std::vector<boost::json::value*>& found) {
  if (auto* array = json.if_array()) {
    for (boost::json::value& item : *array) find_handles(item, found);
  } else if (auto* object = json.if_object()) {
    if (object->contains("$mint") || object->contains("$handle")) return found.push_back(&json);
    for (auto& member : *object) find_handles(member.value(), found);
  }
}

Future<Handle> mint(const ResidentWorld& world, const boost::json::object& order) {
  const boost::json::string* kind = order.at("$mint").if_string();
  if (kind == nullptr || order.size() != 2 || !order.contains("recipe"))
    throw bad_request(R"(write a new handle as {"$mint": "Kind", "recipe": ...})");
  const std::string name(*kind);
  if (!world.version().bundle.settings.has_kind(name)) {
    throw Error(ErrorCode::UnknownName,
                fmt::format("there is no kind '{}'; name it with --kind, or in an upload's 'kinds'", name));
  }
  return world.runtime().registry<RecipeKind>(name).mint({boost::json::serialize(order.at("recipe"))});
}

void check_all_found(const Exchange& exchange, const std::vector<Token>& tokens, const std::vector<Recipe>& recipes) {
  std::set<Token> found;
  for (const Recipe& recipe : recipes) found.insert(token_of(recipe.token));
  for (const Token& token : tokens) {
    if (found.contains(token)) continue;
    throw Error(ErrorCode::InvalidArgument,
                fmt::format("world '{}' has no live {} with id {}; list its handles, or mint one", exchange.path.world,
                            token.first, token.second));
  }
}

Task<> hold_living(Exchange& exchange, std::vector<Token> tokens) {
  // A new world fails here, before it could wait for a commit that is being held back for it.
  check_all_found(exchange, tokens, co_await hold(exchange, tokens));
  co_await exchange.world().synced();
  check_all_found(exchange, tokens, co_await exchange.world().recipes(tokens));
}

}  // namespace

Task<std::vector<Value>> values_for(Exchange& exchange, boost::json::array json) {
  std::vector<boost::json::value*> places;
  for (boost::json::value& item : json) find_handles(item, places);
  std::vector<Token> named;
  for (boost::json::value* place : places) {
    boost::json::object& object = place->get_object();
    if (object.contains("$mint")) {
      const Handle minted = co_await exchange.context.loop.answer(mint(exchange.world(), object));
      exchange.held.push_back(minted);
      *place = to_json(minted);
    } else {
      if (boost::json::value* id = object.if_contains("id")) make_integer_if_whole(*id);
      named.push_back(token_of(value_from_json(*place).as<Handle>()));
    }
  }
  if (!named.empty()) co_await hold_living(exchange, std::move(named));
  std::vector<Value> values;
  std::ranges::transform(json, std::back_inserter(values), value_from_json);
  co_return values;
}

Task<std::vector<Value>> arguments_for(Exchange& exchange) {
  const boost::json::value* given = exchange.fields.if_contains("arguments");
  return values_for(exchange, given != nullptr ? given->as_array() : boost::json::array());
}

Task<std::map<std::string, Value>> variables_for(Exchange& exchange) {
  std::map<std::string, Value> variables;
  if (!exchange.has("variables")) co_return variables;
  const boost::json::object& given = exchange.fields.at("variables").as_object();
  boost::json::array json;
  for (const auto& member : given) {
    json.push_back(member.value());
    if (exchange.world().version().int_variables.contains(std::string_view(member.key())))
      make_integer_if_whole(json.back());
  }
  std::vector<Value> values = co_await values_for(exchange, std::move(json));
  for (auto value = values.begin(); const auto& member : given) variables.emplace(member.key(), std::move(*value++));
  co_return variables;
}

Task<std::vector<Recipe>> hold(Exchange& exchange, std::vector<Token> tokens) {
  ResidentWorld& world = exchange.world();
  std::vector<Recipe> recipes = co_await world.recipes(tokens);
  for (const Recipe& recipe : recipes) {
    const std::optional<Handle> handle = co_await exchange.context.loop.answer(world.runtime().restore(recipe));
    if (handle) exchange.held.push_back(*handle);
  }
  co_await world.recorded();
  for (const Token& token : tokens) world.retain(token);
  co_return recipes;
}

Task<std::string> variables_text(Context& context, std::map<std::string, Value> variables) {
  const auto write = [&] { return boost::json::serialize(to_json(std::exchange(variables, {}))); };
  if (variables.size() < many_variables) co_return write();
  co_return co_await run_on(context.background.get_executor(), write);
}

HttpResponse call_response(CallResult result) {
  const Turn said{
      .lines = std::move(result.lines), .cues = std::move(result.cues), .utterances = std::move(result.utterances)};
  return json_response(boost::json::object{{"result", to_json(result.value)}, {"events", to_events(said)}});
}

boost::json::object handle_json(const StoredHandle& handle) {
  return {{"$handle", handle.token.first}, {"id", handle.token.second}, {"recipe", parse_json(handle.recipe)}};
}

}  // namespace troupe::server
