#pragma once

// Which worlds someone with no token may play, on a server that has `--open`.

#include <string_view>

#include "routes/exchange.hpp"

namespace troupe::server {

/// The one that the server's bare address plays. Unless the admin has made it, the first stranger does.
inline constexpr std::string_view public_world = "public";

/// Throws a `Refusal` unless a stranger may play the path's world. Gives whether that has been made.
Task<bool> admit_stranger(const Exchange& exchange);

/// The same, and drafts the world if it has not.
Task<> enter_as_stranger(Exchange& exchange);

}  // namespace troupe::server
