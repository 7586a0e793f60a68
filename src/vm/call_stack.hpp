#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <span>
#include <utility>

#include <boost/container/small_vector.hpp>

#include "story/builtins.hpp"
#include "story/bytecode.hpp"
#include "vm/stack.hpp"
#include "vm/value.hpp"

namespace troupe::vm {

using story::Address;

struct Frame {
  enum class Kind : std::uint8_t {
    Root,
    Tunnel,
    Function,
    HostCall,   ///< A function that the host called. It is the root of its own stack.
    Condition,  ///< The function that a sleeping flow waits on.
  };

  Kind kind = Kind::Root;
  Address return_to = none;
  std::uint32_t first_temporary = 0;
  /// For a function that has printed nothing solid yet: where in the draft it began. Else `none`.
  std::uint32_t text_start = none;
  Address text_return = none;  ///< Where a choice's shared text goes back to.
};

/// Ink finds a temporary by name in its frame, and it outlives diverts, so a frame has no fixed layout.
struct Temporary {
  Value value;
  std::uint32_t name = none;  ///< In `Program::temporaries`.
};

/// A thread's call stack at one moment, shared by the choices and forks made then.
struct FrozenStack {
  /// A temporary of the top frame, or null.
  [[nodiscard]] const Value* find(std::uint32_t name) const {
    const auto found = std::ranges::find(temporaries.begin() + frames.back().first_temporary, temporaries.end(), name,
                                         &Temporary::name);
    return found == temporaries.end() ? nullptr : &found->value;
  }

  boost::container::small_vector<Frame, 2> frames;
  boost::container::small_vector<Temporary, 4> temporaries;
};

/// Null stands for the commonest stack: one root frame with no temporaries.
using SharedStack = std::shared_ptr<const FrozenStack>;

inline std::size_t values_in(const SharedStack& stack) {
  return stack ? stack->frames.size() + stack->temporaries.size() : 0;
}

/// The running thread's frames and temporaries.
class CallStack {
public:
  CallStack() { frames_.push({}); }

  [[nodiscard]] std::uint32_t depth() const { return static_cast<std::uint32_t>(frames_.size()); }
  [[nodiscard]] std::size_t temporary_count() const { return temporaries_.size(); }
  [[nodiscard]] std::span<Frame> frames() { return frames_; }
  [[nodiscard]] std::span<const Frame> frames() const { return frames_; }
  [[nodiscard, TROUPE_ALWAYS_INLINE]] Frame& top() { return frames_.back(); }

  [[TROUPE_ALWAYS_INLINE]] void push(Frame::Kind kind, Address return_to, std::uint32_t text_start = none) {
    base_ = static_cast<std::uint32_t>(temporaries_.size());
    frames_.push({kind, return_to, base_, text_start});
  }

  /// Returns where the caller goes on.
  [[TROUPE_ALWAYS_INLINE]] Address pop() {
    temporaries_.truncate(base_);
    const Address return_to = frames_.pop().return_to;
    base_ = top().first_temporary;
    return return_to;
  }

  /// A temporary of the top frame, or null. One that is not at `hint` moves there, to be found at once next time.
  [[TROUPE_ALWAYS_INLINE]] Value* find(std::uint32_t name, std::uint32_t hint) {
    const std::size_t at = std::size_t{base_} + hint;
    if (at < temporaries_.size() && temporaries_[at].name == name) [[likely]]
      return &temporaries_[at].value;
    searched += temporaries_.size() - base_;
    for (Temporary* temporary = temporaries_.begin() + base_; temporary != temporaries_.end(); ++temporary) {
      if (temporary->name == name) return at < temporaries_.size() ? move_to(at, *temporary) : &temporary->value;
    }
    return nullptr;
  }

  /// A temporary of any frame, or null.
  Value* find_in(std::uint32_t frame, std::uint32_t name);

  [[TROUPE_ALWAYS_INLINE]] void declare(std::uint32_t name, Value value) {
    temporaries_.push({std::move(value), name});
  }

  /// It is one root frame, with nothing in it.
  [[nodiscard]] bool is_bare() {
    return temporaries_.empty() && &top() == frames_.begin() && top().kind == Frame::Kind::Root &&
           top().text_return == none;
  }
  SharedStack freeze() { return is_bare() ? nullptr : freeze_deep(); }

  void thaw(const SharedStack& stack);

  /// Back to one root frame.
  void clear() {
    temporaries_.truncate(0);
    frames_.truncate(1);
    top() = {};
    base_ = 0;
    latest_.reset();
  }

  std::size_t searched = 0;  ///< Counts the temporaries that were looked through in order, which is work for a step.

private:
  Value* move_to(std::size_t at, Temporary& temporary);
  SharedStack freeze_deep();

  Stack<Frame> frames_;
  Stack<Temporary> temporaries_;
  std::uint32_t base_ = 0;  // The top frame's first temporary.
  SharedStack latest_;      // The last stack frozen or thawed, which the next freeze shares if it can.
};

}  // namespace troupe::vm
