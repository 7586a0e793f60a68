#pragma once

#include <string>
#include <string_view>

namespace troupe::server {

/// 192 random bits, in hex.
std::string make_token();

/// Throws `InvalidArgument` if it is short enough to guess.
void check_admin_token(std::string_view token);

/// SHA-256, in hex. Tokens are random, so a slow hash would add nothing.
std::string digest(std::string_view text);

/// Whether `digests`, which are run together, has this one. Its time does not depend on where they differ.
bool has_digest(std::string_view digests, std::string_view wanted);

/// Only the first and the last few are kept.
std::string with_digest(std::string digests, std::string_view added);
std::string without_digest(std::string_view digests, std::string_view removed);

}  // namespace troupe::server
