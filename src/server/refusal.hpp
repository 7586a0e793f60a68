#pragma once

#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

namespace troupe::server {

/// A request that gets an error for its answer.
class Refusal : public std::runtime_error {
public:
  /// `code` is a literal, and a stable part of the protocol.
  Refusal(unsigned status, std::string_view code, const std::string& message, std::string headers = {})
      : std::runtime_error(message), status(status), code(code), headers(std::move(headers)) {}

  unsigned status;
  std::string_view code;
  std::string headers;  ///< Whole lines.
};

inline Refusal bad_request(const std::string& message) { return {400, "bad_request", message}; }

inline Refusal storage_failed() {
  return {503, "storage_failed", "the database could not be written, as when its disk is full; try again later"};
}

}  // namespace troupe::server
