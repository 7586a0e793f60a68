// Offers that end by themselves. `offer_until` in troupe.ink gathers one more choice, the *expiry*, which other
// runtimes show. Here it is hidden, and taken when the condition among its temporaries holds. Being a choice, it is
// saved, patched and kept reachable as any other is.

#include <algorithm>

#include "vm/machine.hpp"

namespace troupe::vm {

/// The choices have all been gathered, or reviewed: offers them, takes a fallback, or sleeps until one stands.
Machine::Halt Machine::settle_offer() {
  const auto is_fallback = [&](const PendingChoice& choice) { return !choice.withdrawn && !is_expiry(choice); };
  const auto standing = std::ranges::find_if(choices_, is_fallback);
  if (standing == choices_.end()) return check_expiry_from(0);
  outcome_.woke = true;
  awaited_.clear();
  return std::ranges::any_of(choices_, &PendingChoice::shown) ? check_expiry_from(0) : take(*standing, false);
}

/// For an offer that an earlier step made, when the flow is woken or a pick arrives.
Machine::Halt Machine::check_standing_offer() {
  outcome_.woke = outcome_.before_pick = request_.kind == Request::Kind::Choose;
  choices_ = flow_->choices;
  return check_expiry_from(0);
}

Machine::Halt Machine::check_expiry_from(std::uint32_t index) {
  while (index < choices_.size() && !is_expiry(choices_[index])) ++index;
  if (index == choices_.size()) return offer_stands();
  outcome_.expiry = index;
  stack_.thaw(choices_[index].stack);
  next_ = program_->choices[choices_[index].site].start;
  const Value* condition = stack_.find(program_->temporaries.find(story::expiry_condition), none);
  begin_condition(Purpose::Expiry);
  call_value(condition != nullptr ? Value(*condition) : Value(), Frame::Kind::Condition, none);
  return {};
}

Machine::Halt Machine::expiry_checked(bool holds) {
  const std::uint32_t index = outcome_.expiry;
  if (!holds) return check_expiry_from(index + 1);
  outcome_.expiry = none;
  outcome_.refused |= std::exchange(outcome_.before_pick, false);
  outcome_.woke = true;
  awaited_.clear();
  return take(choices_[index], false);
}

Machine::Halt Machine::offer_stands() {
  next_ = none;
  if (!std::exchange(outcome_.before_pick, false)) {
    const bool offers = outcome_.woke && std::ranges::any_of(choices_, &PendingChoice::shown);
    return finish(offers ? Status::Choosing : Status::Sleeping);
  }
  outcome_.expiry = none;
  outcome_.picked_in_time = true;
  choices_.clear();
  awaited_.clear();
  const Halt halt = choose(request_.target);
  outcome_.started = halt != Stop::NeedsWorld;
  return halt;
}

}  // namespace troupe::vm
