#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <boost/unordered/unordered_flat_map.hpp>

#include "story/names.hpp"

namespace troupe::story {

using ListId = std::uint32_t;

/// Items are numbered in windows of 64, so that a set of them is a bit mask. Each `LIST` starts a new
/// window, and an item's id is 64 times its window plus its bit.
using ItemId = std::uint32_t;

/// A story's `LIST` definitions.
class ListTable {
public:
  struct Definition {
    std::string_view name;
    ItemId first;
    std::uint32_t size;
    bool ascending;  ///< Each item's value is greater than that of the one before.
  };

  struct Item {
    std::string_view name;
    std::int32_t value = 0;
    ListId list = none;
  };

  /// The table points into `definitions`.
  explicit ListTable(const std::vector<ListDefinition>& definitions);

  [[nodiscard]] const Definition& list(ListId id) const { return lists_[id]; }
  [[nodiscard]] const Item& item(ItemId id) const { return items_[id]; }
  [[nodiscard]] ListId list_of_window(std::uint32_t window) const { return items_[std::size_t{window} * 64].list; }
  [[nodiscard]] std::uint32_t list_count() const { return static_cast<std::uint32_t>(lists_.size()); }
  [[nodiscard]] std::string full_name(ItemId id) const;

  // Each of these gives `none` when there is no such thing.
  [[nodiscard]] ListId find_list(std::string_view name) const;
  /// Takes `List.item`, or a bare `item`, which means the last one declared by that name.
  [[nodiscard]] ItemId find_item(std::string_view name) const;
  [[nodiscard]] ItemId item_with_value(ListId list, std::int32_t value) const;

private:
  std::vector<Definition> lists_;
  std::vector<Item> items_;
  boost::unordered_flat_map<std::string_view, ListId> lists_by_name_;
  boost::unordered_flat_map<std::pair<ListId, std::string_view>, ItemId> items_by_name_;  // Bare under `none`.
  boost::unordered_flat_map<std::pair<ListId, std::int32_t>, ItemId> items_by_value_;
};

}  // namespace troupe::story
