#include "state_hash.hpp"

#include <deque>
#include <map>
#include <vector>

#include <boost/container_hash/hash.hpp>
#include <boost/json/serialize.hpp>
#include <fmt/core.h>

namespace village {
namespace {

using Variables = std::map<std::string, troupe::Value>;

/// Moves each handle in a value to `handles`. Ids differ from run to run, so they must not count.
void take_handles(boost::json::value& json, std::vector<troupe::Handle>& handles) {
  if (json.is_array()) {
    for (boost::json::value& item : json.as_array()) take_handles(item, handles);
  } else if (json.is_object() && json.as_object().contains("$handle")) {
    handles.push_back(troupe::value_from_json(json).as<troupe::Handle>());
    json = nullptr;
  } else if (json.is_object()) {
    for (auto& member : json.as_object()) take_handles(member.value(), handles);
  }
}

}  // namespace

void StateHash::hear(const Villager& speaker, const troupe::Turn& turn) {
  for (const troupe::Line& line : turn.lines) {
    boost::hash_combine(heard_, speaker.identity);
    boost::hash_combine(heard_, line.text);
  }
}

std::string StateHash::with(const Game& game) const {
  std::size_t hash = heard_;
  boost::hash_combine(hash, game.town().to_json());

  std::vector<troupe::Handle> handles;
  const auto add = [&](const Variables& variables) {
    boost::json::value json = troupe::to_json(variables);
    take_handles(json, handles);
    boost::hash_combine(hash, serialize(json));
  };
  const Variables shared = game.world().variables().get();
  add(shared);
  // Enough are asked at once to keep the workers busy, and too few to fill the memory.
  constexpr std::size_t most_unanswered = 1000;
  const std::vector<troupe::Flow> flows = game.world().flows();
  std::deque<troupe::Future<Variables>> answers;
  for (auto next = flows.begin(); next != flows.end() || !answers.empty(); answers.pop_front()) {
    while (next != flows.end() && answers.size() < most_unanswered) answers.push_back(next++->variables());
    Variables own = answers.front().get();
    std::erase_if(own, [&](const auto& variable) { return shared.contains(variable.first); });
    add(own);
  }

  // A dead or ephemeral handle has no recipe. A handle inside a recipe counts as the place of its own.
  const std::vector<troupe::Recipe> recipes = game.world().recipes(std::move(handles)).get();
  std::map<std::uint64_t, std::size_t> first_places;
  for (const troupe::Recipe& recipe : recipes) first_places.emplace(recipe.token.id(), first_places.size());
  for (const troupe::Recipe& recipe : recipes) {
    boost::json::value key = troupe::parse_json(recipe.key.value_or("null"));
    std::vector<troupe::Handle> held;
    take_handles(key, held);
    boost::hash_combine(hash, recipe.key ? std::string(recipe.token.kind()) + serialize(key) : "");
    for (const troupe::Handle& handle : held) boost::hash_combine(hash, first_places.at(handle.id()));
  }
  return fmt::format("{:016x}", hash);
}

}  // namespace village
