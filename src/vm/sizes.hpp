#pragma once

#include <cstdint>

#include <boost/unordered/unordered_flat_set.hpp>

#include "vm/collections.hpp"
#include "vm/lists.hpp"
#include "vm/value.hpp"

namespace troupe::vm {

/// The bytes of the strings and list items in a value, with a shared part counted each time that it occurs.
inline std::uint64_t text_size(const Value& value) {
  constexpr std::uint64_t item_bytes = 48;
  if (value.is_string()) return value.text().size();
  if (value.is_list()) return Lists::count(value) * item_bytes;
  if (!value.is_collection()) return 0;
  return text_size(value.object<Collection>().head) + value.object<Collection>().entries.text_size();
}

/// About the bytes that a value takes as the host's, or in a save, where nothing is shared.
inline std::uint64_t unshared_size(const Entries& entries) {
  constexpr std::uint64_t member_bytes = 128;
  return entries.text_size() + entries.weight() * member_bytes;
}
inline std::uint64_t unshared_size(const Value& value) {
  if (!value.is_collection()) return text_size(value);
  return text_size(value.object<Collection>().head) + unshared_size(value.object<Collection>().entries);
}

/// Adds up the memory that some values really take, with each shared part counted once.
class Census {
public:
  void add(const Value& value);

  [[nodiscard]] std::int64_t bytes() const { return bytes_; }
  /// How many values it has looked at.
  [[nodiscard]] std::uint64_t values() const { return values_; }

private:
  void add(const Entries& entries);

  boost::unordered_flat_set<const void*> shared_;
  std::int64_t bytes_ = 0;
  std::uint64_t values_ = 0;
};

}  // namespace troupe::vm
