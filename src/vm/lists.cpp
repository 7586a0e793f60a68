#include "vm/lists.hpp"

#include <algorithm>
#include <functional>
#include <memory>
#include <numeric>

namespace troupe::vm {
namespace {

constexpr std::uint64_t bit_of(ItemId item) { return std::uint64_t{1} << (item % 64); }

bool both_small(const Value& left, const Value& right) { return left.is(Type::SmallList) && right.is(Type::SmallList); }

/// The items of a list that fall in one window.
std::uint64_t mask_in(const Value& list, std::uint32_t window) {
  if (list.is(Type::SmallList)) return list.window() == window ? list.bits() : 0;
  const auto& large = list.object<ListObject>();
  const std::uint32_t index = window - large.first_window;
  return index < large.masks.size() ? large.masks[index] : 0;
}

// The windows that a list with items spans.
std::uint32_t first_window(const Value& list) {
  return list.is(Type::SmallList) ? list.window() : list.object<ListObject>().first_window;
}
std::uint32_t last_window(const Value& list) {
  return list.is(Type::SmallList) ? list.window() : list.object<ListObject>().last_window();
}

/// Whether a list has items, and its masks say all that there is to know of them.
bool is_plain(const Value& list) {
  return Lists::count(list) != 0 && (list.is(Type::SmallList) || list.object<ListObject>().order.empty());
}

Value adopt_list(std::unique_ptr<ListObject> list) {
  const std::size_t bytes =
      sizeof(ListObject) + list->masks.size() * sizeof(std::uint64_t) + list->order.size() * sizeof(ItemId);
  return Value::adopt(Type::List, list.release(), bytes);
}

}  // namespace

Lists::Lists(const story::Program& program) : table_(program.lists), drawn_from_(program.draws_from_lists) {
  for (ListId id = 0; id < table_.list_count(); ++id) {
    Items every(table_.list(id).size);
    std::iota(every.begin(), every.end(), table_.list(id).first);
    whole_lists_.push_back(make(every));
  }
}

bool Lists::order_matters(std::uint32_t first_window, std::uint32_t last_window) const {
  const ListId origin = table_.list_of_window(first_window);
  return drawn_from_ || origin != table_.list_of_window(last_window) || !table_.list(origin).ascending;
}

Value Lists::make(const Items& items, const Origins& origins) const {
  if (items.empty() && origins.size() <= 1) {
    return origins.empty() ? empty() : Value::small_list(table_.list(origins[0]).first / 64, 0);
  }
  if (items.empty()) {
    auto large = std::make_unique<ListObject>();
    large->origins = origins;
    return adopt_list(std::move(large));
  }
  const auto [lowest, highest] = std::ranges::minmax(items);
  const std::uint32_t window = lowest / 64;
  const bool plain = !order_matters(window, highest / 64) || std::ranges::is_sorted(items);
  if (plain && window == highest / 64) {
    std::uint64_t bits = 0;
    for (const ItemId item : items) bits |= bit_of(item);
    return Value::small_list(window, bits);
  }
  auto large = std::make_unique<ListObject>();
  if (!plain) large->order = items;
  large->count = static_cast<std::uint32_t>(items.size());
  large->first_window = window;
  large->masks.resize(highest / 64 - window + 1);
  for (const ItemId item : items) large->masks[item / 64 - window] |= bit_of(item);
  return adopt_list(std::move(large));
}

/// The list whose masks, from one window to another, are `combine` of two lists' masks.
Value Lists::combined(const Value& left, const Value& right, std::uint32_t first, std::uint32_t last, auto combine) {
  const auto mask = [&](std::uint32_t window) { return combine(mask_in(left, window), mask_in(right, window)); };
  while (first < last && mask(first) == 0) ++first;
  while (first < last && mask(last) == 0) --last;
  if (first == last) return mask(first) == 0 ? empty() : Value::small_list(first, mask(first));
  auto large = std::make_unique<ListObject>();
  large->first_window = first;
  large->masks.resize(last - first + 1, boost::container::default_init);
  for (std::uint32_t window = first; window <= last; ++window)
    large->count += std::popcount(large->masks[window - first] = mask(window));
  return adopt_list(std::move(large));
}

/// Adds or removes one item of a list that keeps its order, by copying the rest whole. Gives void if that could change
/// which windows it spans.
Value Lists::toggled(const ListObject& list, ItemId item) {
  const std::uint32_t index = item / 64 - list.first_window;
  if (list.order.empty() || index >= list.masks.size() || list.masks.size() == 1 || list.masks[index] == bit_of(item))
    return {};
  auto changed = std::make_unique<ListObject>();
  changed->first_window = list.first_window;
  changed->masks = list.masks;
  changed->masks[index] ^= bit_of(item);
  changed->order.reserve(list.count + 1);
  changed->order = list.order;
  if ((list.masks[index] & bit_of(item)) == 0) {
    changed->order.push_back(item);
  } else {
    changed->order.erase(std::ranges::find(changed->order, item));
  }
  changed->count = static_cast<std::uint32_t>(changed->order.size());
  if (std::ranges::is_sorted(changed->order)) changed->order.clear();
  return adopt_list(std::move(changed));
}

/// The one `LIST` that a list's items or origins are from, or `none`.
ListId Lists::sole_origin(const Value& list) const {
  if (list.is(Type::SmallList)) return list.window() == none ? none : table_.list_of_window(list.window());
  const auto& large = list.object<ListObject>();
  if (large.masks.empty()) return none;
  const ListId first = table_.list_of_window(large.first_window);
  return first == table_.list_of_window(large.last_window()) ? first : none;
}

/// Whether the order of a list's bits is the order of its values.
bool Lists::ascends(const Value& list) const {
  const ListId origin = sole_origin(list);
  return origin != none && table_.list(origin).ascending;
}

std::uint32_t Lists::count(const Value& list) {
  return list.is(Type::SmallList) ? static_cast<std::uint32_t>(std::popcount(list.bits()))
                                  : list.object<ListObject>().count;
}

bool Lists::holds(const Value& list, ItemId item) { return (mask_in(list, item / 64) & bit_of(item)) != 0; }

Items Lists::items(const Value& list) {
  if (!is_plain(list)) return list.is(Type::List) ? list.object<ListObject>().order : Items();
  Items all(count(list), boost::container::default_init);
  auto next = all.begin();
  for (std::uint32_t window = first_window(list); next != all.end(); ++window) {
    for (std::uint64_t bits = mask_in(list, window); bits != 0; bits &= bits - 1)
      *next++ = window * 64 + std::countr_zero(bits);
  }
  return all;
}

Origins Lists::origins(const Value& list) const {
  if (const ListId origin = sole_origin(list); origin != none) return {origin};
  if (list.is(Type::SmallList)) return {};
  Origins found = list.object<ListObject>().origins;
  boost::container::small_vector<bool, 64> seen(table_.list_count());
  for (const ItemId item : items(list)) {
    const ListId origin = table_.item(item).list;
    if (!std::exchange(seen[origin], true)) found.push_back(origin);
  }
  return found;
}

Items Lists::sorted(const Value& list) const {
  Items all = items(list);
  if (all.size() < 2 || (ascends(list) && std::ranges::is_sorted(all))) return all;
  // The reference compares names as a dictionary does: case only breaks ties, with lower case first.
  const auto by_name = [](std::string_view left, std::string_view right) {
    const auto folded = [](char c) {
      return c == '_' ? 0 : c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : static_cast<unsigned char>(c);
    };
    if (std::ranges::equal(left, right, {}, folded, folded)) return left > right;
    return std::ranges::lexicographical_compare(left, right, {}, folded, folded);
  };
  std::ranges::stable_sort(all, [&](ItemId left_id, ItemId right_id) {
    const auto& left = table_.item(left_id);
    const auto& right = table_.item(right_id);
    if (left.value != right.value) return left.value < right.value;
    return by_name(table_.list(left.list).name, table_.list(right.list).name);
  });
  return all;
}

void Lists::print(const Value& list, std::string& out) const {
  std::string_view separator;
  for (const ItemId item : sorted(list)) out.append(std::exchange(separator, ", ")).append(table_.item(item).name);
}

Value Lists::filtered(const Value& list, const Origins& origins, const auto& keep) const {
  Items kept = items(list);
  kept.erase(std::remove_if(kept.begin(), kept.end(), std::not_fn(keep)), kept.end());
  return make(kept, origins);
}

Value Lists::united(const Value& left, const Value& right) const {
  if (count(right) == 0 || contains(left, right)) return left;
  if (count(left) == 0) return right;
  if (both_small(left, right) && left.window() == right.window()) {
    const std::uint64_t added = right.bits() & ~left.bits();
    const bool stays_in_order = std::countr_zero(added) >= static_cast<int>(std::bit_width(left.bits()));
    if (stays_in_order || !order_matters(left.window(), left.window()))
      return Value::small_list(left.window(), left.bits() | added);
  }
  const std::uint32_t first = std::min(first_window(left), first_window(right));
  const std::uint32_t last = std::max(last_window(left), last_window(right));
  if (!order_matters(first, last) || (is_plain(left) && is_plain(right) && last_window(left) < first_window(right)))
    return combined(left, right, first, last, std::bit_or());
  if (left.is(Type::List) && count(right) == 1) {
    if (Value more = toggled(left.object<ListObject>(), least(right)); more.is_list()) return more;
  }
  Items all = items(left);
  for (const ItemId item : items(right)) {
    if (!holds(left, item)) all.push_back(item);
  }
  return make(all);
}

Value Lists::without(const Value& left, const Value& right) const {
  if (left.is(Type::SmallList)) return Value::small_list(left.window(), left.bits() & ~mask_in(right, left.window()));
  if (count(right) == 1 && !contains(left, right)) return left;
  if (is_plain(left)) {
    const auto subtract = [](std::uint64_t from, std::uint64_t taken) { return from & ~taken; };
    return assigned_over(left, combined(left, right, first_window(left), last_window(left), subtract));
  }
  if (count(right) == 1) {
    if (Value fewer = toggled(left.object<ListObject>(), least(right)); fewer.is_list()) return fewer;
  }
  const Value rest = filtered(left, {}, [&](ItemId item) { return !holds(right, item); });
  return assigned_over(left, rest);
}

Value Lists::intersected(const Value& left, const Value& right) const {
  if (is_plain(left)) return combined(left, right, first_window(left), last_window(left), std::bit_and());
  return filtered(left, {}, [&](ItemId item) { return holds(right, item); });
}

bool Lists::contains(const Value& left, const Value& right) {
  if (right.is(Type::SmallList)) return right.bits() != 0 && (right.bits() & ~mask_in(left, right.window())) == 0;
  const auto& wanted = right.object<ListObject>();
  for (std::uint32_t index = 0; index < wanted.masks.size(); ++index) {
    if ((wanted.masks[index] & ~mask_in(left, wanted.first_window + index)) != 0) return false;
  }
  return wanted.count != 0;
}

bool Lists::equal(const Value& left, const Value& right) {
  return count(left) == count(right) && (count(left) == 0 || contains(left, right));
}

bool Lists::compare(story::Operator op, const Value& left, const Value& right) const {
  using enum story::Operator;
  if (op == Less || op == LessEqual) return compare(op == Less ? Greater : GreaterEqual, right, left);
  if (count(left) == 0 || count(right) == 0) return count(left) != 0;
  if (op == Greater) return value_of(least(left)) > value_of(greatest(right));
  return value_of(least(left)) >= value_of(least(right)) && value_of(greatest(left)) >= value_of(greatest(right));
}

ItemId Lists::least(const Value& list) const {
  if (count(list) == 0) return none;
  if (!ascends(list)) return std::ranges::min(items(list), {}, [&](ItemId item) { return value_of(item); });
  return first_window(list) * 64 + std::countr_zero(mask_in(list, first_window(list)));
}

ItemId Lists::greatest(const Value& list) const {
  if (count(list) == 0) return none;
  if (!ascends(list)) return std::ranges::max(items(list), {}, [&](ItemId item) { return value_of(item); });
  return last_window(list) * 64 + 63 - std::countl_zero(mask_in(list, last_window(list)));
}

Value Lists::all(const Value& list) const {
  if (const ListId origin = sole_origin(list); origin != none) return whole_lists_[origin];
  Items every;
  for (const ListId origin : origins(list)) {
    const auto& definition = table_.list(origin);
    every.resize(every.size() + definition.size);
    std::iota(every.end() - definition.size, every.end(), definition.first);
  }
  return make(every);
}

Value Lists::inverted(const Value& list) const {
  const Value rest = without(all(list), list);
  return count(rest) == 0 ? empty() : rest;
}

Value Lists::shifted(const Value& list, std::int32_t by) const {
  Items moved;
  for (const ItemId item : items(list)) {
    const auto value =
        static_cast<std::int32_t>(static_cast<std::uint32_t>(value_of(item)) + static_cast<std::uint32_t>(by));
    const ListId origin = table_.item(item).list;
    const ItemId next = table_.item_with_value(origin, value);
    const bool repeated = !table_.list(origin).ascending && std::ranges::find(moved, next) != moved.end();
    if (next != none && !repeated) moved.push_back(next);
  }
  return make(moved);
}

Value Lists::range(const Value& list, std::int32_t from, std::int32_t to) const {
  if (count(list) == 0) return empty();
  if (list.is(Type::SmallList)) {
    std::uint64_t kept = 0;
    for (std::uint64_t bits = list.bits(); bits != 0; bits &= bits - 1) {
      const std::int32_t value = table_.item(list.window() * 64 + std::countr_zero(bits)).value;
      if (value >= from && value <= to) kept |= bits & -bits;
    }
    return Value::small_list(list.window(), kept);
  }
  return filtered(list, origins(list), [&](ItemId item) { return value_of(item) >= from && value_of(item) <= to; });
}

}  // namespace troupe::vm
