#include "store/schema.hpp"

#include <fmt/core.h>

#include <troupe/error.hpp>

#include "embedded.hpp"

namespace troupe::server {
namespace {

constexpr std::int64_t application_id = 0x54727065;  // "Trpe"
constexpr std::int64_t schema_version = 1;

}  // namespace

void create_schema(Database& database) {
  database.script(fmt::format("BEGIN; {} PRAGMA application_id = {}; PRAGMA user_version = {}; COMMIT",
                              embedded::schema_sql, application_id, schema_version)
                      .c_str());
}

void check_schema(Database& database, const std::filesystem::path& path) {
  if (database.number("PRAGMA application_id") != application_id)
    throw Error(ErrorCode::Io, fmt::format("{} is not a Troupe database; name another file", path.string()));
  if (const std::int64_t version = database.number("PRAGMA user_version"); version != schema_version) {
    throw Error(ErrorCode::Io, fmt::format("{} has schema version {}, and this Troupe reads version {}; upgrade Troupe",
                                           path.string(), version, schema_version));
  }
}

}  // namespace troupe::server
