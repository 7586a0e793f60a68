#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include <boost/container/small_vector.hpp>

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

  using Equal = std::function<bool(const Value&, const Value&)>;

  Entries() = default;
  explicit Entries(std::span<Entry> in_order);

  [[nodiscard]] std::uint32_t size() const;
  /// Values in all, counting those inside nested collections.
  [[nodiscard]] std::uint64_t weight() const;
  /// See the function of this name in sizes.hpp.
  [[nodiscard]] std::uint64_t text_size() const;
  /// Levels of collections inside it.
  [[nodiscard]] std::uint32_t depth() const;

  [[nodiscard]] const Entry& operator[](std::uint32_t index) const;
  /// Where a key is or belongs, and whether it is there.
  [[nodiscard]] std::pair<std::uint32_t, bool> locate(const Value& key) const;
  void for_each(const std::function<void(const Entry&)>& visit) const;
  [[nodiscard]] bool holds_tokens() const;
  void add_tokens(std::vector<Token>& tokens) const;
  /// Whether the keys are the same and the values `equal`. What the two share is not looked into.
  [[nodiscard]] bool equals(const Entries& other, const Equal& equal) const;

  [[nodiscard]] Entries inserted(std::uint32_t index, const Entry& entry) const;
  [[nodiscard]] Entries replaced(std::uint32_t index, const Entry& entry) const;
  [[nodiscard]] Entries erased(std::uint32_t index) const;

private:
  friend class Census;
  friend class TokenBalance;
  struct Node;

  Entries(const Entries& left, Entry entry, const Entries& right);
  static Entries balanced(const Entries& left, const Entry& entry, const Entries& right);

  std::shared_ptr<const Node> root_;
};

/// The object of an array, map, record or closure.
struct Collection final : Object {
  Collection(Value head, Entries entries) : head(std::move(head)), entries(std::move(entries)) {}

  bool equals(const Collection& other, const Entries::Equal& equal) const {
    return same(head, other.head) && entries.equals(other.entries, equal);
  }
  void add_tokens(std::vector<Token>& tokens) const { entries.add_tokens(tokens); }

  Value head;  ///< A record's type name, or a closure's function.
  Entries entries;
};

inline Value make_collection(Type type, Entries entries, Value head = {}) {
  return Value::adopt(type, new Collection(std::move(head), std::move(entries)), sizeof(Collection));
}

/// Whether a value is a handle, or has one inside it.
inline bool holds_tokens(const Value& value) {
  return value.is(Type::Handle) || (value.is_collection() && value.object<Collection>().entries.holds_tokens());
}

/// Counts the tokens in some values against those in others, at the cost of what differs between them.
class TokenBalance {
public:
  /// Counts each of the value's tokens `times` more, or fewer. The value must outlive this.
  void add(const Value& value, std::int64_t times);
  /// Calls `visit(token, times)` for each token whose count is not 0.
  void settle(const std::function<void(Token, std::int64_t)>& visit);

private:
  void add(const Entries& entries, std::int64_t times);

  // Heaviest first, so that a part that both sides share has cancelled out before its turn comes.
  std::map<std::pair<std::uint64_t, const Entries::Node*>, std::int64_t, std::greater<>> unopened_;
  boost::container::small_vector<std::pair<Token, std::int64_t>, 4> tokens_;
};

}  // namespace troupe::vm
