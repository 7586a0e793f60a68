#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <troupe/troupe.hpp>

#include "kinds.hpp"
#include "town.hpp"

namespace village {

struct GameOptions {
  std::filesystem::path story;
  std::uint32_t npcs = 24;
  std::uint32_t sleepers = 0;
  unsigned threads = 0;
  std::uint64_t seed = 1;
};

/// Hears each villager's turn, in the order of their flows.
using Listener = std::function<void(const Villager&, const troupe::Turn&)>;

/// A town, and the ink world that gives its villagers their minds. The thread that makes it is the
/// simulation thread, and no other may use it. The `Npc` registry touches the town from a worker, but only
/// while that thread waits for the world. The `Sound` registry is pinned to that thread.
class Game {
public:
  static constexpr std::chrono::milliseconds tick_length{125};

  /// The town is empty until `populate` or `load`.
  explicit Game(GameOptions options);

  void populate();
  void tick(const Listener& listener);

  [[nodiscard]] std::string save() const;
  // These two change nothing if they throw.
  troupe::LoadResult load(std::string_view save);
  /// Reads the story from its file again, and carries everyone over to it.
  troupe::LoadResult reload_story();

  [[nodiscard]] const Town& town() const { return town_; }
  [[nodiscard]] const troupe::World& world() const { return world_; }
  [[nodiscard]] const Sound::Speaker& speaker() const { return speaker_; }

private:
  troupe::World start_world();
  void spawn_flows(std::span<Villager> newcomers);
  void replace(Entity dead);
  [[nodiscard]] std::vector<troupe::Move> decide(Entity caught) const;
  void obey(Villager& villager, const troupe::Cue& cue);
  void recall_turns();

  // The world's kinds use the first three, so those must outlive the runtime.
  Town town_;
  Sound::Speaker speaker_;
  troupe::FrameLoop loop_;
  GameOptions options_;
  troupe::Runtime runtime_;
  troupe::World world_;
};

}  // namespace village
