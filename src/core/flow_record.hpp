#pragma once

// What the host can ask of one flow, and what it is told. Direct worlds and actors share all of this.

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include <troupe/spawn.hpp>

#include "core/roots.hpp"
#include "core/setup.hpp"
#include "vm/machine.hpp"

namespace troupe::detail {

struct AdvanceOrder {};
struct ChooseOrder {
  Pick pick;
};
struct JumpOrder {
  std::string knot;
  std::vector<Value> arguments;
};
struct InterruptOrder {
  std::string knot;
  std::vector<Value> arguments;
};
struct CallOrder {
  std::string function;
  std::vector<Value> arguments;
};
/// An answer to an async call.
struct AnswerOrder {
  TurnId turn;
  vm::Request::Kind kind;  ///< `Resolve`, `Fail` or `Cancel`.
  Value value;
};

/// A step, as the host asks for it.
using Order = std::variant<AdvanceOrder, ChooseOrder, JumpOrder, InterruptOrder, CallOrder, AnswerOrder>;

struct FlowRecord {
  [[nodiscard]] TurnId turn_id() const { return {id, state.answers, era}; }
  /// Whether it waits on a condition of the story's, or is watched by one of the host's.
  [[nodiscard]] bool has_conditions() const { return state.wakes_by_itself() || state.watch; }

  /// Starts the flow afresh. Throws, changing nothing, if the options do not fit the story.
  void restart(const Setup& setup, const SpawnOptions& options, std::int32_t own_seed);
  void watch(const Setup& setup, const WakeCondition& wake);
  void set_language(const Setup& setup, std::string_view tag);
  [[nodiscard]] std::string language_tag(const Setup& setup) const;

  /// Checks an order against the story and the flow's status, and throws if it cannot run now.
  /// Without a `pace`, a flow that waits or sleeps keeps its own.
  [[nodiscard]] vm::Request request_for(const Setup& setup, const Order& order, std::optional<Pace> pace) const;

  /// The flow's latest turn, apart from what is only said once.
  [[nodiscard]] Turn last_turn(const Setup& setup, vm::Holder* holder) const;
  // For the journal, in the source language: the same, and the turn of a step that has just committed.
  [[nodiscard]] Turn source_turn(const Setup& setup) const;
  [[nodiscard]] Turn source_turn_of(const vm::Machine& machine, const Setup& setup) const;
  // Those two in any language, written over any earlier turn.
  void fill_last_turn(Turn& turn, const Setup& setup, LanguageId in, vm::Holder* holder) const;
  void fill_turn(Turn& turn, const vm::Machine& machine, const Setup& setup, LanguageId in, vm::Holder* holder) const;

  /// How the flow's roots differ from those last reported, which they then become.
  RootChange update_roots();

  FlowId id{};
  std::uint32_t era = 0;
  LanguageId language = LanguageId::Source;
  std::string key;
  vm::FlowState state;
  std::vector<vm::Value> roots;
};

[[noreturn]] void throw_key_taken(std::string_view key);

/// Throws `StoryFault` if the function failed.
CallResult result_of(const vm::Machine& machine, const Setup& setup, LanguageId language, vm::Holder* holder);

std::vector<Value> to_host(const Setup& setup, std::span<const vm::Value> values, vm::Holder* holder);

std::vector<DeadHandleDeref> dead_handles_of(const vm::Machine& machine, FlowId flow);

/// The seed of a flow that was given none.
std::int32_t story_seed(std::uint64_t world_seed, FlowId flow);

/// Seeds a new world's own random numbers, if they are World, and returns that as a change.
std::vector<vm::Change> seed_world(const Setup& setup, vm::WorldState& world, std::uint64_t world_seed);

}  // namespace troupe::detail
