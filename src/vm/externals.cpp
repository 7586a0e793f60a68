#include <algorithm>

#include <fmt/core.h>

#include "vm/collections.hpp"
#include "vm/machine.hpp"
#include "vm/sizes.hpp"
#include "vm/standard_externals.hpp"

namespace troupe::vm {

Machine::Halt Machine::call_external(const story::Instruction& instruction) {
  const story::External& external = program_->externals[instruction.a];
  const Link link = rules_->links[instruction.a];
  const std::span<const Value> values = operands_.last(external.arguments);
  if (rehearsing() && has_effects(link)) return pretend_call(Doubt::Skipped), Halt();
  if (has_effects(link)) guards_.settle();
  if (link == Link::Cue || link == Link::Async) guards_.log().note_own_effect(values);
  if (checking_condition() && link != Link::Fallback) {
    for (const Value& value : values) forecast_.lose_track_of(value);
  }
  switch (link) {
  case Link::Query:
    if (const Value* logged = logged_answer()) return take_answer(*logged), Halt();
    outcome_.called_query = true;
    outcome_.asked_for_pick |= check_.reviewing && reviewing_pick();
    [[fallthrough]];
  case Link::Pure: charge_for_call(values); return Stop::Calling;
  case Link::Fallback:
    if (instruction.b == none)
      throw Fault{fmt::format("the external '{}' is not bound, and has no ink fallback", external.name)};
    call(Frame::Kind::Function, next_ + 1);
    next_ = instruction.b;
    return {};
  case Link::Action:
    if (const Halt halt = prepare_side_effect(external.name)) return halt;
    // The pick's check and this action must be one step, which only the world can make them.
    if (outcome_.asked_for_pick && !view_.has_world()) return Stop::NeedsWorld;
    if (view_.has_buffered_writes()) return Stop::NeedsWorld;
    // An action cannot be taken back, so a step whose reads might yet prove stale must have the world first.
    if (!view_.has_world() && !view_.reads().empty() && (expects_world_ || may_write_world())) return Stop::NeedsWorld;
    charge_for_call(values);
    charge(cost::binding + cost_of_checkpoint());
    return Stop::Calling;
  case Link::Async:
  case Link::Sleep:
    if (request_.kind == Request::Kind::Call)
      throw Fault{fmt::format("'{}' waits, so a function that the host calls cannot use it", external.name)};
    if (const Halt halt = prepare_side_effect(external.name)) return halt;
    if (link == Link::Async) return finish(Status::Waiting);
    begin_condition(Purpose::Sleep);
    call_value(Value(values[0]), Frame::Kind::Condition, next_ + 1);
    return {};
  case Link::Cue:
    if (checking_condition()) throw Fault{fmt::format("a wake condition may not call the cue '{}'", external.name)};
    output_.tally.extra_bytes += effect_bytes;
    for (const Value& value : values) output_.tally.extra_bytes += argument_bytes + unshared_size(value);
    check_output(0);
    output_.effects.push_back({instruction.a,
                               output_.tally.lines + (draft_.line_pending() && draft_.has_line() ? 1 : 0),
                               {values.begin(), values.end()}});
    return_from_external({});
    return {};
  case Link::Call: call_value(operands_.pop(), Frame::Kind::Function, next_ + 1); return {};
  default:
    charge(cost_of_standard(link, values));
    return_from_external(apply_standard(link, values, rules_->limits));
    return {};
  }
}

void Machine::charge_for_call(std::span<const Value> arguments) {
  charge(cost::binding);
  for (const Value& argument : arguments) {
    if (!argument.is_number()) charge_for_copy(argument);
  }
}

/// What the host will see happen must come after every line before it, so a pending newline is final.
Machine::Halt Machine::prepare_side_effect(std::string_view name) {
  if (checking_condition()) throw Fault{fmt::format("a wake condition may not call '{}', which has effects", name)};
  if (draft_.in_string()) {
    throw Fault{
        fmt::format("'{0}' has effects, so it cannot run inside a string or a choice's text; call it first, as "
                    "'~ temp result = {0}(...)'",
                    name)};
  }
  if (draft_.line_pending() && !close_pending_line()) return Stop::Finished;
  return {};
}

bool Machine::may_write_world() {
  const auto from = [&](Address address) { return address != none && rules_->may_write_world[address]; };
  const auto in_frames = [&](const auto& frames) {
    return std::ranges::any_of(frames,
                               [&](const Frame& frame) { return from(frame.return_to) || from(frame.text_return); });
  };
  const auto in_stack = [&](const SharedStack& stack) { return stack && in_frames(stack->frames); };
  // Where an interruption goes back to is not in the code, and may wake or take a fallback.
  return beneath_ != nullptr || from(next_ + 1) || in_frames(stack_.frames()) ||
         std::ranges::any_of(threads_.waiting(),
                             [&](const Thread& thread) { return from(thread.resume_at) || in_stack(thread.stack); }) ||
         std::ranges::any_of(choices_, [&](const PendingChoice& choice) {
           return choice.fallback &&
                  (from(choice.detour) || from(program_->choices[choice.site].target) || in_stack(choice.stack));
         });
}

/// Calls a closure, or a function given as a divert target.
void Machine::call_value(const Value& callee, Frame::Kind kind, Address return_to) {
  if (!callee.is(Type::Closure) && !callee.is(Type::Target)) {
    throw Fault{
        fmt::format("only a closure or a function such as '-> name' can be called, and this is {}", type_name(callee))};
  }
  const Collection* closure = callee.is(Type::Closure) ? &callee.object<Collection>() : nullptr;
  const story::ContainerId function = (closure != nullptr ? closure->head : callee).container();
  const std::uint32_t given = closure != nullptr ? closure->entries.size() : 0;
  if (given != program_->parameter_count(function)) {
    throw Fault{fmt::format("'{}' takes {} arguments, and {} are bound; give each with troupe_bind",
                            program_->layout.path(function), program_->parameter_count(function), given)};
  }
  charge(given * cost::operation);
  for (std::uint32_t index = 0; index < given; ++index) operands_.push(closure->entries[index].value);
  call(kind, return_to);
  next_ = program_->containers[function].entry;
}

/// From here nothing can be written, reads are noted, and text goes nowhere.
void Machine::begin_condition(Purpose purpose) {
  check_.purpose = purpose;
  check_.depth = stack_.depth();
  check_.operands = operands_.size();
  check_.levels = draft_.outer.size();
  condition_reads_.clear();
  view_.begin_condition(condition_reads_);
  draft_.begin_string(stack_.depth());
}

void Machine::end_condition() {
  check_.purpose = Purpose::Nothing;
  view_.end_condition();
  while (draft_.outer.size() > check_.levels) draft_.end_capture();
  operands_.truncate(check_.operands);
  // A condition that was given too few arguments has taken some of these.
  while (operands_.size() < check_.operands) operands_.push({});
  awaited_.insert(condition_reads_.begin(), condition_reads_.end());
}

Machine::Halt Machine::condition_returned(bool holds) {
  charge(cost::allocation + cost::of_bytes(draft_.captured().size()));
  const Purpose purpose = check_.purpose;
  end_condition();
  next_ = stack_.pop() - 1;
  if (purpose == Purpose::Watch) return watch_checked(holds);
  if (purpose == Purpose::Expiry) return expiry_checked(holds);
  if (!holds) return finish(Status::Sleeping);
  outcome_.woke = true;
  awaited_.clear();
  return_from_external(Value::boolean(true));
  return {};
}

Machine::Halt Machine::watch_checked(bool holds) {
  next_ = none;
  outcome_.watch_held = holds;
  const Watch& watch = *flow_->watch;
  const bool at_rest = flow_->status == Status::Ready ||
                       (watch.knot != none && (flow_->status == Status::Ended || flow_->status == Status::Faulted));
  if (!holds || !watch.primed || !at_rest || flow_->interrupted) return finish(Status::Sleeping);
  outcome_.woke = true;
  awaited_.clear();
  const Halt halt = wake();
  outcome_.started = halt != Stop::NeedsWorld;
  return halt;
}

Machine::Halt Machine::wake() { return flow_->watch->knot == none ? advance() : enter(flow_->watch->knot, {}); }

}  // namespace troupe::vm
