#include "admin_token.hpp"

#include <fstream>

#include <fmt/core.h>
#include <sys/stat.h>

#include "store/postgres/url.hpp"
#include "store/sqlite/file.hpp"

namespace troupe::server {
namespace {

std::string token_file(const std::string& database) { return database + ".token"; }

}  // namespace

std::optional<std::string> kept_admin_token(const std::string& database) {
  const std::string path = token_file(database);
  struct stat status = {};
  if (is_url(database) || ::lstat(path.c_str(), &status) != 0) return std::nullopt;
  if (!S_ISREG(status.st_mode) || status.st_uid != ::geteuid() || (status.st_mode & (S_IRWXG | S_IRWXO)) != 0) {
    throw Error(ErrorCode::Io,
                fmt::format("{} holds the admin token, and is not this user's alone; delete it to have a new token "
                            "made, or set TROUPE_ADMIN_TOKEN",
                            path));
  }
  std::string token;
  std::ifstream(path) >> token;
  return token.empty() ? std::nullopt : std::optional(token);
}

void keep_admin_token(const std::string& database, const std::string& token) {
  if (is_url(database)) return;
  const std::string path = token_file(database);
  const File for_owner_alone(path, O_WRONLY | O_CREAT | O_NOFOLLOW);
  if (!(std::ofstream(path) << token << '\n' << std::flush))
    throw Error(ErrorCode::Io, fmt::format("cannot write the admin token to {}; set TROUPE_ADMIN_TOKEN", path));
}

}  // namespace troupe::server
