#pragma once

#include <span>
#include <utility>
#include <vector>

#include "vm/value.hpp"

namespace troupe::vm {

/// The evaluation stack. Running out of it is a fault, since hand-made JSON can ask for anything.
class OperandStack {
public:
  [[nodiscard]] bool empty() const { return values_.empty(); }
  [[nodiscard]] std::size_t size() const { return values_.size(); }
  [[nodiscard]] std::vector<Value>& values() { return values_; }

  [[gnu::always_inline]] void push(Value value) { values_.push_back(std::move(value)); }

  [[gnu::always_inline]] Value& top() {
    if (empty()) [[unlikely]]
      underflow();
    return values_.back();
  }

  [[gnu::always_inline]] Value pop() {
    Value value = std::move(top());
    values_.pop_back();
    return value;
  }

  std::span<Value> last(std::size_t count) {
    if (size() < count) [[unlikely]]
      underflow();
    return std::span(values_).last(count);
  }

  /// Puts a call's result in the place of its arguments.
  void replace(std::size_t count, Value result) {
    for (; count > 0; --count) values_.pop_back();
    push(std::move(result));
  }

private:
  [[noreturn, gnu::cold, gnu::noinline]] static void underflow() {
    throw Fault{"a value is missing; check that each divert passes as many arguments as its knot takes"};
  }

  std::vector<Value> values_;
};

}  // namespace troupe::vm
