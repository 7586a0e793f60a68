#pragma once

#include <cstddef>
#include <string>
#include <unordered_map>

#include "routes/route.hpp"

namespace troupe::server {

/// Takes each request through the checks that every route shares, and gives every failure its JSON.
class Router {
public:
  explicit Router(Service& service);

  Task<HttpResponse> handle(const HttpRequest& request);
  /// The most bytes that a request's body may have.
  [[nodiscard]] std::size_t body_limit(const HttpRequest& head) const;

private:
  Task<HttpResponse> dispatch_among_nodes(const Route& route, Exchange& exchange);
  Task<HttpResponse> dispatch_under(LeasePtr lease, const Route& route, const Exchange& authorized);
  Task<HttpResponse> dispatch(const Route& route, Exchange& exchange);
  Task<> authorize_player(const Exchange& exchange);
  void authorize(const Route& route, Exchange& exchange) const;
  void check_room(const Route& route, const std::string& world) const;
  Task<HttpResponse> handle_once(const Route& route, Exchange& exchange);

  Service& service_;
  std::string admin_digest_;
  std::unordered_map<std::string, std::size_t> in_hand_by_world_;
  KeyedMutex<std::string> receipts_;  // A repeat waits for the request that it repeats.
};

}  // namespace troupe::server
