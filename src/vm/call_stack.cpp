#include "vm/call_stack.hpp"

#include <algorithm>

#include "story/builtins.hpp"

namespace troupe::vm {

Value* CallStack::find_in(std::uint32_t frame, std::uint32_t name) {
  if (frame >= depth()) return nullptr;
  auto* const last =
      frame + 1 == depth() ? temporaries_.end() : temporaries_.begin() + frames_[frame + 1].first_temporary;
  auto* const found =
      std::ranges::find(temporaries_.begin() + frames_[frame].first_temporary, last, name, &Temporary::name);
  searched += static_cast<std::size_t>(found - temporaries_.begin()) - frames_[frame].first_temporary;
  return found == last ? nullptr : &found->value;
}

Value* CallStack::move_to(std::size_t at, Temporary& temporary) {
  std::swap(temporaries_[at], temporary);
  return &temporaries_[at].value;
}

[[TROUPE_NOINLINE]] SharedStack CallStack::freeze_deep() {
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

[[TROUPE_NOINLINE]] void CallStack::thaw(const SharedStack& stack) {
  if (!stack) return clear();
  frames_.assign({stack->frames.data(), stack->frames.size()});
  temporaries_.assign({stack->temporaries.data(), stack->temporaries.size()});
  base_ = top().first_temporary;
  latest_ = stack;
}

}  // namespace troupe::vm
