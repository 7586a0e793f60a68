#pragma once

#include <string>

#include "route.hpp"

namespace troupe::server {

/// Takes each request through the checks that every route shares, and gives every failure its JSON.
class Router {
public:
  Router(House& house, HttpServer& http, Edition& edition);

  Task<HttpResponse> handle(const HttpRequest& request);

private:
  Task<HttpResponse> dispatch(const HttpRequest& request, std::string_view& operation);
  void authorize(const Route& route, Exchange& exchange);

  House& house_;
  HttpServer& http_;
  Edition& edition_;
  std::string admin_digest_;
};

}  // namespace troupe::server
