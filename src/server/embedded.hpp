#pragma once

#include <span>
#include <string_view>

/// Files that the build copies into the program.
namespace troupe::server::embedded {

extern const std::string_view schema_sql;
extern const std::string_view migrate_1_sql;
extern const std::string_view tables_sql;
extern const std::string_view writing_sql;
extern const std::string_view leases_sql;
extern const std::string_view upkeep_sql;
extern const std::string_view openapi_json;

struct PageFile {
  std::string_view path;  ///< From the folder `page`.
  std::string_view text;
};

extern const std::span<const PageFile> page_files;

}  // namespace troupe::server::embedded
