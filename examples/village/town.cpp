#include "town.hpp"

#include <algorithm>
#include <atomic>
#include <cstdlib>

#include <boost/container_hash/hash.hpp>
#include <boost/describe.hpp>
#include <boost/json.hpp>
#include <fmt/core.h>

namespace troupe {

// Boost.JSON finds these by argument-dependent lookup.
static void tag_invoke(boost::json::value_from_tag /*tag*/, boost::json::value& json, FlowId flow) {
  json = static_cast<std::uint64_t>(flow);
}
static FlowId tag_invoke(boost::json::value_to_tag<FlowId> /*tag*/, const boost::json::value& json) {
  return FlowId{json.to_number<std::uint64_t>()};
}

}  // namespace troupe

namespace village {

BOOST_DESCRIBE_ENUM(Job, Farmer, Baker, Weaver, Guard)
BOOST_DESCRIBE_ENUM(Wolf::Mood, Hiding, Hunting, Prowling, Fleeing)
BOOST_DESCRIBE_STRUCT(Point, (), (x, y))
BOOST_DESCRIBE_STRUCT(Villager, (), (identity, job, at, goal, flow))
BOOST_DESCRIBE_STRUCT(Wolf, (), (mood, at))
BOOST_DESCRIBE_STRUCT(Town, (), (seed, tick, deaths, wolf, villagers))

namespace {

constexpr Point den{74, 3};
constexpr std::uint64_t ticks_between_hunts = 120;
constexpr std::uint64_t first_hunt = 40;
constexpr int sight = 24;

Entity new_entity() {
  static std::atomic<std::uint64_t> last{0};
  return Entity{++last};
}

bool is_on_map(Point point) { return point.x >= 0 && point.x < map_size.x && point.y >= 0 && point.y < map_size.y; }

/// A terminal's cells are twice as tall as they are wide.
int distance(Point from, Point to) { return std::abs(from.x - to.x) + 2 * std::abs(from.y - to.y); }

void approach(Point& at, Point goal, int pace) {
  at.x += std::clamp(goal.x - at.x, -2 * pace, 2 * pace);
  at.y += std::clamp(goal.y - at.y, -pace, pace);
}

template <class Id>
Villager* find_by(std::vector<Villager>& villagers, Id Villager::* member, Id id) {
  const auto found = std::ranges::lower_bound(villagers, id, {}, member);
  return found != villagers.end() && (*found).*member == id ? &*found : nullptr;
}

/// Returns whom it has caught, if anyone.
Entity hunt(Wolf& wolf, const std::vector<Villager>& villagers) {
  const auto prey = std::ranges::min_element(villagers, {}, [&](const Villager& villager) {
    return std::pair(villager.job == Job::Guard, distance(wolf.at, villager.at));
  });
  if (prey == villagers.end()) return Entity::Nobody;
  approach(wolf.at, prey->at, 2);
  if (wolf.at != prey->at) return Entity::Nobody;
  wolf.mood = Wolf::Mood::Prowling;
  return prey->entity;
}

}  // namespace

std::string_view to_string(Job job) {
  constexpr std::array<std::string_view, 4> jobs{"farmer", "baker", "weaver", "guard"};
  return jobs[static_cast<std::size_t>(job)];
}

std::string Villager::name() const {
  constexpr std::array first{"Ada",  "Bram", "Cora", "Dunn", "Edda", "Finn", "Gwen", "Hob",
                             "Isa",  "Jory", "Kit",  "Lark", "Maud", "Ned",  "Orla", "Pip",
                             "Rhys", "Sib",  "Tam",  "Una",  "Viv",  "Wat",  "Yves"};
  constexpr std::array last{"Ash", "Brook", "Croft", "Dale", "Fern", "Holt", "Marsh"};
  return fmt::format("{} {}", first[(identity - 1) % first.size()], last[(identity - 1) % last.size()]);
}

Town Town::from_json(std::string_view json) {
  Town town;
  try {
    town = boost::json::value_to<Town>(boost::json::parse(json));
  } catch (const std::exception&) {
    throw troupe::Error(troupe::ErrorCode::BadSave, "this is not a village's save, or it is damaged; save again");
  }
  bool fits = is_on_map(town.wolf.at);
  for (Villager& villager : town.villagers) {
    villager.entity = new_entity();
    fits = fits && is_on_map(villager.at) && is_on_map(villager.goal);
  }
  if (!fits) throw troupe::Error(troupe::ErrorCode::BadSave, "someone in this save is off the map; save again");
  return town;
}

std::string Town::to_json() const { return serialize(boost::json::value_from(*this)); }

std::uint64_t Town::roll(const Villager& villager) const {
  return boost::hash_value(std::array{seed, tick, villager.identity});
}

Villager& Town::add(Job job) {
  const Identity identity = deaths + villagers.size() + 1;
  Villager& villager = villagers.emplace_back(Villager{.identity = identity, .job = job, .entity = new_entity()});
  send_to(villager, job == Job::Guard ? "tower" : "cottages");
  villager.at = villager.goal;
  return villager;
}

void Town::bury(Entity entity) {
  deaths += std::erase_if(villagers, [&](const Villager& villager) { return villager.entity == entity; });
}

Villager* Town::find(Entity entity) { return find_by(villagers, &Villager::entity, entity); }
Villager* Town::find(Identity identity) { return find_by(villagers, &Villager::identity, identity); }
Villager* Town::find(troupe::FlowId flow) { return find_by(villagers, &Villager::flow, flow); }

bool Town::send_to(Villager& villager, std::string_view place) const {
  const Place beside_wolf{"wolf", {std::max(wolf.at.x - 3, 0), wolf.at.y}, {3, 1}};
  const Place* found = place == beside_wolf.name ? &beside_wolf : std::ranges::find(places, place, &Place::name);
  if (found == places.end()) return false;
  const int spot = static_cast<int>(roll(villager) % static_cast<std::uint64_t>(found->size.x * found->size.y));
  villager.goal = {found->corner.x + spot % found->size.x, found->corner.y + spot / found->size.x};
  return true;
}

bool Town::sees_wolf(const Villager& villager) const { return distance(villager.at, wolf.at) <= sight; }

Entity Town::step() {
  for (Villager& villager : villagers) approach(villager.at, villager.goal, 1);
  if (++tick % ticks_between_hunts == first_hunt) wolf = {Wolf::Mood::Hunting, den};
  if (wolf.mood == Wolf::Mood::Fleeing) {
    approach(wolf.at, den, 2);
    if (wolf.at == den) wolf.mood = Wolf::Mood::Hiding;
  }
  return wolf.mood == Wolf::Mood::Hunting ? hunt(wolf, villagers) : Entity::Nobody;
}

}  // namespace village
