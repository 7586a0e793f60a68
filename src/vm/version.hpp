#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>

#include <boost/smart_ptr/intrusive_ptr.hpp>
#include <boost/smart_ptr/intrusive_ref_counter.hpp>

#include "vm/rules.hpp"
#include "vm/state.hpp"

namespace troupe::vm {

/// A world's state after one commit, which any thread may read. Copies share what they have in
/// common, so making the next version costs what it changed.
class Version {
public:
  struct Entry {
    Value value;  ///< Void if `written` is false.
    std::uint64_t stamp : 63 = 0;
    std::uint64_t written : 1 = 0;
  };

  /// A version in which each of `cells` cells has its default.
  explicit Version(std::uint32_t cells);

  /// A version that holds a world's state as it is.
  static Version of(const WorldState& world, const Rules& rules);

  /// Becomes the version that `world` is at, given that it differs from that only by `changes`. Other threads may be
  /// reading its copies, but not itself. If it runs out of memory it has not changed.
  void catch_up(const WorldState& world, std::span<const Change> changes);

  /// Null while the cell has its default.
  [[nodiscard]] const Entry* find(Cell cell) const {
    const Node* node = root_.get();
    for (std::uint32_t shift = shift_; shift > 0 && node != nullptr; shift -= bits) {
      node = static_cast<const Branch*>(node)->children[(cell >> shift) % fan].get();
    }
    if (node == nullptr) return nullptr;
    const Entry& entry = static_cast<const Leaf*>(node)->entries[cell % fan];
    return entry.written != 0 ? &entry : nullptr;
  }

  /// Whether a cell is certain to hold the same here as in another version of the same world.
  [[nodiscard]] bool agrees(const Version& other, Cell cell) const;

  /// The same content, as a scope's tables.
  [[nodiscard]] State to_state(std::span<const Value> defaults) const;

  std::uint64_t sequence = 0;
  std::uint64_t last_flow_write = 0;
  std::shared_ptr<const Carried> carried;

private:
  static constexpr std::uint32_t bits = 3;
  static constexpr std::uint32_t fan = 1U << bits;

  struct Node : boost::intrusive_ref_counter<Node> {
    virtual ~Node() = default;
  };
  using NodePtr = boost::intrusive_ptr<Node>;
  struct Branch final : Node {
    std::array<NodePtr, fan> children;
  };
  struct Leaf final : Node {
    std::array<Entry, fan> entries;
  };

  /// The cell's entry, on a path of nodes that no other version shares.
  Entry& own_entry(Cell cell);

  NodePtr root_;
  std::uint32_t cells_;
  std::uint32_t shift_ = 0;
};

}  // namespace troupe::vm
