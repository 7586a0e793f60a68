#pragma once

#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "cluster/peers.hpp"
#include "locks.hpp"
#include "store/lease.hpp"
#include "store/lease_store.hpp"

namespace troupe::server {

/// This server's place among the nodes, and its leases. With a store that nobody shares, it has every world and needs
/// no lease.
class Leases {
public:
  /// The right to work on a name. While it lasts, the lease is not handed over, and is not replaced if it is lost.
  class Claim {
  public:
    Claim() = default;
    Claim(Leases& all, LeasePtr lease);
    Claim(Claim&& other) noexcept { *this = std::move(other); }
    Claim& operator=(Claim&& other) noexcept;
    ~Claim();

    explicit operator bool() const { return all_ != nullptr; }
    /// Null if the store is not shared.
    [[nodiscard]] const LeasePtr& lease() const { return lease_; }

  private:
    friend Leases;

    Leases* all_ = nullptr;
    LeasePtr lease_;
    bool releases_ = false;
  };

  Leases(Loop& loop, LeaseStore* store, Peers& peers) : loop_(loop), store_(store), peers_(peers) {}

  [[nodiscard]] bool shared() const { return store_ != nullptr; }
  [[nodiscard]] LeaseStore& store() const { return *store_; }
  /// 0 while the database cannot be reached.
  [[nodiscard]] NodeNumber node() const { return node_; }
  [[nodiscard]] std::int64_t load() const { return std::ssize(leases_); }

  Task<> join(Joining self);
  /// Keeps the leases, and updates the peers. If it cannot, it ends them all and joins again as a new node.
  Task<> renew();
  Task<> leave();

  /// Null unless this node has it, as far as it knows.
  [[nodiscard]] LeasePtr find(const std::string& name) const;
  /// The same, for all names.
  std::vector<LeasePtr> all();
  /// Takes the lease if it is free. Empty if another node has it, unless that is `from`.
  Task<Claim> claim(std::string name, NodeNumber from = 0);
  /// Waits for the lease on a name that is no world's, and gives that up when the claim ends. It keeps out only the
  /// other nodes.
  Task<Claim> lock(std::string name);
  /// Whether the lease was still this node's at some moment after `since`. It asks the database, unless a commit has.
  Task<bool> confirm(LeasePtr lease, Moment since);
  /// Ends them, which drops their worlds, and frees them for other nodes.
  Task<> release(std::vector<LeasePtr> leases);

  bool leaving = false;  ///< The other nodes are to give it no more worlds.
  std::uint64_t taken = 0;
  std::uint64_t lost = 0;

private:
  void lose(Lease& lease);

  Loop& loop_;
  LeaseStore* store_;
  Peers& peers_;
  Joining self_;
  NodeNumber node_ = 0;
  Mutex renewing_;
  std::unordered_map<std::string, LeasePtr> leases_;
  KeyedMutex<std::string> taking_;
  std::unordered_set<LeasePtr> unconfirmed_;  // These share the next question to the database.
  Mutex confirming_;
};

}  // namespace troupe::server
