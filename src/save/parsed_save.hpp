#pragma once

#include <cstdint>
#include <string_view>

#include "save/field.hpp"

namespace troupe::save {

/// For a save that never left the process.
inline constexpr LoadLimits no_limits{.file_bytes = SIZE_MAX, .nesting = SIZE_MAX};

/// A save of either format, in a version that can be read. The text must outlive it.
class ParsedSave {
public:
  /// It may nest deeper than the limits say, by as much as values of `collection_depth` need.
  /// Throws `BadSave` or `Limit`.
  ParsedSave(std::string_view text, const LoadLimits& limits, std::uint32_t collection_depth);

  [[nodiscard]] const Field& top() const { return top_; }
  /// Whether C# ink or inkjs wrote it.
  [[nodiscard]] bool is_inks() const { return top_.find("inkSaveVersion").has_value(); }

private:
  void check_version() const;

  story::JsonDocument document_;
  Field top_;
};

}  // namespace troupe::save
