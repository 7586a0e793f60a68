#include "vm/call_stack.hpp"

#include <algorithm>

namespace troupe::vm {

Value* CallStack::find_in(std::uint32_t frame, std::uint32_t name) {
  if (frame >= depth()) return nullptr;
  const auto last =
      frame + 1 == depth() ? temporaries_.end() : temporaries_.begin() + frames_[frame + 1].first_temporary;
  const auto found =
      std::ranges::find(temporaries_.begin() + frames_[frame].first_temporary, last, name, &Temporary::name);
  return found == last ? nullptr : &found->value;
}

SharedStack CallStack::freeze_deep() {
  const auto same_frame = [](const Frame& left, const Frame& right) {
    return left.kind == right.kind && left.return_to == right.return_to &&
           left.first_temporary == right.first_temporary && left.text_start == right.text_start &&
           left.text_return == right.text_return;
  };
  const auto same_temporary = [](const Temporary& left, const Temporary& right) {
    return left.name == right.name && left.value.identical(right.value);
  };
  if (!latest_ || !std::ranges::equal(temporaries_, latest_->temporaries, same_temporary) ||
      !std::ranges::equal(frames_, latest_->frames, same_frame)) {
    auto frozen = std::make_shared<FrozenStack>();
    frozen->frames.assign(frames_.begin(), frames_.end());
    frozen->temporaries.assign(temporaries_.begin(), temporaries_.end());
    latest_ = std::move(frozen);
  }
  return latest_;
}

void CallStack::thaw(const SharedStack& stack) {
  temporaries_.clear();
  frames_.clear();
  if (stack) {
    for (const Frame& frame : stack->frames) frames_.push_back(frame);
    for (const Temporary& temporary : stack->temporaries) temporaries_.push_back(temporary);
  } else {
    frames_.emplace_back();
  }
  base_ = top().first_temporary;
  latest_ = stack;
}

}  // namespace troupe::vm
