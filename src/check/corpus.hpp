#pragma once

#include <memory>
#include <mutex>
#include <random>
#include <set>
#include <utility>
#include <vector>

#include <boost/unordered/unordered_flat_map.hpp>

#include "check/sandbox.hpp"
#include "check/shared_play.hpp"

namespace troupe::checker {

/// A state, and the way to it from the start.
struct Waypoint {
  SharedPlay play;
  Snapshot snapshot;
  bool drew = false;  ///< The story used its random numbers on the way.
};

/// Numbers that are the same on every platform, which those of the standard distributions are not.
class Dice {
public:
  explicit Dice(std::uint64_t seed) : engine_(seed) {}

  std::uint64_t any() { return engine_(); }
  /// From 0 up to `count`.
  std::size_t below(std::size_t count) { return static_cast<std::size_t>(engine_() % count); }
  bool one_in(std::size_t count) { return below(count) == 0; }
  /// From 1 to 2 to the power of `bits`, with each order of size about as likely as another.
  std::size_t of_any_size(std::size_t bits) { return 1 + below(std::size_t{1} << below(bits + 1)); }
  /// One that is short enough to type.
  std::int32_t story_seed() { return static_cast<std::int32_t>(1 + below(99'999'999)); }

private:
  std::mt19937_64 engine_;
};

/// The states that are worth going on from: each that ran new code, and for each goal the one that came nearest. Any
/// thread may use it.
class Corpus {
public:
  /// No state is kept whose way is longer.
  static constexpr std::size_t most_moves = 10'000;

  enum class Prefer : std::uint8_t {
    Nothing,
    Goals,
    Luck,  ///< A goal that a random number may decide.
  };

  struct Lead {
    std::shared_ptr<const Waypoint> waypoint;  ///< Null if there is none yet.
    Goal goal = none;
    std::uint32_t entry = none;
  };

  Corpus(const Coverage& coverage, std::size_t most_bytes) : coverage_(coverage), most_bytes_(most_bytes) {}

  void add(Waypoint waypoint, const Outcome& outcome);
  Lead choose(Dice& dice, Prefer prefer);
  /// The less that has been spent on a lead, the sooner it is chosen.
  void charge(const Lead& lead, std::uint64_t steps);

private:
  struct Entry {
    std::shared_ptr<const Waypoint> waypoint;
    Goal goal = none;
    std::uint64_t spent = 0;
    std::size_t bytes = 0;
    bool by_luck = false;
  };

  std::uint32_t add_entry(Goal goal);
  void fill(std::uint32_t index, std::shared_ptr<const Waypoint> waypoint, std::size_t bytes);
  /// Lets go of an entry whose goal has been met. Returns whether it has a waypoint still.
  bool is_open(std::uint32_t index);
  std::uint32_t any_open(Dice& dice, std::vector<std::uint32_t>& indices);

  const Coverage& coverage_;
  const std::size_t most_bytes_;
  std::mutex mutex_;
  std::vector<Entry> entries_;
  boost::unordered_flat_map<Goal, std::uint32_t> by_goal_;
  std::set<std::pair<std::uint64_t, std::uint32_t>> by_spent_;
  // These may still list an entry that has been let go of.
  std::vector<std::uint32_t> of_code_;
  std::vector<std::uint32_t> of_goals_;
  std::vector<std::uint32_t> of_luck_;
  std::size_t oldest_ = 0;  // The next entry for new code to let go of, when there is no room.
  std::size_t bytes_ = 0;
};

}  // namespace troupe::checker
