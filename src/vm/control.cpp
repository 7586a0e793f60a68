#include <algorithm>

#include <fmt/core.h>

#include "vm/machine.hpp"
#include "vm/operators.hpp"

namespace troupe::vm {

void Machine::throw_too_deep() const {
  throw Fault{
      fmt::format(
          "calls, tunnels and threads nest more than {} deep; look for endless recursion, or raise Limits::call_depth",
          rules_->limits.call_depth),
      true};
}

void Machine::go_indirect(const story::Instruction& instruction) {
  const Value target = operands_.pop();
  const auto kind = static_cast<story::Divert::Kind>(instruction.a);
  if (!target.is(Type::Target)) {
    throw Fault{fmt::format("the variable '{}' holds {}, and a divert needs a target such as '-> knot'",
                            program_->literals[instruction.b].text, type_name(target))};
  }
  if (kind == story::Divert::Kind::Function) call(Frame::Kind::Function, next_ + 1);
  if (kind == story::Divert::Kind::Tunnel) call(Frame::Kind::Tunnel, next_ + 1);
  next_ = program_->containers[target.container()].entry;
}

/// `~ return` and `->->`, apart from the plain return from a function.
Machine::Halt Machine::leave_frame(Frame::Kind kind, const Value& onward) {
  const Frame::Kind current = stack_.top().kind;
  if (current == Frame::Kind::HostCall || (rehearsing() && check_.notes->only_one)) return end_flow();
  if (current == Frame::Kind::Condition)
    return condition_returned(operands_.size() > check_.operands && is_truthy(operands_.pop()));
  const bool ends_interruption =
      current == Frame::Kind::Root && kind == Frame::Kind::Tunnel && beneath_ != nullptr && !checking_condition();
  if (current != kind && !ends_interruption) {
    throw Fault{kind == Frame::Kind::Function      ? "'~ return' is outside any function; call the knot as 'name()'"
                : current == Frame::Kind::Function ? "'->->' is inside a function; leave it with '~ return'"
                                                   : "'->->' is outside any tunnel; enter the knot as '-> name ->'"};
  }
  if (!onward.is(Type::Void) && !onward.is(Type::Target)) {
    throw Fault{fmt::format("'->->' is followed by {}, and it needs a divert target", type_name(onward))};
  }
  if (ends_interruption) return end_interruption(onward);
  next_ = stack_.pop();
  if (onward.is(Type::Target)) next_ = program_->containers[onward.container()].entry;
  return {};
}

void Machine::fork(Address resume_at) {
  if (stack_.depth() + threads_.size() > rules_->limits.call_depth) throw_too_deep();
  threads_.push({resume_at, stack_.freeze()});
  charge(cost::allocation + values_in(threads_.waiting().back().stack) * cost::operation);
}

bool Machine::resume_thread() {
  if (threads_.empty()) return false;
  if (check_.reviewing) review_thread_ends(code_[next_].op == story::Op::FallOff);
  const Thread thread = threads_.pop();
  if (!check_.reviewing) guards_.note_depth(threads_.size());
  next_ = thread.resume_at;
  stack_.thaw(thread.stack);
  return true;
}

Machine::Halt Machine::end_thread() {
  if (checking_condition() && !rehearsing()) return end_flow();
  if (resume_thread()) return {};
  output_.tally.done_at_line = output_.tally.lines + (draft_.line_pending() ? 1 : 0);
  return out_of_content();
}

Machine::Halt Machine::end_flow() {
  if (check_.reviewing) return end_review_run(false);
  if (rehearsing()) return finish(Status::Ended);
  if (checking_condition()) throw Fault{"a wake condition must be a function that returns a value"};
  if (request_.kind == Request::Kind::Call && !operands_.empty()) outcome_.result = operands_.pop();
  choices_.clear();
  return finish(Status::Ended);
}

Machine::Halt Machine::fall_off() {
  const Frame::Kind kind = stack_.top().kind;
  if (kind == Frame::Kind::Condition) return condition_returned(false);
  if (kind == Frame::Kind::Function) {
    next_ = leave_function();
    operands_.push({});
    return {};
  }
  return resume_thread() ? Halt{} : out_of_content();
}

Machine::Halt Machine::out_of_content() {
  if (request_.kind == Request::Kind::Call || checking_condition()) return end_flow();
  if (program_->expiry_site == none && std::ranges::any_of(choices_, &PendingChoice::shown))
    return finish(Status::Choosing);
  if (!choices_.empty()) return settle_offer();
  if (output_.tally.done_at_line != none && output_.tally.lines <= output_.tally.done_at_line)
    return beneath_ != nullptr ? end_interruption() : finish(Status::Ended);
  switch (stack_.top().kind) {
  case Frame::Kind::Tunnel: throw Fault{"the tunnel ran out of content; end it with '->->'"};
  case Frame::Kind::Function: throw Fault{"the function ran out of content; end it with '~ return'"};
  default: throw Fault{"the story ran out of content; add '-> DONE', '-> END', a divert or a fallback choice"};
  }
}

}  // namespace troupe::vm
