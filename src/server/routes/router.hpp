#pragma once

#include <string>

#include "routes/route.hpp"

namespace troupe::server {

/// Takes each request through the checks that every route shares, and gives every failure its JSON.
class Router {
public:
  explicit Router(House& house);

  Task<HttpResponse> handle(const HttpRequest& request);

private:
  Task<HttpResponse> dispatch(const HttpRequest& request, std::string_view& operation);
  void authorize(const Route& route, Exchange& exchange);

  House& house_;
  std::string admin_digest_;
};

}  // namespace troupe::server
