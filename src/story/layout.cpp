#include "story/layout.hpp"

#include <algorithm>
#include <charconv>

#include "story/lookup.hpp"

namespace troupe::story {
namespace {

std::optional<std::uint32_t> as_index(std::string_view step) {
  if (step.front() > '9') return std::nullopt;
  std::uint32_t index = 0;
  const char* last = step.data() + step.size();
  const auto [end, error] = std::from_chars(&*step.begin(), last, index);
  if (error != std::errc{} || end != last) return std::nullopt;
  return index;
}

struct Census {
  void add(const Container& container) {
    ++containers;
    names += container.name.empty() ? 0 : 1;
    spots += container.content.size() + 1;
    for (const Node& node : container.content) {
      if (const auto* inner = std::get_if<const Container*>(&node.value)) add(**inner);
    }
    for (const Container* inner : container.named) add(*inner);
  }

  std::size_t containers = 0;
  std::size_t names = 0;
  std::size_t spots = 0;
};

}  // namespace

Layout::Layout(const Container& root) {
  Census census;
  census.add(root);
  entries_.reserve(census.containers);
  children_.reserve(census.names);
  containers_at_.assign(census.spots, none);
  add(root, none, none);
}

ContainerId Layout::add(const Container& container, ContainerId parent, std::uint32_t index) {
  const ContainerId id = size();
  const Role role = parent == none
                        ? Role::Root
                        : role_of(container, index == none, *entries_[parent].container, entries_[parent].role);
  const bool is_scope = role == Role::Root || role == Role::Knot || role == Role::Stitch || role == Role::Declarations;
  const auto first_spot = static_cast<std::uint32_t>(
      id == 0 ? 0 : entries_.back().first_spot + entries_.back().container->content.size() + 1);
  entries_.push_back(
      {&container, parent, index, first_spot, none, is_scope ? id : entries_[parent].scope, role, container.flags});
  if (!container.name.empty()) children_[{parent, container.name}] = id;
  for (std::uint32_t at = 0; at < container.content.size(); ++at) {
    if (const auto* inner = std::get_if<const Container*>(&container.content[at].value)) {
      const ContainerId inner_id = add(**inner, id, at);
      containers_at_[number({id, at})] = inner_id;
    }
  }
  for (const Container* inner : container.named) add(*inner, id, none);
  entries_[id].after = size();
  return id;
}

Spot Layout::spot(std::uint32_t number) const {
  const auto entry = std::ranges::upper_bound(entries_, number, {}, &Entry::first_spot) - 1;
  return {static_cast<ContainerId>(entry - entries_.begin()), number - entry->first_spot};
}

ContainerId Layout::child(ContainerId parent, std::string_view name) const {
  return index_in(children_, std::pair(parent, name));
}

std::optional<Spot> Layout::find(std::string_view path, ContainerId from) const {
  Spot at{0, none};
  if (path.starts_with(".^")) {
    at.container = from;
    path.remove_prefix(std::min<std::size_t>(3, path.size()));
  }
  while (!path.empty()) {
    const std::string_view step = path.substr(0, path.find('.'));
    path.remove_prefix(std::min(step.size() + 1, path.size()));
    const ContainerId here = container_at(at);
    if (here == none || step.empty()) return std::nullopt;
    if (const auto index = as_index(step)) {
      if (*index > entries_[here].container->content.size()) return std::nullopt;
      at = {here, *index};
    } else {
      at = {step == "^" ? entries_[here].parent : child(here, step), none};
      if (at.container == none) return std::nullopt;
    }
  }
  return at;
}

std::string Layout::path(ContainerId id) const {
  const Entry& entry = entries_[id];
  if (entry.parent == none) return {};
  if (entry.container->name.empty()) return path(Spot{entry.parent, entry.index});
  return (entry.parent == 0 ? "" : path(entry.parent) + '.').append(entry.container->name);
}

std::string Layout::path(Spot spot) const {
  if (spot.index == none) return path(spot.container);
  return (spot.container == 0 ? "" : path(spot.container) + '.') + std::to_string(spot.index);
}

std::string_view Layout::label(ContainerId id) const {
  const Role role = entries_[id].role;
  const bool written = role == Role::Knot || role == Role::Stitch || role == Role::Label;
  return written ? entries_[id].container->name : entries_[id].container->label;
}

void Layout::keep_counts(ContainerId id, std::uint8_t flags) {
  Entry& entry = entries_[id];
  if (!entry.container->is_counted() && entry.scope != id) flags |= Container::CountAtStartOnly;
  entry.counts |= flags;
}

std::vector<ContainerId> Layout::visited(ContainerId from, Spot to) const {
  // An empty container has no first node to land on, so the divert lands on the container itself.
  if (to.index == none) {
    const Entry& target = entries_[to.container];
    to = target.container->content.empty() ? Spot{target.parent, target.index} : Spot{to.container, 0};
  }
  std::vector<ContainerId> counted;
  bool at_start = true;
  bool past_reference = false;  // The reference, which knows only the container's own flags, has stopped looking.
  for (; to.container != none; to = {entries_[to.container].parent, entries_[to.container].index}) {
    const Entry& entry = entries_[to.container];
    const bool start_only = (entry.counts & Container::CountAtStartOnly) != 0;
    if (from != none && holds(to.container, from)) {
      if (!start_only) break;
      past_reference |= (entry.container->flags & Container::CountAtStartOnly) == 0;
    }
    at_start = at_start && to.index == 0;
    const bool counts = (entry.counts & (Container::CountVisits | Container::CountTurns)) != 0 &&
                        !(past_reference && entry.container->is_counted());
    if (counts && (at_start || !start_only)) counted.push_back(to.container);
  }
  return counted;
}

}  // namespace troupe::story
