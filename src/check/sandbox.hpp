#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "check/tracer.hpp"
#include "core/direct_core.hpp"

namespace troupe::checker {

/// Where a flow is, in four bytes.
struct Standing {
  enum Kind : std::uint8_t {
    Unstarted,
    Playing,
    Enclosed,  ///< Each of its choices leads to one of the `ClosedLoops`.
    Asleep,
    Ended,
    Faulted,
  };

  [[nodiscard]] bool is_over() const { return kind >= Ended; }

  Address place : 29 = 0;  ///< Its first `Choice`, or the call that it waits at.
  std::uint32_t kind : 3 = Unstarted;
};

struct Fork;

/// A state to come back to, on any thread. The host's own state and its resources cannot be copied, so a state that has
/// either is kept as the moves since the last that had neither.
struct Snapshot {
  [[nodiscard]] std::size_t bytes() const;

  std::shared_ptr<const Fork> fork;
  std::vector<Move> since;
  std::int32_t seed = 1;  ///< It may be changed, if the story had drawn no random number.
};

/// A direct world, with a virtual clock and a tracer, that can go back to earlier states.
class Sandbox final : private Tracer::World {
public:
  /// What a state has beside the story's own.
  struct Context {
    Time now = {};
    std::int32_t seed = 1;
    std::uint64_t broken = 0;  ///< A bit for each assertion that is false.
    bool drew = false;         ///< The story has used its random numbers.
    bool forced = false;       ///< See `force_draws`.
  };

  Sandbox(const Model& model, Coverage& coverage, Purpose purpose);
  ~Sandbox() = default;

  /// Goes back to before the first step, and makes some moves that have been made from there before.
  void start(std::int32_t seed, std::span<const Move> moves = {});
  Snapshot snapshot();
  void restore(const Snapshot& snapshot);
  /// In the states that follow from this one, a move's argument decides each draw, as it does each stub's answer. They
  /// take in those of every seed, and perhaps some of none. Returns false for a state that cannot be copied.
  bool force_draws();

  /// All that the host can do now. Of flows that start alike, only the first that has not started may.
  const std::vector<Move>& moves();
  /// Whether a move can be made now. If so, a pick gets the site that its index has.
  bool allows(Move& move) const;
  /// The same, but it finds a pick by its site, and sets its index.
  bool allows_alike(Move& move) const;
  /// The move must be allowed. Its argument becomes the least that gives the same answers.
  const Outcome& take(Move& move);

  [[nodiscard]] Standing standing(std::uint32_t flow) const;
  [[nodiscard]] const Context& context() const { return context_; }
  [[nodiscard]] const detail::DirectFlowOwner& flow(std::uint32_t index) const { return *flows_[index]; }
  [[nodiscard]] const vm::WorldState& world() const { return core_->world(); }
  [[nodiscard]] const vm::Rules& rules() const { return setup_->rules; }
  /// The state that holds a cell, as one flow sees it.
  [[nodiscard]] vm::State& home(std::uint32_t flow, vm::Cell cell) const {
    return rules().scopes[cell] == Scope::Local ? flows_[flow]->record.state.local : core_->world().state;
  }
  [[nodiscard]] vm::Value cell(std::uint32_t flow, vm::Cell cell) const;
  /// What can be told of a token's resource: the time that a timer has left, or any other's recipe.
  [[nodiscard]] std::string describe_resource(vm::Token token) const;
  [[nodiscard]] const Turn& turn() const { return turn_; }
  [[nodiscard]] const StubAnswers& answers() const { return answers_; }
  /// The external that the last step found no answer for.
  [[nodiscard]] std::string_view unanswered() const { return answers_.missing(); }
  [[nodiscard]] std::uint64_t steps() const { return steps_; }

  const Model& model;
  Tracer tracer;

private:
  /// A write to a cell that an assertion reads, and what all such cells held before it.
  struct Write {
    Address at;
    std::vector<vm::Value> before;
  };

  bool note_draw() override;
  void force(const vm::Probe::Moment& draw) override;
  void note_write(Address address) override;
  [[nodiscard]] vm::Value variable(std::uint32_t global) const override { return cell(mover_, global); }
  [[nodiscard]] Time now() const override { return context_.now; }

  void renew();
  void repeat(std::span<const Move> moves);
  void set_seed(std::int32_t seed);
  [[nodiscard]] bool has_held_resources() const { return core_->roots && core_->roots->ever_rooted(); }
  [[nodiscard]] bool can_copy() const { return !changed_host_ && held_tokens().empty(); }
  [[nodiscard]] std::vector<vm::Token> held_tokens() const;
  [[nodiscard]] std::vector<Time> running_timers() const;
  detail::Order order_for(const Move& move);

  // sandbox_assertions.cpp
  void check_assertions(std::uint32_t mover);
  /// Nothing if it holds; else what to add to the message.
  std::optional<std::string> failure_of(const Model::Assertion& assertion, std::uint32_t flow);
  Address blame(const Model::Assertion& assertion, std::uint32_t mover, std::uint32_t flow);
  void swap_watched(std::uint32_t flow, std::vector<vm::Value>& values);

  Purpose purpose_;
  StubAnswers answers_;
  std::shared_ptr<const detail::Setup> setup_;
  std::vector<std::unique_ptr<detail::DirectFlowOwner>> flows_;
  std::unique_ptr<detail::DirectCore> core_;
  Context context_;
  bool changed_host_ = false;
  Snapshot first_;
  Snapshot latest_;  // The way to the present state. Only a story that may come to need that keeps it.
  bool keeps_way_ = false;
  std::uint32_t mover_ = 0;
  Turn turn_;
  std::vector<Move> moves_;
  std::vector<vm::Cell> watched_;
  std::vector<Write> writes_;
  std::uint64_t steps_ = 0;
};

}  // namespace troupe::checker
