#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "check/distance.hpp"
#include "check/model.hpp"
#include "check/outcome.hpp"
#include "vm/probe.hpp"

namespace troupe::checker {

/// Fills in the outcome of each step from breakpoints. One that has nothing more to tell is taken out, so the search
/// soon runs at the speed of play.
class Tracer final : public vm::Probe {
public:
  /// What only the world that it watches can tell, or needs to hear.
  class World {
  public:
    /// The story is about to draw a random number, or to set the seed. Returns whether the seed is still the host's.
    virtual bool note_draw() = 0;
    /// The story is about to draw a number that matters, in a step whose draws are forced.
    virtual void force(const Moment& draw) = 0;
    /// An instruction is about to write a cell that an assertion reads.
    virtual void note_write(Address address) = 0;
    /// As the flow that is moving sees it.
    [[nodiscard]] virtual vm::Value variable(std::uint32_t global) const = 0;
    [[nodiscard]] virtual Time now() const = 0;

  protected:
    ~World() = default;
  };

  Tracer(const Model& model, Coverage& coverage, World& world);
  ~Tracer() = default;

  /// No player may be able to take a step whose draws are `forced`, so that adds nothing to the coverage.
  void begin_step(std::uint32_t flow, bool forced);
  /// What runs from now on is an assertion, and no part of the story.
  void end_step() { in_step_ = false; }
  /// Has `passed` list each instruction of a step that reaches a passage, or stops that.
  void list_passages(bool on);

  [[nodiscard]] const story::Instruction* code() const override { return code_.data(); }
  void on_break(const Moment& moment) override;
  void on_fault(const Moment& moment, std::string_view message) override;
  void on_yield() override;

  Outcome outcome;
  Address last_stop = none;  ///< The step's last `End` or `Done`.
  std::vector<Address> passed;
  /// A long step is cut short after this, or once several have run away. Without it, none is.
  std::optional<Clock::time_point> deadline;

private:
  /// Why an instruction has a breakpoint.
  enum Mark : std::uint16_t {
    Fresh = 1,
    Listed = 2,
    Measured = 4,  ///< It is part of a condition that has not yet gone both ways.
    Draws = 8,
    Stops = 16,
    Asserts = 32,
    Writes = 64,
    CallsHost = 128,
    Adds = 256,     ///< To a variable whose large values count as one.
    Watched = 512,  ///< It starts a block, in a step that may be running away.
  };

  [[nodiscard]] unsigned first_marks(Address address) const;
  void set_marks(Address address, unsigned marks);
  void measure(const Moment& moment);
  std::optional<Distance> take_distance(const Moment& moment, std::size_t from_top);
  void note_distance(Address decision, Distance distance);
  void note_draw(const Moment& moment);
  void note_addition(const story::Instruction& addition);
  void note_assert(const Moment& moment);
  void note_call(std::uint32_t external);
  void watch_blocks();
  /// By block, whether it has run in the later part of this step. None has, in a short one.
  [[nodiscard]] std::vector<bool> running_blocks() const;
  void add_fault(Cause cause, std::string_view message);

  const Model& model_;
  Coverage& coverage_;
  World& world_;
  std::vector<story::Instruction> code_;
  std::vector<std::uint16_t> marks_;
  std::vector<Address> outcomes_;                   // By address, for one that is `Measured`: what it feeds.
  std::vector<std::optional<Distance>> distances_;  // Of the operands that are conditions, by their place in the stack.
  std::vector<std::uint64_t> listed_in_;            // By address: the last step that listed it.
  std::vector<std::uint32_t> ran_at_;               // By block: `yields_` when it was last seen to run.
  std::uint64_t step_ = 0;
  std::uint32_t flow_ = 0;
  std::uint32_t yields_ = 0;
  bool in_step_ = false;
  bool forced_ = false;
};

}  // namespace troupe::checker
