#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "save/marks.hpp"

namespace troupe::save {

/// What a save's `places` says of a mark that has no name, for a story that does not know its id.
struct Reference {
  /// Nothing if the text is no reference. The result points into it.
  static std::optional<Reference> parse(std::string_view text);
  [[nodiscard]] std::string to_string() const;

  ElementId element = none;  ///< In the save's excerpt.
  Mark::Part part;
  bool unread = false;      ///< It is counted only in case an edit asks.
  std::string_view behind;  ///< See `EffectsAround`.
  std::string_view ahead;
  std::string_view parameters;  ///< Of its scope, in order, with a comma after each.
  std::string_view description;
};

/// Whether an entry of a save's `places` or `fingerprints` is just a dotted name.
inline bool is_name(std::string_view entry) { return entry.find('/') == std::string_view::npos; }

}  // namespace troupe::save
