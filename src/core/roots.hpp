#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include <boost/container/small_vector.hpp>
#include <boost/unordered/unordered_flat_map.hpp>
#include <boost/unordered/unordered_flat_set.hpp>

#include "vm/convert.hpp"
#include "vm/state.hpp"

namespace troupe::detail {

using vm::Token;

/// What one holder of roots tells the collector: the host, a flow or the world.
struct RootChange {
  struct Holds {
    Token token;
    std::uint64_t count = 1;
  };
  using Tokens = boost::container::small_vector<Holds, 1>;

  /// What a commit did to the world's variables.
  static RootChange of(std::span<const vm::Change> changes);
  /// Replaces the values that a holder `held` tokens through with those in `now`, which it empties.
  static RootChange update(std::vector<vm::Value>& held, std::vector<vm::Value>& now);

  [[nodiscard]] bool empty() const { return gained.empty() && lost.empty(); }

  Tokens gained;
  Tokens lost;
};

/// Where root changes go. Each handle that it gives the host is one root until its last copy is destroyed.
class RootSink : public vm::Holder, public std::enable_shared_from_this<RootSink> {
public:
  RootSink() = default;
  RootSink(const RootSink&) = delete;
  RootSink& operator=(const RootSink&) = delete;
  virtual ~RootSink() = default;

  /// Any thread may call it. `collect` asks for a snapshot, which takes the change into account.
  virtual void report(RootChange&& change, bool collect) = 0;
  /// How many snapshots have begun.
  [[nodiscard]] virtual std::uint64_t snapshots() const = 0;

  Handle hold(Token token) final;

  /// False until some token has had a holder. Till then no token is alive, so nobody need look for any.
  [[nodiscard]] bool ever_rooted() const { return ever_rooted_.load(std::memory_order_relaxed); }

protected:
  void note_root() {
    if (!ever_rooted()) ever_rooted_.store(true, std::memory_order_relaxed);
  }

private:
  std::atomic<bool> ever_rooted_{false};
};

/// Counts the holders of each token, and picks the ones to sweep.
class RootCounts {
public:
  /// So many unheld tokens are worth a collection, even if no flow ends.
  static constexpr std::size_t backlog_limit = 4096;

  /// A change that names a candidate spares it from this snapshot.
  void apply(const RootChange& change);
  [[nodiscard]] std::size_t backlog() const { return unheld_.size(); }

  /// Fixes the candidates: the tokens that no holder holds now.
  void begin_snapshot();
  /// The candidates that nothing has named since, sorted. They are then forgotten.
  std::vector<Token> end_snapshot();

private:
  using TokenSet = boost::unordered_flat_set<Token>;

  boost::unordered_flat_map<Token, std::uint64_t> counts_;  // Only tokens that have any.
  TokenSet unheld_;
  TokenSet candidates_;
};

}  // namespace troupe::detail
