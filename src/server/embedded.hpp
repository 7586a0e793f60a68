#pragma once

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
extern const std::string_view index_html;
extern const std::string_view player_js;
extern const std::string_view player_css;

}  // namespace troupe::server::embedded
