#pragma once

#include <cstdint>
#include <vector>

#include <boost/unordered/unordered_flat_map.hpp>
#include <boost/unordered/unordered_flat_set.hpp>

#include "core/roots.hpp"

namespace troupe::detail {

/// Knows each token's roots, and the tokens that its resource holds, and picks the ones to sweep. It never throws.
///
/// Each token has a rank, and a holder of lower rank *supports* it. Supports cannot form a cycle, so a token is
/// reachable if it has a root, or a support from a reachable token. A snapshot therefore looks only at the tokens that
/// have lost both, and at those that had no other support than these.
class RootCounts {
public:
  /// So many unheld tokens are worth a collection, even if no flow ends.
  static constexpr std::size_t backlog_limit = 4096;

  /// A change that names a candidate spares it.
  void apply(RootChange&& change);
  /// Takes a token, and all that it leads to, off the candidates of this snapshot.
  void spare(Token token);
  [[nodiscard]] std::size_t backlog() const { return unheld_.size(); }

  /// Fixes the candidates: the tokens that no root leads to now. Returns whether there are any.
  bool begin_snapshot();
  /// The candidates that nothing has spared, sorted. They are then forgotten.
  std::vector<Token> end_snapshot();

  /// How many tokens the snapshots have had to look at.
  [[nodiscard]] std::uint64_t examined() const { return examined_; }

private:
  struct Node {
    std::int64_t rank = 0;
    std::uint64_t roots = 0;
    std::uint32_t holders = 0;  // Resources.
    std::uint32_t supports = 0;
    std::uint32_t candidate_holders = 0;
    bool candidate = false;
    std::vector<Token> held = {};  // Sorted.
  };

  /// The token's node, which is made if need be and is no candidate afterwards. It lasts until the next is made.
  Node& named(Token token);
  void note_if_unheld(Token token, const Node& node);
  void relink(RootChange::Links& links);
  void add_if_unsupported(Token token, Node& node);

  boost::unordered_flat_map<Token, Node> nodes_;
  boost::unordered_flat_set<Token> unheld_;  // Without roots, and let go of by something since the last snapshot.
  std::vector<Token> candidates_;            // Some may have been spared.
  std::int64_t lowest_rank_ = 0;
  std::int64_t highest_rank_ = 0;
  std::uint64_t examined_ = 0;
};

}  // namespace troupe::detail
