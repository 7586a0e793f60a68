#pragma once

#include <chrono>
#include <cstdint>
#include <list>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <troupe/flow.hpp>
#include <troupe/journal.hpp>

#include "store/changes.hpp"
#include "sync.hpp"
#include "worlds/turns.hpp"

namespace troupe::server {

class ResidentWorld;

/// A journal's record of a flow, with its turn written out. A worker makes it, to spare the loop's one thread.
struct FlowRecord {
  explicit FlowRecord(FlowChange change);

  FlowNumber flow = 0;  ///< 0 for one that only runs a function for its world.
  TurnText text;
  std::vector<OfferedChoice> offer;
  FlowChange change;  ///< Without the turn's lines and choices.
};

/// What asks a flow for a step.
struct StepRequest {
  std::string name;                      ///< It is stored with the turn, so that a retry can be told from a conflict.
  std::optional<Receipt> receipt = {};   ///< It is stored with the turn as its body.
  std::optional<std::size_t> pick = {};  ///< From 0.
  bool rewinds = false;                  ///< The flow has just been reset.
};

/// A flow while it is in memory, when nothing else changes its row in the store.
///
/// Only the holder of its `mutex` calls what is not `const`, but for `apply`: the flow also wakes by itself.
class ResidentFlow {
public:
  enum class State : std::uint8_t {
    Stored,       ///< The runtime does not have it.
    Loading,      ///< The runtime is taking it as its world's version wrote it, so nothing is written.
    Converting,   ///< The runtime is taking it as another version wrote it, and it is written anew.
    Live,         ///< It takes steps.
    Unresumable,  ///< Its world's version cannot go on from its save, which is kept as it is.
    Gone,         ///< It has left memory or been deleted, so whoever waited for it must look again.
  };

  ResidentFlow(ResidentWorld& world, FlowNumber number);
  ResidentFlow(const ResidentFlow&) = delete;
  ResidentFlow& operator=(const ResidentFlow&) = delete;
  ~ResidentFlow();

  [[nodiscard]] FlowNumber number() const { return number_; }
  [[nodiscard]] ResidentWorld& world() const { return world_; }
  [[nodiscard]] State state() const { return state_; }
  /// Whether it has been given its row, or been spawned. Nothing below means anything until then.
  [[nodiscard]] bool is_known() const { return stored_ || state_ != State::Stored; }
  [[nodiscard]] const FlowIdentity& identity() const { return identity_; }
  /// Its number rises across loads and imports, so it is not that of `runtime_turn`.
  [[nodiscard]] const StoredTurn& turn() const { return turn_; }
  [[nodiscard]] bool holds_handles() const { return !tokens_.empty(); }
  /// When it is unresumable: why, and what is stored.
  [[nodiscard]] const std::string& problem() const { return problem_; }
  [[nodiscard]] const FlowSave& stored_save() const { return stored_->save; }

  // These are for a flow that is live.
  [[nodiscard]] const Flow& runtime() const { return runtime_.value(); }
  [[nodiscard]] const TurnId& runtime_turn() const { return runtime_turn_.value(); }
  [[nodiscard]] const std::vector<OfferedChoice>& offer() const { return offer_; }
  /// Empty unless it waits on an async call.
  [[nodiscard]] const std::string& call_id() const { return call_id_; }
  /// Whether it can jump. One whose save cannot even be read has no variables to jump with.
  [[nodiscard]] bool has_runtime() const { return runtime_.has_value(); }

  void take_row(StoredFlow stored);
  /// Makes it a new, live flow, which is stored with its first turn.
  void spawn(FlowIdentity identity, SpawnOptions options);
  /// Makes a stored flow live or unresumable.
  Task<> load();
  /// Replaces its state with any save, and gives it a new turn.
  Task<LoadResult> replace(std::string save, LoadOptions options);

  /// Calls `ask(runtime flow)` for a step, and gives the body of that step's turn. It may not be on the disk yet.
  template <class Ask>
  Task<std::string> step(StepRequest request, Ask ask) {
    const std::uint64_t label = ++last_label_;
    return await_step(label, std::move(request), ask(runtime().labelled(label)));
  }

  /// Takes what the runtime did to it, and adds that to its world's changes. `seen` is the record's commit.
  void apply(FlowRecord& record, std::uint64_t seen);

  void set_token_digests(std::string digests);
  void set_language(std::string tag);
  /// Replaces its stored alarm with what it is waiting for now.
  void renew_alarm();
  /// These end with the change on the disk, and the flow gone.
  Task<> evict();
  Task<> erase();
  /// Makes it gone, whatever it was doing.
  void drop();

  /// Makes it the most recently used flow, unless it is leaving.
  void touch();
  /// Takes it off the list of flows by use. Gives false if it already was.
  bool mark_leaving();

  Mutex mutex;
  Moment used;

private:
  struct AwaitedStep {
    std::uint64_t label;
    StepRequest request;
    std::optional<std::string> answer;
  };

  /// What its last check of a condition read.
  struct Wait {
    Alarm alarm;
    std::uint64_t seen = 0;
  };

  Task<> restore(std::string save, LoadOptions options, bool from_earlier);
  Task<> record_loaded_state();
  Task<std::string> await_step(std::uint64_t label, StepRequest request, Future<Turn> turn);
  void strand(std::string problem);
  void note_resumed();
  bool begins_turn(FlowRecord& record) const;
  void write_turn(FlowRecord& record);
  void write_save(Save save);
  void write_earlier(std::optional<FlowSave> earlier);
  void write_alarm(bool wait_holds);

  ResidentWorld& world_;
  const FlowNumber number_;
  State state_ = State::Stored;
  std::optional<std::list<ResidentFlow*>::iterator> place_by_use_;

  std::unique_ptr<StoredFlow> stored_;  // Until it is live.
  FlowIdentity identity_;
  StoredTurn turn_;
  std::vector<Token> tokens_;                         // Those in its stored save.
  std::optional<std::vector<Token>> earlier_tokens_;  // Set if the store has an earlier save too.
  bool has_alarm_ = false;
  bool replacing_ = false;  // A save is being imported, and has yet to make its turn.
  std::string problem_;

  std::optional<Flow> runtime_;
  std::optional<TurnId> runtime_turn_;
  Status status_ = Status::Ready;
  bool wakes_by_itself_ = false;
  std::vector<OfferedChoice> offer_;
  std::string call_id_;
  std::optional<Wait> wait_;
  std::uint64_t last_label_ = 0;
  AwaitedStep* awaited_ = nullptr;
};

/// A flow in memory, for one task alone. That task must also share its world's `access`.
struct LockedFlow {
  ResidentFlow* operator->() const { return flow.get(); }
  ResidentFlow& operator*() const { return *flow; }
  explicit operator bool() const { return flow != nullptr; }

  std::shared_ptr<ResidentFlow> flow;
  Mutex::Lock lock;
};

}  // namespace troupe::server
