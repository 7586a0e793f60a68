#pragma once

// The game's own state: entities on a map.

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <troupe/turn.hpp>

namespace village {

struct Point {
  int x = 0;
  int y = 0;

  bool operator==(const Point&) const = default;
};

struct Place {
  std::string_view name;
  Point corner;
  Point size;
};

inline constexpr Point map_size{80, 13};
inline constexpr std::array<Place, 8> places{{
    {"field", {1, 1}, {18, 4}},
    {"bakery", {25, 1}, {11, 2}},
    {"tower", {46, 1}, {8, 2}},
    {"woods", {66, 1}, {13, 5}},
    {"cottages", {2, 9}, {16, 3}},
    {"market", {29, 6}, {15, 3}},
    {"well", {49, 9}, {7, 2}},
    {"graves", {65, 10}, {12, 2}},
}};

enum class Job : std::uint8_t { Farmer, Baker, Weaver, Guard };

std::string_view to_string(Job job);

/// As in most engines, an entity's id means nothing after a load.
enum class Entity : std::uint64_t { Nobody };

/// A villager's line in the parish register: their identity, in saves too. It counts from 1.
using Identity = std::uint64_t;

struct Villager {
  [[nodiscard]] std::string name() const;

  Identity identity = 0;
  Job job = Job::Farmer;
  Point at;
  Point goal;
  troupe::FlowId flow{};

  // These are not saved.
  Entity entity = Entity::Nobody;
  troupe::Turn turn = {};  ///< The latest of their flow.
};

struct Wolf {
  enum class Mood : std::uint8_t { Hiding, Hunting, Prowling, Fleeing };

  Mood mood = Mood::Hiding;
  Point at;
};

struct Town {
  /// Throws if the text is not from `to_json`. The villagers get new entities.
  static Town from_json(std::string_view json);
  [[nodiscard]] std::string to_json() const;

  /// A number that depends only on the seed, the tick and the villager, so there is no generator to save.
  [[nodiscard]] std::uint64_t roll(const Villager& villager) const;

  Villager& add(Job job);
  void bury(Entity entity);

  // Null for one who has died.
  [[nodiscard]] Villager* find(Entity entity);
  [[nodiscard]] Villager* find(Identity identity);
  [[nodiscard]] Villager* find(troupe::FlowId flow);

  /// Takes the name of a place, or "wolf". Returns false for any other.
  bool send_to(Villager& villager, std::string_view place) const;

  [[nodiscard]] bool sees_wolf(const Villager& villager) const;

  /// Moves everyone on by one tick. Returns whom the wolf has caught, if anyone.
  Entity step();

  std::uint64_t seed = 0;
  std::uint64_t tick = 0;
  std::uint64_t deaths = 0;
  Wolf wolf = {};
  std::vector<Villager> villagers = {};  ///< In order of arrival, so their identities, entities and flows all rise.
};

}  // namespace village
