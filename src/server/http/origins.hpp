#pragma once

#include <optional>
#include <string>
#include <vector>

#include "http/messages.hpp"

namespace troupe::server {

/// Which web pages may use the server: its own, and those of the origins that are listed.
class Origins {
public:
  explicit Origins(std::vector<std::string> listed) : listed_(std::move(listed)) {}

  /// The answer to a request that must not reach the routes: another page's, or a browser's preflight.
  [[nodiscard]] std::optional<HttpResponse> intercept(const RequestHead& head) const;

  /// Lets a listed page read the response. `whole` is whether all of the request's head was read.
  void share(HttpResponse& response, const RequestHead& head, bool whole) const;

private:
  [[nodiscard]] bool is_listed(std::string_view origin) const;

  std::vector<std::string> listed_;
};

}  // namespace troupe::server
