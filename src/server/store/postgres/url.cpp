#include "store/postgres/url.hpp"

#include <map>
#include <memory>

#include <fmt/core.h>

#include <troupe/error.hpp>

#include "store/postgres/libpq.hpp"

namespace troupe::server {

bool is_url(std::string_view database) {
  return database.find("://") != std::string_view::npos || database.find("password=") != std::string_view::npos;
}

PostgresUrl::PostgresUrl(std::string url) : secret(std::move(url)) {
  // libpq's own message would quote the URL.
  const std::unique_ptr<PQconninfoOption, void (*)(PQconninfoOption*)> options(
      pq().conninfoParse(secret.c_str(), nullptr), pq().conninfoFree);
  std::map<std::string_view, std::string_view> parts;
  for (const PQconninfoOption* option = options.get(); option != nullptr && option->keyword != nullptr; ++option) {
    if (option->val != nullptr) parts.emplace(option->keyword, option->val);
  }
  name = fmt::format("postgresql://{}{}{}/{}", parts["host"], parts["port"].empty() ? "" : ":", parts["port"],
                     parts["dbname"]);
  // A password with a bare '@' or '/' in it is read as a part of these.
  const bool has_scheme = secret.starts_with("postgresql://") || secret.starts_with("postgres://");
  if (!has_scheme || !options || name.find('@') != std::string::npos) {
    throw Error(ErrorCode::InvalidArgument,
                "the database's URL cannot be read; write it as postgresql://USER:PASSWORD@HOST:PORT/DATABASE, with "
                "only libpq's parameters after any '?', and percent-encode any '@', '/' or '%' in the password");
  }
}

}  // namespace troupe::server
