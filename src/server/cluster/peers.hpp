#pragma once

#include <chrono>
#include <map>
#include <memory>
#include <vector>

#include "http.hpp"
#include "store/lease_store.hpp"

namespace troupe::server {

/// Another node.
struct Peer {
  /// It has not answered for so long that this node takes any of its worlds that it is asked for.
  [[nodiscard]] bool is_unreachable() const;

  Node node;
  std::unique_ptr<HttpClient> client;
  int silent_checks = 0;  ///< Counted and not timed, so that the time for which this process is stopped does not count.
};

using PeerPtr = std::shared_ptr<Peer>;

/// The other nodes, as the database last listed them.
class Peers {
public:
  static constexpr std::chrono::milliseconds check_period{500};

  explicit Peers(Loop& loop) : loop_(loop) {}

  /// Warns of each new one whose flags are not these.
  void update(const std::vector<Node>& nodes, std::string_view flags);
  /// Asks after each one, and ends whatever waits on those that are gone or unreachable. Call it each `check_period`.
  /// While this node has not `joined`, the database is the likely cause of their silence, so it logs none.
  void check(bool joined);
  void close();

  /// Null if it is not listed.
  [[nodiscard]] PeerPtr find(NodeNumber number) const;
  /// Those that can be given worlds, the least loaded first.
  [[nodiscard]] std::vector<PeerPtr> available() const;
  [[nodiscard]] std::size_t size() const { return peers_.size(); }

private:
  Loop& loop_;
  std::map<NodeNumber, PeerPtr> peers_;
  std::vector<PeerPtr> gone_;  // Until the next check, so that their last answers are read.
};

}  // namespace troupe::server
