#pragma once

#include <optional>

#include "story/words.hpp"
#include "vm/value.hpp"

namespace troupe::checker {

/// How far a condition is from being true, and from being false. One of the two is 0.
struct Distance {
  static Distance of(bool holds) { return holds ? Distance{0, 1} : Distance{1, 0}; }

  [[nodiscard]] bool holds() const { return to_true == 0; }
  [[nodiscard]] Distance negated() const { return {to_false, to_true}; }

  float to_true = 0;
  float to_false = 0;
};

/// Of a comparison of numbers, an equality of strings or lists, or a list's `has`. Nothing for any other.
std::optional<Distance> compare(story::Operator op, const vm::Value& left, const vm::Value& right);

/// Of a value that is taken as a condition. Nothing for one that is neither true nor false.
std::optional<Distance> truth_of(const vm::Value& value);

Distance both(Distance one, Distance other);
Distance either(Distance one, Distance other);

}  // namespace troupe::checker
