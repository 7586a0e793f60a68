#pragma once

#include <list>
#include <memory>

#include <boost/asio/thread_pool.hpp>

#include <troupe/runtime.hpp>

#include "cluster/dispatcher.hpp"
#include "metrics.hpp"
#include "options.hpp"
#include "store/committer.hpp"
#include "stories/catalog.hpp"
#include "subscribers.hpp"

namespace troupe::server {

class ResidentFlow;

/// What all of a server's worlds share. Only the loop's thread may use it.
struct Context {
  /// Opens the store.
  Context(Loop& loop, const Options& options);

  /// For a route of a world's, from this server to the one that has the world.
  [[nodiscard]] HttpRequest admin_request(std::string method, std::string world) const;

  Loop& loop;
  const Options& options;
  const std::unique_ptr<Store> store;
  Peers peers;
  Leases leases;
  Dispatcher dispatcher;
  Metrics metrics;
  Subscribers subscribers;
  Committer committer;
  asio::thread_pool background{2};  ///< For work that would hold the loop up.
  Catalog catalog;
  Runtime runtime;
  Runtime trial_runtime;  ///< For worlds in which saves are only tried, so that no turn queues behind those.
  /// The flows in memory that are not on their way out, with the least recently used first.
  std::list<ResidentFlow*> flows_by_use;
  bool stopping = false;  ///< Work in the background ends early.
};

}  // namespace troupe::server
