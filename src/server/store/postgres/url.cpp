#include "store/postgres/url.hpp"

#include <map>
#include <memory>
#include <vector>

#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/split.hpp>
#include <fmt/format.h>

#include <troupe/error.hpp>

#include "store/postgres/libpq.hpp"

namespace troupe::server {
namespace {

/// libpq has them as two lists.
std::string hosts_with_ports(std::string_view host_list, std::string_view port_list) {
  std::vector<std::string> hosts;
  std::vector<std::string> ports;
  boost::split(hosts, host_list, boost::is_any_of(","));
  boost::split(ports, port_list, boost::is_any_of(","));
  ports.resize(hosts.size(), ports.back());
  for (std::size_t index = 0; index < hosts.size(); ++index) {
    if (!ports[index].empty()) hosts[index] += ':' + ports[index];
  }
  return fmt::to_string(fmt::join(hosts, ","));
}

}  // namespace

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
  name = fmt::format("postgresql://{}/{}", hosts_with_ports(parts["host"], parts["port"]), parts["dbname"]);
  // A password with a bare '@' or '/' in it, or after a '&' that should be a '?', is read as a part that is shown.
  const std::string shown = fmt::format("{} {}", parts["user"], name);
  const bool shows_password = name.find('@') != std::string::npos || shown.find("password=") != std::string::npos;
  const bool has_scheme = secret.starts_with("postgresql://") || secret.starts_with("postgres://");
  if (!has_scheme || !options || shows_password) {
    throw Error(ErrorCode::InvalidArgument,
                "the database's URL cannot be read; write it as postgresql://USER:PASSWORD@HOST:PORT/DATABASE, with "
                "only libpq's parameters after any '?', and percent-encode any '@', '/' or '%' in the password");
  }
}

}  // namespace troupe::server
