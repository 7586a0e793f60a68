find_package(Boost 1.81 REQUIRED COMPONENTS url)
find_package(OpenSSL REQUIRED COMPONENTS Crypto)
find_package(PostgreSQL 14 REQUIRED)
find_package(SQLite3 3.38 REQUIRED)

foreach(file store/sqlite/schema.sql store/sqlite/migrate_1.sql store/postgres/tables.sql store/postgres/writing.sql
             store/postgres/leases.sql store/postgres/upkeep.sql routes/openapi.json)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  file(READ ${file} text)
  cmake_path(GET file FILENAME name)
  string(MAKE_C_IDENTIFIER ${name} name)
  string(APPEND embedded "const std::string_view troupe::server::embedded::${name} = R\"embedded(${text})embedded\";\n")
endforeach()
file(CONFIGURE OUTPUT embedded.cpp CONTENT "#include \"embedded.hpp\"\n@embedded@" @ONLY)

include(page/embed.cmake)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
file(GLOB http_sources CONFIGURE_DEPENDS http/*.cpp)
file(GLOB_RECURSE store_sources CONFIGURE_DEPENDS store/*.cpp)
add_library(troupe_server STATIC ${sources} ${CMAKE_CURRENT_BINARY_DIR}/embedded.cpp
            ${CMAKE_CURRENT_BINARY_DIR}/page_files.cpp)
# Files that share their heavy headers compile as one. Only http/ has Beast's.
set_target_properties(troupe_server PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
set_source_files_properties(${sources} PROPERTIES UNITY_GROUP server)
set_source_files_properties(${http_sources} PROPERTIES UNITY_GROUP http)
set_source_files_properties(${store_sources} PROPERTIES UNITY_GROUP store)
target_include_directories(troupe_server PRIVATE . ${PostgreSQL_INCLUDE_DIRS} INTERFACE ..)
target_link_libraries(troupe_server PUBLIC troupe::troupe PRIVATE troupe::check Boost::url fmt::fmt OpenSSL::Crypto
                      SQLite::SQLite3 ${CMAKE_DL_LIBS})
if(TROUPE_BUILD_LOCALE)
  target_link_libraries(troupe_server PRIVATE troupe::locale)
endif()
target_compile_definitions(troupe_server PRIVATE TROUPE_HAS_LOCALE=$<BOOL:${TROUPE_BUILD_LOCALE}>)
troupe_warnings(troupe_server)
# g++ 12 takes the allocator of Asio's coroutine frames for a mismatched pair, once it has inlined half of it.
target_compile_options(troupe_server PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-mismatched-new-delete>)
