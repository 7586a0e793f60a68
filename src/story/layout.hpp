#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <boost/unordered/unordered_flat_map.hpp>

#include "story/roles.hpp"
#include "story/tree.hpp"

namespace troupe::story {

/// The absent value of every 32-bit index.
inline constexpr std::uint32_t none = UINT32_MAX;

using ContainerId = std::uint32_t;

/// Before the `index`th node of a container, or the container as a whole when `index` is `none`.
struct Spot {
  ContainerId container = none;
  std::uint32_t index = none;

  bool operator==(const Spot&) const = default;
};

/// A tree's containers, numbered in preorder from the root at 0, and the paths between them.
/// It points into the tree, which must not move.
class Layout {
public:
  struct Entry {
    const Container* container;
    ContainerId parent;        ///< `none` for the root.
    std::uint32_t index;       ///< In the parent's content; `none` when only its name reaches it.
    std::uint32_t first_spot;  ///< The number of its first spot. It has one for each node, and one for its end.
    ContainerId after;         ///< The first container that is not inside this one.
    ContainerId scope;         ///< The stitch that holds it, or else its knot, or else the root.
    Role role;
    std::uint8_t counts;  ///< The container's flags, and those of the counts that are kept without being read.
  };

  explicit Layout(const Container& root);

  [[nodiscard]] const Entry& operator[](ContainerId id) const { return entries_[id]; }
  [[nodiscard]] std::uint32_t size() const { return static_cast<std::uint32_t>(entries_.size()); }
  [[nodiscard]] bool holds(ContainerId outer, ContainerId inner) const {
    return outer <= inner && inner < entries_[outer].after;
  }

  /// Spots also have numbers, dense over the whole tree.
  [[nodiscard]] std::uint32_t spot_count() const { return static_cast<std::uint32_t>(containers_at_.size()); }
  [[nodiscard]] std::uint32_t number(Spot spot) const { return entries_[spot.container].first_spot + spot.index; }
  [[nodiscard]] Spot spot(std::uint32_t number) const;

  /// The container that a spot is, or stands before; else `none`.
  [[nodiscard]] ContainerId container_at(Spot spot) const {
    return spot.index == none ? spot.container : containers_at_[number(spot)];
  }
  [[nodiscard]] ContainerId child(ContainerId parent, std::string_view name) const;

  /// Follows a path, which is relative to a node of `from` if it starts with a dot.
  [[nodiscard]] std::optional<Spot> find(std::string_view path, ContainerId from = 0) const;
  [[nodiscard]] std::string path(ContainerId id) const;
  [[nodiscard]] std::string path(Spot spot) const;

  /// Calls `visit` with each child that only its name reaches.
  void for_each_aside(ContainerId parent, const auto& visit) const {
    for (ContainerId id = parent + 1; id < entries_[parent].after; id = entries_[id].after) {
      if (entries_[id].index == none) visit(id);
    }
  }

  /// What the writer called a knot, stitch, gather or choice; or nothing.
  [[nodiscard]] std::string_view label(ContainerId id) const;
  [[nodiscard]] bool is_named(ContainerId id) const { return !label(id).empty(); }

  /// Has a container keep counts that its own flags do not ask for. No count that they do ask for changes.
  void keep_counts(ContainerId id, std::uint8_t flags);

  /// The containers that count a visit when a divert in `from` lands on `to`, innermost first. `from`
  /// is `none` for a divert by the host. Containers that `to` merely stands before are not among them.
  [[nodiscard]] std::vector<ContainerId> visited(ContainerId from, Spot to) const;

private:
  using Child = std::pair<ContainerId, std::string_view>;

  struct ChildHash {
    std::size_t operator()(const Child& child) const {
      std::size_t hash = std::size_t{child.first} << 8;
      for (const char byte : child.second) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x9E3779B97F4A7C15;
      return hash;
    }
  };

  ContainerId add(const Container& container, ContainerId parent, std::uint32_t index);

  std::vector<Entry> entries_;
  std::vector<ContainerId> containers_at_;
  boost::unordered_flat_map<Child, ContainerId, ChildHash> children_;
};

}  // namespace troupe::story
