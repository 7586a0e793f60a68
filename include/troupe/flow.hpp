#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <troupe/future.hpp>
#include <troupe/save.hpp>
#include <troupe/spawn.hpp>
#include <troupe/turn.hpp>

namespace troupe {

namespace actors {
class FlowActor;
struct RuntimeAccess;
}  // namespace actors

/// One flow of a story, running as an actor. Any thread may use it, and copies name the same flow.
/// Its requests are served in the order sent. It lives until it is despawned or its world stops;
/// after that, each is answered `Gone`.
class Flow {
public:
  [[nodiscard]] FlowId id() const;
  /// The key that it was spawned with, or empty.
  [[nodiscard]] const std::string& key() const;

  /// The same flow. Each step that is asked for through it has `label` as its `FlowChange::label` in the journal.
  [[nodiscard]] Flow labelled(std::uint64_t label) const { return Flow(actor_, label); }

  /// Runs a `Ready` flow. A story error is no failure of the call: it is a `Faulted` turn.
  /// Without a `pace` it runs a whole turn. One that `wakes_by_itself` checks its condition again, at its own pace.
  Future<Turn> advance(std::optional<Pace> pace = {}) const;

  /// Takes a choice and runs on. It fails as `Stale` unless the pick is from the flow's latest turn.
  Future<Turn> choose(const Pick& pick, Pace pace = Pace::Turn) const;
  Future<Turn> choose(const Choice& choice, Pace pace = Pace::Turn) const { return choose(choice.pick, pace); }

  /// Drops the flow's call stack, choices and async call, and runs from a knot or `knot.stitch`.
  Future<Turn> jump(std::string knot, std::vector<Value> arguments = {}, Pace pace = Pace::Turn) const;

  /// Sets the flow's place aside, and runs a knot as if it were a tunnel. The turn in which that reaches `->->` or
  /// `DONE` is back at the place: its choices are checked again and have new picks, or it sleeps on. `END`, a fault
  /// or a `jump` drops the place. It fails as `WrongState` while the flow waits on an async call.
  Future<Turn> interrupt(std::string knot, std::vector<Value> arguments = {}, Pace pace = Pace::Turn) const;

  /// Runs an ink function as a step of its own, and leaves the flow where it is, even if the function faults.
  Future<CallResult> call(std::string function, std::vector<Value> arguments = {}) const;

  /// Gives an async call its result. The first `resolve`, `fail` or `cancel` to name a call settles it, and a later one
  /// fails as `Stale`. Without a `pace`, the flow keeps that of the step that made the call.
  Future<Turn> resolve(const AsyncCall& call, Value result, std::optional<Pace> pace = {}) const;
  /// Faults the flow at the call.
  Future<Turn> fail(const AsyncCall& call, std::string reason) const;
  /// Ends the flow at the call, without a fault.
  Future<Turn> cancel(const AsyncCall& call) const;

  /// Replaces the flow's wake condition. Its waking is an `Event`.
  Future<void> sleep_until(WakeCondition wake) const;
  /// Answers whether the host had set one.
  Future<bool> cancel_sleep() const;

  /// The latest turn again, without its cues or `pick_refused`, which told of one request. Nothing runs.
  [[nodiscard]] Future<Turn> last_turn() const;

  /// Words the flow's turns in the nearest language to `tag` that the story has: `fr` for `fr-CA`, or else the source
  /// language. It answers the latest turn reworded, whose picks still hold. No save has the language.
  Future<Turn> set_language(std::string tag) const;
  /// The tag of that nearest one. Empty for the source language.
  [[nodiscard]] Future<std::string> language() const;

  /// A variable as this flow sees it: one of its own Local ones, or one of the world's.
  [[nodiscard]] Future<Value> get(std::string variable) const;
  /// This and the other writes are those of `World`, but reach Local variables too. One `set` may name both kinds.
  Future<void> set(std::string variable, Value value) const;
  Future<void> set(std::map<std::string, Value> values) const;
  Future<Value> add(std::string variable, Value amount) const;
  Future<Value> subtract(std::string variable, Value amount) const;
  [[nodiscard]] Future<std::map<std::string, Value>> variables() const;
  /// The visits to a knot, stitch or label, such as `inn.pay`. Compiled JSON does not have choices' labels.
  [[nodiscard]] Future<std::int32_t> visits(std::string knot) const;

  /// The flow's place, last turn and Local state. Nothing of the world's is in it.
  [[nodiscard]] Future<Save> save_flow_state(Recipes recipes = Recipes::Include) const;
  /// Replaces those with a flow's save, or with a save of C# ink or inkjs. The flow keeps its id and key.
  /// The world is never rolled back, and a resource that is still alive is not rebuilt.
  Future<LoadResult> load_flow_state(std::string save, LoadOptions options = {}) const;
  /// Gives the world's journal a record of the flow as it is, as after a load.
  Future<void> checkpoint() const;

  /// Starts the flow again with fresh Local state. It keeps its id and key, and the world is untouched.
  Future<void> reset(SpawnOptions options = {}) const;
  Future<void> despawn() const;

  bool operator==(const Flow& other) const { return actor_ == other.actor_; }

private:
  friend actors::RuntimeAccess;

  explicit Flow(std::shared_ptr<actors::FlowActor> actor, std::uint64_t label = 0)
      : actor_(std::move(actor)), label_(label) {}

  std::shared_ptr<actors::FlowActor> actor_;
  std::uint64_t label_;
};

/// The means to answer one async call, from any thread.
class Resolver {
public:
  Resolver(Flow flow, TurnId turn, bool resumed = false)
      : flow_(std::move(flow)), call_{.name = {}, .arguments = {}, .turn = turn, .resumed = resumed} {}

  Future<Turn> resolve(Value result, std::optional<Pace> pace = {}) const {
    return flow_.resolve(call_, std::move(result), pace);
  }
  Future<Turn> fail(std::string reason) const { return flow_.fail(call_, std::move(reason)); }
  Future<Turn> cancel() const { return flow_.cancel(call_); }

  [[nodiscard]] const Flow& flow() const { return flow_; }
  [[nodiscard]] const TurnId& turn() const { return call_.turn; }
  /// The call was made before the flow was saved, and is announced again.
  [[nodiscard]] bool resumed() const { return call_.resumed; }

private:
  Flow flow_;
  AsyncCall call_;
};

}  // namespace troupe
