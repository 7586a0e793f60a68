#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include <boost/container/small_vector.hpp>

#include "story/builtins.hpp"
#include "story/program.hpp"
#include "vm/value.hpp"

namespace troupe::vm {

using story::ItemId;
using story::ListId;
using Items = boost::container::small_vector<ItemId, 16>;
using Origins = boost::container::small_vector<ListId, 2>;

/// A list that one bit mask cannot hold: it spans windows, or the order of its items can be told, or
/// it is empty and has several origins.
struct ListObject final : Object {
  using Masks = boost::container::small_vector<std::uint64_t, 4>;

  [[nodiscard]] bool same_as(const ListObject& other) const {
    return first_window == other.first_window && masks == other.masks && order == other.order &&
           origins == other.origins;
  }

  [[nodiscard]] std::uint32_t last_window() const {
    return first_window + static_cast<std::uint32_t>(masks.size()) - 1;
  }

  Masks masks;  ///< The items, by window from `first_window`. The first and the last are not 0.
  std::uint32_t first_window = 0;
  std::uint32_t count = 0;
  /// The items in the order added, which decides `LIST_RANDOM` and ties for least and greatest. It is empty when that
  /// is the order declared, or cannot be told.
  Items order;
  Origins origins;  ///< Only when empty; else the items' own lists are the origins.
};

/// Ink's list operations, over one program's definitions.
class Lists {
public:
  explicit Lists(const story::Program& program);

  static Value empty() { return Value::small_list(none, 0); }
  static Value single(ItemId item) { return Value::small_list(item / 64, std::uint64_t{1} << (item % 64)); }
  /// The items must be distinct. `origins` matters only if there are none.
  [[nodiscard]] Value make(const Items& items, const Origins& origins = {}) const;

  static std::uint32_t count(const Value& list);
  static bool holds(const Value& list, ItemId item);
  static Items items(const Value& list);
  [[nodiscard]] Origins origins(const Value& list) const;
  /// By value, then by the name of their list.
  [[nodiscard]] Items sorted(const Value& list) const;
  void print(const Value& list, std::string& out) const;

  [[nodiscard]] Value united(const Value& left, const Value& right) const;
  [[nodiscard]] Value without(const Value& left, const Value& right) const;
  [[nodiscard]] Value intersected(const Value& left, const Value& right) const;
  static bool contains(const Value& left, const Value& right);
  static bool equal(const Value& left, const Value& right);
  /// `op` is one of the four orderings.
  [[nodiscard]] bool compare(story::Operator op, const Value& left, const Value& right) const;

  // These give `none` for an empty list.
  [[nodiscard]] ItemId least(const Value& list) const;
  [[nodiscard]] ItemId greatest(const Value& list) const;
  /// 0 for `none`.
  [[nodiscard]] std::int32_t value_of(ItemId item) const { return item == none ? 0 : table_.item(item).value; }

  [[nodiscard]] Value all(const Value& list) const;
  [[nodiscard]] Value inverted(const Value& list) const;
  /// Each item moves to the one of its own list whose value is `by` greater, if there is one.
  [[nodiscard]] Value shifted(const Value& list, std::int32_t by) const;
  [[nodiscard]] Value range(const Value& list, std::int32_t from, std::int32_t to) const;

  /// An empty list takes on the origins of the list that it is assigned over.
  [[nodiscard]] Value assigned_over(const Value& old_value, Value new_value) const {
    if (!new_value.is_list() || !old_value.is_list() || count(new_value) != 0) return new_value;
    const Origins kept = origins(old_value);
    return kept.empty() ? new_value : make({}, kept);
  }
  [[TROUPE_ALWAYS_INLINE]] void assign(Value& variable, Value value) const {
    variable = value.is_list() ? assigned_over(variable, std::move(value)) : std::move(value);
  }

private:
  static Value combined(const Value& left, const Value& right, std::uint32_t first, std::uint32_t last, auto combine);
  static Value toggled(const ListObject& list, ItemId item);
  [[nodiscard]] ListId sole_origin(const Value& list) const;
  [[nodiscard]] bool ascends(const Value& list) const;
  [[nodiscard]] bool order_matters(std::uint32_t first_window, std::uint32_t last_window) const;
  [[nodiscard]] Value filtered(const Value& list, const Origins& origins, const auto& keep) const;

  const story::ListTable& table_;
  bool drawn_from_;
  std::vector<Value> whole_lists_;  // By `ListId`.
};

}  // namespace troupe::vm
