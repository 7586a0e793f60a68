#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>

#include <boost/unordered/unordered_flat_map.hpp>

#include "story/layout.hpp"

namespace troupe::story {

/// Distinct names, numbered in the order that they were first seen.
class Names {
public:
  Names() = default;
  Names(const Names&) = delete;
  Names& operator=(const Names&) = delete;

  std::uint32_t add(std::string_view name) {
    const std::uint32_t known = find(name);
    if (known != none) return known;
    numbers_.emplace(names_.emplace_back(name), static_cast<std::uint32_t>(numbers_.size()));
    return size() - 1;
  }

  /// The name's number, or `none`.
  [[nodiscard]] std::uint32_t find(std::string_view name) const {
    const auto found = numbers_.find(name);
    return found == numbers_.end() ? none : found->second;
  }

  [[nodiscard]] const std::string& operator[](std::uint32_t number) const { return names_[number]; }
  [[nodiscard]] std::uint32_t size() const { return static_cast<std::uint32_t>(names_.size()); }
  [[nodiscard]] auto begin() const { return names_.begin(); }
  [[nodiscard]] auto end() const { return names_.end(); }

private:
  std::deque<std::string> names_;  // A deque, because the map's keys point into it.
  boost::unordered_flat_map<std::string_view, std::uint32_t> numbers_;
};

}  // namespace troupe::story
