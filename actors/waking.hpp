#pragma once

#include <cstdint>
#include <optional>

#include "actors/step.hpp"

namespace troupe::actors {

/// Decides when one flow checks its conditions: the story's, which it sleeps on or which ends its offer, and the
/// host's, which watches it.
///
/// A check is a step. One that finds its condition false leaves the flow's id with the world and the registries that it
/// read from, and they wake the flow when that changes. Only the flow's own actor uses this, and passes itself in.
class Waking {
public:
  /// Something that a condition read has changed.
  void note_change() { due_ = Both; }
  /// The step that makes the next check that is due, if any.
  std::optional<vm::Request> next_check(const vm::FlowState& state);

  void before_step(FlowActor& flow, vm::Request::Kind kind);
  /// The step will begin again, elsewhere.
  void after_abandoning(FlowActor& flow, const ActorStep& step);
  void after_step(FlowActor& flow, const ActorStep& step, bool changed_locals);
  void after_edit(FlowActor& flow, detail::FlowEdit edit);

private:
  enum Conditions : std::uint8_t { None = 0, OfStory = 1, OfHost = 2, Both = 3 };

  bool take(Conditions condition);
  /// Gives the flow a turn to make the checks that are due: soon, or in a lockstep world at the next tick.
  void schedule(FlowActor& flow, Conditions conditions);
  void await_change(FlowActor& flow, const ActorStep& step);
  void forget_waits(FlowActor& flow);

  std::uint8_t due_ = None;
  bool known_to_world_ = false;           // The world may have the flow among its sleepers…
  std::uint8_t known_to_registries_ = 0;  // …and so may those with these `registry_bit`s.
};

}  // namespace troupe::actors
