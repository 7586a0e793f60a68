#pragma once

// Trying stored state on a version of its story.

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <boost/json/object.hpp>

#include <troupe/journal.hpp>

#include "context.hpp"

namespace troupe::server {

/// What a version makes of a world's shared state, or of one flow.
struct Outcome {
  FlowNumber flow = 0;
  std::vector<std::string> losses;  ///< These two have sentences that are the same for every flow that they befall.
  std::vector<std::string> adjustments;
  bool approximate = false;
  std::optional<std::string> lost_in;  ///< Set if it cannot resume: the knot that lost its place, if one did.
  /// It cannot resume where it is either, or its save cannot be read. So it has nothing more to lose.
  bool already_unresumable = false;
  std::string error;  ///< Why its save cannot be read.
  std::vector<Token> tokens;
  Turn turn;  ///< These two are only from `Trial::load_saves`.
  std::vector<std::string> choice_ids;
};

/// A scratch world, which loads what is stored just as a real one would. Nothing runs in it, and nothing is written.
class Trial {
public:
  /// How many flows to give `load_flows` or `load_saves`, for the loop to stay free for turns.
  static constexpr std::int64_t flows_together = 32;

  Trial(Context& context, std::string story, VersionPtr version);
  Trial(const Trial&) = delete;
  Trial& operator=(const Trial&) = delete;
  ~Trial();

  /// Call it once, first. The entries that are missing have the defaults of the version `from`.
  Task<Outcome> load_world(VersionNumber from, const Entries& stored);
  /// The same, with entries that cannot be read as a loss and not an error.
  Task<Outcome> try_world(VersionNumber from, const Entries& stored);
  Task<std::vector<Outcome>> load_flows(const std::vector<StoredFlow>& flows);
  /// Flows' saves that have their own places.
  Task<std::vector<Outcome>> load_saves(std::vector<std::string> saves);

  /// The world's state, whole.
  Task<Entries> entries();
  /// The same without the version's defaults, to take the place of what was `stored`.
  Task<Entries> entries_to_store(const Entries& stored);

private:
  class ChoiceIds;

  Task<LoadResult> load_entries(const Entries& entries);
  Task<> load_flow(const StoredFlow& flow, Outcome& outcome);
  Task<> load_save(std::string save, Outcome& outcome);
  Task<Outcome> spawn(std::string save, bool with_turn);
  [[nodiscard]] Outcome outcome_of(LoadResult loaded) const;

  Context& context_;
  std::string story_;
  VersionPtr version_;
  VersionPtr from_;
  std::shared_ptr<ChoiceIds> choice_ids_;
  World world_;
};

/// Whether an entry is that of the turn index or the random numbers, whose names are the same in every story.
bool is_fixed_counter(const std::string& entry);

struct ChosenSave {
  std::string json;
  bool from_earlier = false;
};

/// What a version is to load of a stored flow: its earlier save if that loses nothing, and otherwise its own.
Task<ChosenSave> choose_save(Context& context, std::string story, const StoredFlow& flow, const StoryVersion& version);

/// Logs what a load lost, and gives whether it lost anything.
bool log_losses(const LoadResult& loaded, boost::json::object subject);

}  // namespace troupe::server
