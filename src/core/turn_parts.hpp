#pragma once

// Filling a turn's lines and choices, in the memory that it has from an earlier turn if it has any.

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <troupe/turn.hpp>

#include "story/builtins.hpp"

namespace troupe::detail {

/// The strings of lines and choices that a turn had too many of, for one that has too few.
using SpareText = std::vector<std::string>;

/// Writes a known number of lines, or of choices, over those that a turn has. `spare` may be null.
template <class Part>
class PartWriter {
public:
  [[TROUPE_ALWAYS_INLINE]] PartWriter(std::vector<Part>& parts, std::size_t count, SpareText* spare)
      : parts_(parts), spare_(spare) {
    for (; parts.size() > count; parts.pop_back()) {
      if (spare != nullptr && spare->size() < most_spare) spare->push_back(std::move(parts.back().text));
    }
    if (count > parts.capacity()) parts.reserve(count);
    next_ = parts.data();
  }

  /// The next part, with this text and whatever tags it had before.
  [[TROUPE_ALWAYS_INLINE]] Part& add(std::string_view text) {
    if (next_ == parts_.data() + parts_.size()) {
      if (spare_ == nullptr || spare_->empty()) {
        parts_.emplace_back(Made<std::string_view>{text});
        return *next_++;
      }
      parts_.emplace_back(Made<std::string&&>{std::move(spare_->back())});
      spare_->pop_back();
    }
    next_->text.clear();  // To append is quicker than to assign, which allows for an overlap.
    next_->text.append(text);
    return *next_++;
  }

private:
  static constexpr std::size_t most_spare = 64;

  /// Has `emplace_back` build the aggregate in place, which saves moving its string.
  template <class Text>
  struct Made {
    Text text;
    operator Part() && { return Part{std::string(std::forward<Text>(text))}; }
  };

  std::vector<Part>& parts_;
  SpareText* spare_;
  Part* next_ = nullptr;
};

}  // namespace troupe::detail
