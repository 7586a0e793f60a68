#pragma once

// When a condition that reads a countdown can next give another answer. A float that a binding gives to a condition may
// carry a rate: how much it changes in a second. Arithmetic passes the rate on, and a comparison tells when its two
// sides will meet. So the flow is woken then, and need not be polled.

#include <chrono>
#include <optional>

#include "story/words.hpp"
#include "vm/value.hpp"

namespace troupe::vm {

class Forecast {
public:
  using Time = std::chrono::nanoseconds;

  /// A binding's result, which was true at `now`, with its rate.
  Value read(const Value& result, double per_second, Time now);

  // These give an operator's result, with the rate that follows from its operands'.
  Value follow(story::Operator op, const Value& left, const Value& right, Value result);
  Value follow(story::Operator op, const Value& operand, Value result);
  /// A value is used in a way that cannot be followed, as when it is printed or passed to a binding.
  void lose_track_of(const Value& value);

  /// The first time at which anything that was worked out may change.
  [[nodiscard]] std::optional<Time> change() const { return change_; }
  void clear() {
    if (read_at_) *this = {};
  }

private:
  void change_in(double seconds);
  void meet(double gap, double rate);
  void reach_multiple(const Value& number, double of);

  std::optional<Time> read_at_;  // The first reading's.
  std::optional<Time> change_;
  double grain_ = 0;  // The seconds that the coarsest reading takes to change at all.
};

}  // namespace troupe::vm
