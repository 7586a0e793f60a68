#pragma once

#include <string>
#include <string_view>

namespace troupe::server {

/// Whether `--db` is no file. Such text may have a password in it, so no message may quote it.
bool is_url(std::string_view database);

struct PostgresUrl {
  /// Throws `InvalidArgument`.
  explicit PostgresUrl(std::string url);

  std::string secret;  ///< All of it.
  std::string name;    ///< For messages: only its hosts, ports and database.
};

}  // namespace troupe::server
