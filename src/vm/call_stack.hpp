#pragma once

#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include <boost/container/small_vector.hpp>

#include "story/bytecode.hpp"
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
  [[nodiscard]] std::uint32_t depth() const { return static_cast<std::uint32_t>(frames_.size()); }
  [[nodiscard]] std::size_t temporary_count() const { return temporaries_.size(); }
  [[nodiscard]] std::vector<Frame>& frames() { return frames_; }
  [[nodiscard]] const std::vector<Frame>& frames() const { return frames_; }
  [[nodiscard]] Frame& top() { return frames_.back(); }

  void push(Frame::Kind kind, Address return_to, std::uint32_t text_start = none) {
    base_ = static_cast<std::uint32_t>(temporaries_.size());
    frames_.push_back({kind, return_to, base_, text_start});
  }

  /// Returns where the caller goes on.
  Address pop() {
    const Address return_to = top().return_to;
    while (temporaries_.size() > base_) temporaries_.pop_back();
    frames_.pop_back();
    base_ = top().first_temporary;
    return return_to;
  }

  /// A temporary of the top frame, or null. One that is not at `hint` moves there, to be found at once next time.
  Value* find(std::uint32_t name, std::uint32_t hint) {
    Temporary* const first = temporaries_.data() + base_;
    const auto count = static_cast<std::uint32_t>(temporaries_.size() - base_);
    if (hint < count && first[hint].name == name) [[likely]]
      return &first[hint].value;
    for (std::uint32_t at = 0; at < count; ++at) {
      if (first[at].name != name) continue;
      if (hint < count) std::swap(first[std::exchange(at, hint)], first[hint]);
      return &first[at].value;
    }
    return nullptr;
  }

  /// A temporary of any frame, or null.
  Value* find_in(std::uint32_t frame, std::uint32_t name);

  void declare(std::uint32_t name, Value value) { temporaries_.push_back({std::move(value), name}); }

  SharedStack freeze() {
    if (frames_.size() == 1 && temporaries_.empty() && top().kind == Frame::Kind::Root && top().text_return == none)
      return nullptr;
    return freeze_deep();
  }

  void thaw(const SharedStack& stack);
  /// Back to one root frame.
  void clear() { thaw(nullptr); }

private:
  SharedStack freeze_deep();

  std::vector<Frame> frames_{1};
  std::vector<Temporary> temporaries_;
  std::uint32_t base_ = 0;  // The top frame's first temporary.
  SharedStack latest_;      // The last stack frozen or thawed, which the next freeze shares if it can.
};

}  // namespace troupe::vm
