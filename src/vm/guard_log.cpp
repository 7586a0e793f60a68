#include "vm/guard_log.hpp"

#include <algorithm>
#include <utility>

#include "story/builtins.hpp"
#include "vm/flow_state.hpp"

namespace troupe::vm {

GuardLog GuardLog::unrecorded(const story::Program& program, std::span<const PendingChoice> choices) {
  GuardLog log;
  for (const PendingChoice& choice : choices) {
    if (choice.added) continue;
    log.guards.push_back(
        {.site = program.choices[choice.site].guard, .gathered = true, .unrecorded = true, .stack = choice.stack});
  }
  return log;
}

std::size_t GuardLog::bytes() const {
  std::size_t total = guards.size() * sizeof(Guard) + inputs.size() * sizeof(GuardInput);
  const FrozenStack* last = nullptr;
  for (const Guard& guard : guards) {
    if (std::exchange(last, guard.stack.get()) != guard.stack.get())
      total += values_in(guard.stack) * sizeof(Temporary);
  }
  return total;
}

void GuardLog::add_from(const GuardLog& other, std::size_t guard) {
  guards.emplace_back(other.guards[guard]).first_input = static_cast<std::uint32_t>(inputs.size());
  const std::span<const GuardInput> added = other.inputs_of(guard);
  inputs.insert(inputs.end(), added.begin(), added.end());
  if (other.guards[guard].first_input < other.decided) decided = static_cast<std::uint32_t>(inputs.size());
}

void GuardLog::cover(const story::Program& program, std::span<const PendingChoice> choices) {
  if (!empty()) choices = choices.first(std::exchange(choices_before, 0));
  std::vector<Guard> earlier = unrecorded(program, choices).guards;
  for (Guard& guard : earlier) guard.settled = std::exchange(guard.unrecorded, false);
  guards.insert(guards.begin(), earlier.begin(), earlier.end());
}

void GuardLog::keep_gathered() {
  GuardLog kept{.choices_before = choices_before,
                .least_depth = least_depth,
                .base_depth = base_depth,
                .rerouted = rerouted,
                .of_any_age = of_any_age};
  for (std::size_t index = 0; index < guards.size(); ++index) {
    if (guards[index].gathered) kept.add_from(*this, index);
  }
  *this = std::move(kept);
}

[[TROUPE_NOINLINE]] void GuardLog::fall_to(const story::Program& program, const PendingChoice& fallback) {
  const std::uint32_t site = program.choices[fallback.site].guard;
  const auto own =
      std::ranges::find_if(guards, [&](const Guard& guard) { return guard.gathered && guard.site == site; });
  GuardLog taken;
  if (own != guards.end()) taken.add_from(*this, static_cast<std::size_t>(own - guards.begin()));
  if (taken.empty()) taken.guards.push_back({.site = site, .settled = true, .stack = fallback.stack});
  for (Guard& guard : guards) guard.settled |= std::exchange(guard.gathered, false);
  add_from(taken, 0);
  guards.back().gathered = false;
  guards.back().fell = true;
  guards.back().depth = guards.back().least_depth = 0;
  choices_before = decided = base_depth = 0;
}

void GuardLog::truncate(std::size_t size) {
  if (size >= guards.size()) return;
  inputs.resize(guards[size].first_input);
  guards.resize(size);
  decided = std::min(decided, static_cast<std::uint32_t>(inputs.size()));
}

void GuardLog::note_own_changes(std::span<const Change> changes, std::size_t first_open, std::size_t first_new) {
  for (std::size_t index = 0; index < inputs.size(); ++index) {
    GuardInput& input = inputs[index];
    if (!input.live || input.kind != GuardInput::Kind::Cell) continue;
    const auto change = std::ranges::find(changes, input.cell, &Change::cell);
    if (change == changes.end()) continue;
    const bool is_new = index >= first_new;
    if (is_new ? index >= decided && differs(input.value, change->after) : index >= first_open) input.live = false;
    // If another got there first, the cell must go on showing that.
    if (is_new || !differs(input.left, change->before)) input.left = change->after;
  }
}

void GuardLog::note_own_effect(std::span<const Value> arguments) {
  for (GuardInput& input : inputs) {
    if (!input.live || input.kind != GuardInput::Kind::Answer) continue;
    const auto is_subject = [&](const Value& argument) { return argument.identical(input.left); };
    if (input.left.is(Type::Void) || std::ranges::any_of(arguments, is_subject)) input.live = false;
  }
}

void GuardLog::note_own_change(const Value& handle) {
  for (GuardInput& input : inputs)
    input.live &= input.kind != GuardInput::Kind::Answer || !input.left.identical(handle);
}

}  // namespace troupe::vm
