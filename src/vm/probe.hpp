#pragma once

#include <span>
#include <string_view>

#include "story/bytecode.hpp"
#include "vm/call_stack.hpp"

namespace troupe::vm {

/// Watches steps as a debugger does, by breakpoints in a copy of the code. So a step pays only where it is watched.
class Probe {
public:
  /// Where a step is.
  struct Moment {
    Address at = none;          ///< The instruction that is about to run, or that failed.
    std::span<Value> operands;  ///< A probe may change them.
    std::span<const Frame> frames;
    bool rehearsed = false;  ///< It only tries the way, and nothing that it says or sets will last.
  };

  /// The program's code, with `Op::Break` for each instruction to stop at. Those may change while a step runs.
  [[nodiscard]] virtual const story::Instruction* code() const = 0;

  virtual void on_break(const Moment& moment) = 0;
  virtual void on_fault(const Moment& moment, std::string_view message) = 0;
  /// The step has run for another slice. It ends if this throws a `Fault`.
  virtual void on_yield() = 0;

protected:
  ~Probe() = default;
};

}  // namespace troupe::vm
