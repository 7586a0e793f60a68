#include <fmt/core.h>

#include <troupe/error.hpp>

#include "server.hpp"
#include "store/file.hpp"
#include "store/schema.hpp"

namespace troupe::server {

void back_up(const std::filesystem::path& database, const std::filesystem::path& copy) {
  Database source(database, SQLITE_OPEN_READONLY);
  check_schema(source, database);
  if (exists(copy)) throw Error(ErrorCode::Io, fmt::format("{} exists already; name a new file", copy.string()));
  // The copy gets its name only when it is whole.
  const std::filesystem::path partial = absolute(copy) += ".partial";
  const File file(partial, O_WRONLY | O_CREAT | O_TRUNC);
  try {
    source.run("VACUUM INTO ?", partial.string());
    file.sync();
  } catch (const Error&) {
    remove(partial);
    throw;
  }
  rename(partial, copy);
  File(partial.parent_path(), O_RDONLY).sync();
}

}  // namespace troupe::server
