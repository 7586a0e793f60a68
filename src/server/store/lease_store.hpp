#pragma once

// What a store that several servers share adds. Each server is a *node*, and writes a world only under a *lease* on its
// name. A lease has an *epoch*, which no other lease has had, and a commit is refused unless that is still the name's.

#include <cstdint>
#include <string>
#include <vector>

#include "loop.hpp"
#include "store/changes.hpp"

namespace troupe::server {

/// A server gets a new one each time that it joins.
using NodeNumber = std::int64_t;

struct Node {
  NodeNumber number = 0;
  std::string address;  ///< Such as `http://10.0.0.5:8080`.
  std::int64_t load = 0;
  bool leaving = false;
  std::string flags;
};

/// What a server says of itself when it joins.
struct Joining {
  std::string address;
  std::string admin_digest;
  std::string flags;  ///< Those that every node should have.
};

struct Owner {
  NodeNumber node = 0;  ///< 0 if no node that is alive has the lease.
  bool world_exists = false;
};

/// Each call throws `Io` if the storage fails.
class LeaseStore {
public:
  /// Nothing else of the store works until this has. Any leases from an earlier joining are lost. Throws
  /// `InvalidArgument` if the other nodes have another admin token.
  virtual Task<NodeNumber> join(Joining joining) = 0;
  /// Keeps this node's leases for some seconds more, ends those of nodes that have died or not done so, and gives the
  /// other nodes. If it throws, this node must join again.
  virtual Task<std::vector<Node>> renew(std::int64_t load, bool leaving) = 0;
  /// Gives up every lease. No world may be in memory.
  virtual Task<> leave() = 0;

  virtual Task<Owner> owner(std::string name) = 0;
  /// Gives 0 if another node has it, unless that is `from` and has had it for a while. It ends after any commit of the
  /// last owner's that will ever be read.
  virtual Task<Epoch> take(std::string name, NodeNumber from) = 0;
  /// Those of them that are still their names' epochs.
  virtual Task<std::vector<Epoch>> current(std::vector<Epoch> epochs) = 0;
  virtual Task<> release(std::vector<Epoch> epochs) = 0;
  /// Gives up any other *lock* that this node has had for some seconds. A lock is a lease whose name starts with '.'.
  virtual Task<> release_locks_except(std::vector<Epoch> epochs) = 0;

  /// It changes whenever a story does.
  virtual Task<std::int64_t> stories_revision() = 0;

protected:
  ~LeaseStore() = default;
};

}  // namespace troupe::server
