#pragma once

// Filling a turn's lines and choices, in the memory of earlier turns.

#include <cstddef>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include <troupe/turn.hpp>

#include "core/per_thread.hpp"
#include "story/builtins.hpp"

namespace troupe::detail {

/// What a thread's earlier turns have left for its next. A host may keep any turn for long, so only the memory of an
/// ordinary one is passed on.
struct SpareParts {
  static constexpr std::size_t most_parts = 32;
  static constexpr std::size_t most_text_bytes = 2048;

  static bool is_large(const std::string& text) { return text.capacity() > most_text_bytes; }

  std::tuple<std::vector<Line>, std::vector<Choice>> vectors;
  std::vector<std::string> texts;  ///< Of the parts that a turn had too many of, for one that has too few.
};

/// Writes lines, or choices, over those that a turn has.
template <class Part>
class PartWriter {
public:
  /// It calls `count` only if there is no memory to use again.
  [[TROUPE_ALWAYS_INLINE]] PartWriter(std::vector<Part>& parts, const auto& count) : parts_(parts) {
    if (parts.capacity() == 0 && spare_ != nullptr) parts.swap(std::get<std::vector<Part>>(spare_->vectors));
    if (parts.capacity() == 0) parts.reserve(count());
    next_ = parts.begin();
  }

  /// The next part, with this text and whatever tags it had before.
  [[TROUPE_ALWAYS_INLINE]] Part& add(std::string_view text) {
    if (next_ == parts_.end()) {
      if (spare_ == nullptr || spare_->texts.empty()) return *append<std::string_view>(text)++;
      append<std::string&&>(std::move(spare_->texts.back()));
      spare_->texts.pop_back();
    }
    next_->text.clear();  // To append is quicker than to assign, which allows for an overlap.
    next_->text.append(text);
    return *next_++;
  }

  /// Drops the parts that it has not written over.
  [[TROUPE_ALWAYS_INLINE]] void finish() {
    for (auto left = parts_.end() - next_; left > 0; --left, parts_.pop_back()) {
      std::string& text = parts_.back().text;
      if (spare_ != nullptr && spare_->texts.size() < 2 * SpareParts::most_parts && !SpareParts::is_large(text))
        spare_->texts.push_back(std::move(text));
    }
  }

private:
  using Iterator = typename std::vector<Part>::iterator;

  /// Has `emplace_back` build the aggregate in place, which saves moving its string.
  template <class Text>
  struct Made {
    Text text;
    operator Part() && { return Part{std::string(std::forward<Text>(text))}; }
  };

  template <class Text>
  [[TROUPE_ALWAYS_INLINE]] Iterator& append(Text text) {
    parts_.emplace_back(Made<Text>{std::forward<Text>(text)});
    return next_ = parts_.end() - 1;
  }

  std::vector<Part>& parts_;
  SpareParts* spare_ = PerThread<SpareParts>::get();
  Iterator next_;
};

}  // namespace troupe::detail
