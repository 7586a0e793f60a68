#include "check/fingerprint.hpp"

#include <algorithm>
#include <bit>
#include <functional>

#include "story/hash.hpp"
#include "vm/lists.hpp"

namespace troupe::checker {
namespace {

using story::mix;

constexpr std::uint64_t pair_of(std::uint32_t high, std::uint32_t low) { return std::uint64_t{high} << 32 | low; }

/// Its type, as a story can tell it.
std::uint64_t type_of(const vm::Value& value) {
  return static_cast<std::uint64_t>(value.is_string() ? vm::Type::String
                                    : value.is_list() ? vm::Type::List
                                                      : value.type());
}

std::uint64_t hash_text(std::string_view text) { return std::hash<std::string_view>()(text); }

}  // namespace

Fingerprinter::Fingerprinter(const Sandbox& sandbox) : sandbox_(sandbox), model_(sandbox.model) {
  const vm::Rules& rules = sandbox.rules();
  for (vm::Cell cell = 0; cell < rules.scopes.size(); ++cell) {
    raw_turns_ |= model_.relevance.is_stamp(cell) && model_.relevance.need(cell).matters &&
                  rules.scopes[cell] == Scope::World && rules.counter_scope(story::TurnCounter) == Scope::Local;
  }
}

std::uint64_t Fingerprinter::whole() {
  tokens_.clear();
  rounded_.clear();
  std::uint64_t hash = mix(sandbox_.context().broken, of_types(sandbox_.world().state));
  for (flow_ = 0; flow_ < model_.flows(); ++flow_) hash = mix(hash, of_flow());
  return hash;
}

std::uint64_t Fingerprinter::projected(std::span<const Slot> slots) {
  tokens_.clear();
  rounded_.clear();
  std::uint64_t hash = 0;
  for (flow_ = 0; flow_ < model_.flows(); ++flow_) {
    const Standing standing = sandbox_.standing(flow_);
    hash = mix(hash, pair_of(standing.place, standing.kind));
    if (standing.is_over()) continue;
    const detail::DirectFlowOwner& flow = sandbox_.flow(flow_);
    hash = mix(hash, flow.recheck && *flow.recheck <= sandbox_.context().now ? 1 : 0);
    model_.liveness.clear(live_);
    for (const Slot slot : slots) {
      model_.liveness.add_slot(live_, slot);
      if (slot < model_.relevance.temporary_slot(0)) hash = mix(hash, of_cell(slot));
    }
    if (const auto& choices = flow.record.state.choices; !choices.empty()) hash = mix(hash, of_stack(choices[0].stack));
  }
  return hash;
}

void Fingerprinter::find_live(const vm::FlowState& state) {
  const Liveness& liveness = model_.liveness;
  const vm::FrozenStack* last = nullptr;
  const auto add_stack = [&](const vm::SharedStack& stack) {
    if (!stack || std::exchange(last, stack.get()) == stack.get()) return;
    for (const vm::Frame& frame : stack->frames) {
      liveness.add(live_, frame.return_to);
      liveness.add(live_, frame.text_return);
    }
  };
  liveness.clear(live_);
  for (const Model::Assertion& assertion : model_.assertions) liveness.add(live_, assertion.entry);
  if (state.status == Status::Ready) return liveness.add(live_, model_.starts[flow_]);
  for (const vm::PendingChoice& choice : state.choices) {
    const story::ChoiceSite& site = model_.program.choices[choice.site];
    liveness.add(live_, choice.detour != none ? choice.detour : site.target);
    if (choice.site == model_.program.expiry_site) liveness.add(live_, model_.program.guards[site.guard].end);
    add_stack(choice.stack);
  }
  if (const vm::Position* position = state.position.get()) {
    liveness.add(live_, position->next);
    add_stack(position->stack);
    for (const vm::Thread& thread : position->threads) {
      liveness.add(live_, thread.resume_at);
      add_stack(thread.stack);
    }
  }
  for (std::size_t index = 0; state.guards && index < state.guards->guards.size(); ++index) {
    const vm::Guard& guard = state.guards->guards[index];
    const story::GuardSite& site = model_.program.guards[guard.site];
    const story::Instruction& end = model_.program.code[site.end];
    liveness.add(live_, site.begin);
    if (end.op == Op::Choice) liveness.add(live_, model_.program.choices[end.a].start);
    add_stack(guard.stack);
  }
  state.for_each_held([&](const vm::Value& value) {
    if (!value.is(vm::Type::Ref)) return;
    liveness.add_slot(live_,
                      value.ref_frame() == none ? value.ref_name() : model_.relevance.temporary_slot(value.ref_name()));
  });
}

std::uint64_t Fingerprinter::of_flow() {
  const detail::DirectFlowOwner& flow = sandbox_.flow(flow_);
  const vm::FlowState& state = flow.record.state;
  auto hash = static_cast<std::uint64_t>(state.status);
  if (state.status == Status::Ended || state.status == Status::Faulted) return hash;
  find_live(state);

  std::uint64_t cells = of_types(state.local);
  model_.liveness.for_each(live_, [&, first_temporary = model_.relevance.temporary_slot(0)](Slot slot) {
    if (const std::uint64_t held = slot < first_temporary ? of_cell(slot) : 0; held != 0) cells += mix(slot, held);
  });
  hash = mix(hash, cells);
  if (raw_turns_) hash = mix(hash, static_cast<std::uint32_t>(state.local.counter(story::TurnCounter)));
  if (flow.recheck)
    hash = mix(hash, static_cast<std::uint64_t>(std::max(*flow.recheck - sandbox_.context().now, Time{}).count()));

  const vm::FrozenStack* last = nullptr;
  std::uint64_t of_last = 0;
  for (const vm::PendingChoice& choice : state.choices) {
    if (std::exchange(last, choice.stack.get()) != choice.stack.get()) of_last = of_stack(choice.stack);
    hash = mix(hash + of_last,
               pair_of(choice.site * 4 + (choice.withdrawn ? 2 : 0) + (choice.added ? 1 : 0), choice.detour));
  }
  if (const vm::Position* position = state.position.get()) {
    hash = mix(mix(hash, position->next), of_stack(position->stack));
    for (const vm::Thread& thread : position->threads) hash = mix(mix(hash, thread.resume_at), of_stack(thread.stack));
    for (const vm::Value& operand : position->operands) hash = mix(hash, of_value(operand));
  }
  return state.guards ? mix(hash, of_guards(state)) : hash;
}

/// Of the commits' numbers, only what a review would make of them counts.
std::uint64_t Fingerprinter::of_guards(const vm::FlowState& state) {
  const vm::GuardLog& log = *state.guards;
  std::uint64_t hash = mix(pair_of(log.choices_before, log.decided), pair_of(log.base_depth, log.rerouted ? 1 : 0));
  for (const vm::Guard& guard : log.guards) {
    const unsigned flags = (guard.gathered ? 1 : 0) | (guard.settled ? 2 : 0) | (guard.fell ? 4 : 0);
    hash = mix(mix(hash, pair_of(guard.site * 8 + flags, guard.first_input)), pair_of(guard.depth, guard.least_depth));
    hash = mix(hash, of_stack(guard.stack));
  }
  for (const vm::GuardInput& input : log.inputs) {
    hash = mix(hash, pair_of(input.cell, input.live ? 1 : 0));
    if (input.kind != vm::GuardInput::Kind::Cell) {
      hash = mix(mix(hash, of_value(input.value)), of_value(input.left));
      continue;
    }
    // The turns since a visit are read as a stamp and the count of turns, and neither can be reduced alone.
    const bool raw =
        model_.relevance.is_stamp(input.cell) || input.cell == model_.relevance.counter_slot(story::TurnCounter);
    hash = mix(hash, raw ? of_value(input.value) : of_reduced(input.cell, input.value));
    if (!input.live) continue;
    const bool changed = vm::differs(input.left, sandbox_.cell(flow_, input.cell)) &&
                         sandbox_.world().stamp(input.cell) > state.offered_at;
    hash = mix(hash + (changed ? 1 : 0), raw ? of_value(input.left) : of_reduced(input.cell, input.left));
  }
  return hash;
}

/// A frame's temporaries are in no particular order.
std::uint64_t Fingerprinter::of_stack(const vm::SharedStack& stack) {
  if (!stack) return 0;
  std::uint64_t hash = 0;
  for (std::size_t depth = 0; depth < stack->frames.size(); ++depth) {
    const vm::Frame& frame = stack->frames[depth];
    if (depth > 0 || frame.text_return != none) hash += mix(depth, pair_of(frame.return_to, frame.text_return));
    const std::size_t end =
        depth + 1 < stack->frames.size() ? stack->frames[depth + 1].first_temporary : stack->temporaries.size();
    for (std::size_t index = frame.first_temporary; index < end; ++index) {
      const auto& [value, name] = stack->temporaries[index];
      const Slot slot = model_.relevance.temporary_slot(name);
      if (!model_.liveness.has(live_, slot)) continue;
      hash += mix(pair_of(slot, static_cast<std::uint32_t>(depth)),
                  value.is(vm::Type::Ref) ? of_value(value) : of_reduced(slot, value));
    }
  }
  return hash;
}

/// 0 for a count that is still at 0.
std::uint64_t Fingerprinter::of_cell(vm::Cell cell) {
  const vm::Rules& rules = sandbox_.rules();
  const vm::State& home = sandbox_.home(flow_, cell);
  if (cell < rules.globals) return of_reduced(cell, home.variable(cell, rules.script.defaults));
  if (sandbox_.context().forced && model_.relevance.is_luck(cell)) return 0;
  const std::int32_t count = home.counter(cell - rules.globals);
  if (cell == model_.relevance.random_slot())
    return pair_of(static_cast<std::uint32_t>(count),
                   static_cast<std::uint32_t>(home.counter(story::PreviousRandomCounter)));
  if (count == 0) return 0;
  const Relevance::Need& need = model_.relevance.need(cell);
  if (!model_.relevance.is_stamp(cell)) return static_cast<std::uint32_t>(need.reduce(count));
  if (raw_turns_) return static_cast<std::uint32_t>(count);
  const std::int32_t turn = sandbox_.cell(flow_, rules.counter_cell(story::TurnCounter)).as_int();
  return pair_of(1, static_cast<std::uint32_t>(need.reduce(turn + 1 - count)));
}

std::uint64_t Fingerprinter::of_reduced(Slot slot, const vm::Value& value) {
  const Relevance::Need& need = model_.relevance.need(slot);
  if (!need.matters) return type_of(value);
  if (!value.is(vm::Type::Int) || !need.rounds(value.as_int())) return of_value(value);
  rounded_.push_back(slot);
  return of_value(vm::Value::integer(need.reduce(value.as_int())));
}

std::uint64_t Fingerprinter::of_value(const vm::Value& value) {
  const auto type = static_cast<std::uint32_t>(type_of(value));
  if (value.is_number()) return pair_of(type, static_cast<std::uint32_t>(value.as_int()));
  if (value.is_string() || value.is(vm::Type::Tag)) return mix(type, hash_text(value.text()));
  std::uint64_t hash = type;
  if (value.is(vm::Type::List)) {
    const auto& list = value.object<vm::ListObject>();
    hash = mix(hash, list.first_window);
    for (const std::uint64_t mask : list.masks) hash = mix(hash, mask);
    for (const story::ItemId item : list.order) hash = mix(hash, item);
    for (const story::ListId origin : list.origins) hash = mix(hash, ~origin);
  } else if (value.is_collection()) {
    const auto& collection = value.object<vm::Collection>();
    hash = mix(hash, of_value(collection.head));
    collection.entries.for_each(
        [&](const auto& entry) { hash = mix(mix(hash, of_value(entry.key)), of_value(entry.value)); });
  } else if (value.is(vm::Type::Handle)) {
    // Ids are random, so a token is known by when it was first met.
    if (std::ranges::count(tokens_, value.token()) == 0) tokens_.push_back(value.token());
    const auto order = static_cast<std::uint32_t>(std::ranges::find(tokens_, value.token()) - tokens_.begin());
    hash = mix(pair_of(order, value.token().kind), hash_text(sandbox_.describe_resource(value.token())));
  } else if (!value.is(vm::Type::Void) && !value.is(vm::Type::Null)) {
    hash = mix(pair_of(type, value.window()), value.bits());
  }
  return hash;
}

/// Even a variable whose value does not matter can fault by its type.
std::uint64_t Fingerprinter::of_types(const vm::State& state) const {
  const std::vector<vm::Value>& defaults = sandbox_.rules().script.defaults;
  std::uint64_t hash = 0;
  state.variables.for_each([&](std::uint32_t global, const vm::Value& value) {
    if (global < defaults.size() && type_of(value) != type_of(defaults[global])) hash += mix(~global, type_of(value));
  });
  return hash;
}

}  // namespace troupe::checker
