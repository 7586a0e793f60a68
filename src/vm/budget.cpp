// Keeping a step within the limits on its work and its memory, and what is left of its turn if it passes one.

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "story/builtins.hpp"
#include "story/utf8.hpp"
#include "vm/machine.hpp"
#include "vm/sizes.hpp"

namespace troupe::vm {
namespace {

/// What a line takes in a `Turn`, beside its text.
constexpr std::size_t line_bytes = 64;

// How much a turn keeps of a step that ran away.
constexpr std::uint32_t kept_entries = 100;
constexpr std::size_t kept_entry_bytes = 1000;
constexpr std::size_t kept_effects = 1000;

}  // namespace

Stop Machine::refuel() {
  if (check_.reviewing && review_.run == Review::Run::Onward && ++review_.slices > most_rehearsed_slices) throw Fault{};
  budget_.fuel -= static_cast<std::int64_t>(std::exchange(stack_.searched, 0) / 2);
  check_limits();
  if (probe_ != nullptr) probe_->on_yield();
  budget_.granted = work_done();
  const std::uint64_t jumps_left = rules_->limits.step_jumps - budget_.granted / cost::jump;
  const std::uint64_t more = std::min(slice_jumps, jumps_left) * cost::jump;
  budget_.granted += more;
  budget_.fuel = static_cast<std::int64_t>(more + next_);
  return Stop::Yielded;
}

std::uint64_t Machine::work_done() const {
  return budget_.granted + static_cast<std::uint64_t>((next_ != none ? next_ : 0) - budget_.fuel);
}

[[TROUPE_NOINLINE]] void Machine::check_limits() {
  const Limits& limits = rules_->limits;
  check_output(output_.tally.lines * line_bytes);
  if (operands_.size() + stack_.temporary_count() + threads_.values() > limits.stack_values) {
    throw Fault{fmt::format("the flow holds more than {} temporaries and operands; look for a loop that leaves values "
                            "behind, or raise Limits::stack_values",
                            limits.stack_values),
                true};
  }
  check_memory(0);
  if (work_done() / cost::jump >= limits.step_jumps) {
    throw Fault{
        fmt::format(
            "the step did not finish in {} jumps' worth of work; look for an endless loop, or raise Limits::step_jumps",
            limits.step_jumps),
        true};
  }
}

void Machine::check_memory(std::uint64_t more) {
  // A buffer is there twice while it grows, and a stack fills its spare room too.
  const std::uint64_t stacks = operands_.size() * sizeof(Value) +
                               (stack_.temporary_count() + threads_.values()) * sizeof(Temporary) + view_.undo_bytes();
  const std::uint64_t buffers = 2 * output_bytes() + 3 * stacks + 2 * guards_.log().bytes() + more;
  const std::int64_t grown = budget_.grown + heap_balance;
  const auto fits = [&](std::int64_t values) {
    return static_cast<std::uint64_t>(std::max<std::int64_t>(values, 0)) + buffers <= rules_->limits.memory_bytes;
  };
  if (fits(grown + std::max<std::int64_t>(budget_.held_before, 0))) return;
  // What the flow made earlier may be the world's by now, or have been freed by another thread.
  if (fits(grown)) {
    const std::int64_t held = count_held_bytes();
    budget_.held_before = held - grown;
    if (fits(held)) return;
  }
  throw Fault{fmt::format("the flow takes more than {} bytes of memory; look for a loop that builds ever larger "
                          "values, or raise Limits::memory_bytes",
                          rules_->limits.memory_bytes),
              true};
}

std::int64_t Machine::count_held_bytes() {
  Census census;
  const auto add = [&](const Value& value) { census.add(value); };
  flow_->local.variables.for_each([&](std::uint32_t /*global*/, const Value& value) { add(value); });
  if (beneath_ != nullptr) beneath_->for_each_held(add);
  FlowState place{.choices = choices_, .position = std::make_unique<Position>()};
  capture(*place.position);
  place.guards = std::make_unique<GuardLog>(guards_.log());
  place.for_each_held(add);
  budget_.fuel -= static_cast<std::int64_t>(census.values() * cost::operation);
  return census.bytes();
}

void Machine::charge_for_copy(const Value& value) {
  const std::uint64_t bytes = unshared_size(value);
  if (value.is_collection()) check_memory(bytes);
  charge(cost::of_bytes(bytes) * (value.is_collection() ? 2 : 1));
}

std::uint64_t Machine::cost_of_checkpoint() {
  const std::size_t values = operands_.size() + stack_.depth() + stack_.temporary_count() + threads_.size() +
                             choices_.size() + guards_.log().guards.size() + guards_.log().inputs.size();
  return cost::allocation + values * cost::operation;
}

void Machine::cut_output_short() {
  Transcript kept;
  std::uint32_t entries = 0;
  std::uint32_t lines = 0;
  bool cut = output_.effects.size() > kept_effects;
  output_.transcript.for_each([&](Transcript::Kind kind, std::string_view text) {
    if (kind == Transcript::Kind::Error) return kept.add(kind, text);
    if (kind == Transcript::Kind::Note) return;
    const bool has_room = entries < kept_entries;
    cut |= !has_room || text.size() > kept_entry_bytes;
    if (!has_room) return;
    if (text.size() > kept_entry_bytes) text = text.substr(0, story::utf8_length(text.substr(0, kept_entry_bytes)));
    kept.add(kind, text);
    ++entries;
    lines += kind == Transcript::Kind::Line ? 1 : 0;
  });
  if (!cut) return;
  const auto cues =
      std::ranges::count_if(output_.effects, [](const Effect& effect) { return effect.external != none; });
  kept.add(Transcript::Kind::Warning,
           fmt::format("the step ran away, so this turn has only the start of its {} lines and {} cues",
                       output_.tally.lines, cues));
  output_.transcript = std::move(kept);
  output_.effects.resize(std::min(output_.effects.size(), kept_effects));
  for (Effect& effect : output_.effects) effect.position = std::min(effect.position, lines);
}

}  // namespace troupe::vm
