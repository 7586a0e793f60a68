#pragma once

#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace troupe::server {

/// The names are literals. Nothing from a request goes in a value unless it matched a known one.
using Headers = std::vector<std::pair<std::string_view, std::string>>;

/// A request that gets an error for its answer.
class Refusal : public std::runtime_error {
public:
  /// `code` is a literal, and a stable part of the protocol.
  Refusal(unsigned status, std::string_view code, const std::string& message, Headers headers = {})
      : std::runtime_error(message), status(status), code(code), headers(std::move(headers)) {}

  unsigned status;
  std::string_view code;
  Headers headers;
};

inline Refusal bad_request(const std::string& message) { return {400, "bad_request", message}; }

inline Refusal storage_failed() {
  return {503, "storage_failed",
          "the database could not be written, as when it is down or its disk is full; try again later"};
}

/// Only a request that another node has forwarded gets it.
inline constexpr unsigned misdirected_status = 421;

inline Refusal misdirected() { return {misdirected_status, "misdirected", "this server does not have that world"}; }

inline Refusal outcome_unknown() {
  return {503, "outcome_unknown",
          "the database or another server was lost in the middle of this request, so it may have been taken; send it "
          "again if it has a 'turn' or an Idempotency-Key, and otherwise look first"};
}

}  // namespace troupe::server
