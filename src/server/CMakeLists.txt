find_package(OpenSSL REQUIRED COMPONENTS Crypto)
find_package(SQLite3 3.38 REQUIRED)

foreach(file store/schema.sql routes/openapi.json page/index.html page/player.js page/player.css)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  file(READ ${file} text)
  cmake_path(GET file FILENAME name)
  string(MAKE_C_IDENTIFIER ${name} name)
  string(APPEND embedded "const std::string_view troupe::server::embedded::${name} = R\"embedded(${text})embedded\";\n")
endforeach()
file(CONFIGURE OUTPUT embedded.cpp CONTENT "#include \"embedded.hpp\"\n@embedded@" @ONLY)

add_library(troupe_server STATIC
  http.cpp log.cpp metrics.cpp secrets.cpp server.cpp ${CMAKE_CURRENT_BINARY_DIR}/embedded.cpp
  routes/fields.cpp routes/flow_routes.cpp routes/openapi.cpp routes/route.cpp routes/router.cpp
  routes/service_routes.cpp routes/story_routes.cpp routes/stream_routes.cpp routes/values.cpp routes/world_routes.cpp
  house/arrivals.cpp house/audience.cpp house/departures.cpp house/edition.cpp house/house.cpp house/kinds.cpp
  house/recorder.cpp house/preview.cpp house/alarms.cpp house/world_plan.cpp
  store/backup.cpp store/committer.cpp store/schema.cpp store/sqlite.cpp store/sqlite_store.cpp)
# They share their heavy headers, so they compile as one. Beast has a file of its own.
set_target_properties(troupe_server PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
set_source_files_properties(http.cpp ${CMAKE_CURRENT_BINARY_DIR}/embedded.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_include_directories(troupe_server PRIVATE . INTERFACE ..)
target_link_libraries(troupe_server PUBLIC troupe::troupe PRIVATE fmt::fmt OpenSSL::Crypto SQLite::SQLite3)
troupe_warnings(troupe_server)
