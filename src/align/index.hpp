#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <boost/unordered/unordered_flat_map.hpp>

#include "align/neighbours.hpp"

namespace troupe::align {

/// Looks up the elements of a whole outline, so that aligning part of another with it costs what that part holds.
/// The outline must outlive it. Any thread may read it.
class Index {
public:
  using Entry = std::pair<std::uint64_t, ElementId>;

  explicit Index(const Outline& outline);

  // Each of these gives null if there is none.
  [[nodiscard]] const Element* named(const std::string& path) const;
  [[nodiscard]] const Element* with_line_id(std::uint32_t line_id) const;
  /// The one element that has this label, in whatever scope.
  [[nodiscard]] const Element* with_unique_label(std::string_view label) const;

  /// The elements of another's kind that have its words; all, or those in one scope.
  [[nodiscard]] std::span<const Entry> twins_of(const Element& other, const Element* scope = nullptr) const;

  const Outline& outline;

private:
  std::vector<Entry> by_words_;
  boost::unordered_flat_map<std::uint64_t, std::pair<std::uint32_t, std::uint32_t>> runs_;  // In `by_words_`.
  boost::unordered_flat_map<std::string, ElementId> by_path_;
  boost::unordered_flat_map<std::string_view, ElementId> by_label_;
  boost::unordered_flat_map<std::uint32_t, ElementId> by_line_id_;
};

}  // namespace troupe::align
