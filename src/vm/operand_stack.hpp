#pragma once

#include <span>
#include <utility>

#include "story/builtins.hpp"
#include "vm/stack.hpp"
#include "vm/value.hpp"

namespace troupe::vm {

/// The evaluation stack. Running out of it is a fault, since hand-made JSON can ask for anything.
class OperandStack : public Stack<Value> {
public:
  [[TROUPE_ALWAYS_INLINE]] Value& top() {
    if (empty()) [[unlikely]]
      underflow();
    return back();
  }

  [[TROUPE_ALWAYS_INLINE]] Value pop() {
    if (empty()) [[unlikely]]
      underflow();
    return Stack::pop();
  }

  std::span<Value> last(std::size_t count) {
    if (size() < count) [[unlikely]]
      underflow();
    return {end() - count, count};
  }

  /// Puts a call's result in the place of its arguments.
  void replace(std::size_t count, Value result) {
    truncate(size() - count);
    push(std::move(result));
  }

private:
  [[noreturn, TROUPE_COLD, TROUPE_NOINLINE]] static void underflow() {
    throw Fault{"a value is missing; check that each divert passes as many arguments as its knot takes"};
  }
};

}  // namespace troupe::vm
