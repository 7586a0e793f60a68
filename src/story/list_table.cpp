#include "story/list_table.hpp"

#include <algorithm>

#include <fmt/core.h>

#include <troupe/error.hpp>

#include "story/lookup.hpp"

namespace troupe::story {
namespace {

/// Saves know an item as `List.item`, which must name no other.
void require_new(bool added, std::string_view name) {
  if (added && name.find('.') == std::string_view::npos) return;
  throw Error(ErrorCode::BadStory,
              fmt::format("at /listDefs: '{}' is declared twice, or is no name; compile the story again", name));
}

}  // namespace

ListTable::ListTable(const std::vector<ListDefinition>& definitions) {
  for (const ListDefinition& definition : definitions) {
    const auto list = static_cast<ListId>(lists_.size());
    const auto first = static_cast<ItemId>(items_.size());
    const auto& items = definition.items;
    const auto out_of_order = [](const auto& left, const auto& right) { return left.second >= right.second; };
    lists_.push_back({definition.name, first, static_cast<std::uint32_t>(items.size()),
                      std::ranges::adjacent_find(items, out_of_order) == items.end()});
    require_new(lists_by_name_.emplace(definition.name, list).second, definition.name);
    for (const auto& [name, value] : items) {
      const auto id = static_cast<ItemId>(items_.size());
      items_.push_back({name, value, list});
      require_new(items_by_name_.try_emplace({list, name}, id).second, name);
      items_by_name_[{none, name}] = id;
      items_by_value_.try_emplace({list, value}, id);
    }
    const std::size_t windows = std::max<std::size_t>(1, (items.size() + 63) / 64);
    items_.resize(first + windows * 64, Item{.list = list});
  }
}

std::string ListTable::full_name(ItemId id) const {
  return fmt::format("{}.{}", list(item(id).list).name, item(id).name);
}

ListId ListTable::find_list(std::string_view name) const { return index_in(lists_by_name_, name); }

ItemId ListTable::find_item(std::string_view name) const {
  const std::size_t dot = name.find('.');
  if (dot == std::string_view::npos) return index_in(items_by_name_, std::pair(none, name));
  const ListId list = find_list(name.substr(0, dot));
  return list == none ? none : index_in(items_by_name_, std::pair(list, name.substr(dot + 1)));
}

ItemId ListTable::item_with_value(ListId list, std::int32_t value) const {
  // Most lists count up from 1.
  const std::uint32_t guess = static_cast<std::uint32_t>(value) - 1;
  const Definition& definition = lists_[list];
  if (definition.ascending && guess < definition.size && items_[definition.first + guess].value == value) {
    return definition.first + guess;
  }
  return index_in(items_by_value_, std::pair(list, value));
}

}  // namespace troupe::story
