#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "vm/value.hpp"

namespace troupe::vm {

/// An immutable sequence of entries. An edit makes a new sequence in logarithmic time that shares the
/// rest, so collections have value semantics without being copied. Maps and records keep theirs sorted
/// by key; arrays and closures leave the keys void.
class Entries {
public:
  struct Entry {
    Value key;
    Value value;
  };

  Entries() = default;
  explicit Entries(std::span<Entry> in_order);

  [[nodiscard]] std::uint32_t size() const;
  /// Values in all, counting those inside nested collections.
  [[nodiscard]] std::uint64_t weight() const;
  /// Levels of collections inside it.
  [[nodiscard]] std::uint32_t depth() const;

  [[nodiscard]] const Entry& operator[](std::uint32_t index) const;
  /// Where a key is or belongs, and whether it is there.
  [[nodiscard]] std::pair<std::uint32_t, bool> locate(const Value& key) const;
  void for_each(const std::function<void(const Entry&)>& visit) const;
  void add_tokens(std::vector<Token>& tokens) const;

  [[nodiscard]] Entries inserted(std::uint32_t index, const Entry& entry) const;
  [[nodiscard]] Entries replaced(std::uint32_t index, const Entry& entry) const;
  [[nodiscard]] Entries erased(std::uint32_t index) const;

private:
  struct Node;

  Entries(const Entries& left, Entry entry, const Entries& right);
  static Entries balanced(const Entries& left, const Entry& entry, const Entries& right);

  std::shared_ptr<const Node> root_;
};

/// The object of an array, map, record or closure.
struct Collection final : Object {
  Collection(Value head, Entries entries) : head(std::move(head)), entries(std::move(entries)) {}

  bool equals(const Collection& other, const std::function<bool(const Value&, const Value&)>& equal) const;
  void add_tokens(std::vector<Token>& tokens) const { entries.add_tokens(tokens); }

  Value head;  ///< A record's type name, or a closure's function.
  Entries entries;
};

inline Value make_collection(Type type, Entries entries, Value head = {}) {
  return Value::adopt(type, new Collection(std::move(head), std::move(entries)));
}

}  // namespace troupe::vm
