find_package(CLI11 REQUIRED)

troupe_glob_with_system(sources)
if(NOT TROUPE_BUILD_SERVER)
  list(FILTER sources EXCLUDE REGEX "/serve[^/]*$")
endif()
add_executable(troupe_cli ${sources})
add_executable(troupe::cli ALIAS troupe_cli)
set_target_properties(troupe_cli PROPERTIES OUTPUT_NAME troupe EXPORT_NAME cli UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_compile_definitions(troupe_cli PRIVATE TROUPE_VERSION="${PROJECT_VERSION}"
                           TROUPE_HAS_ACTORS=$<BOOL:${TROUPE_BUILD_ACTORS}> TROUPE_HAS_SERVER=$<BOOL:${TROUPE_BUILD_SERVER}>
                           TROUPE_HAS_PO=$<BOOL:${TROUPE_BUILD_PO}>)
target_link_libraries(troupe_cli PRIVATE $<TARGET_NAME_IF_EXISTS:troupe_server> $<TARGET_NAME_IF_EXISTS:troupe>
                                         troupe::check CLI11::CLI11 fmt::fmt)
target_include_directories(troupe_cli PRIVATE ${PROJECT_SOURCE_DIR}/src)
troupe_warnings(troupe_cli)

if(TROUPE_BUILD_LOCALE)
  target_sources(troupe_cli PRIVATE locale/catalogs.cpp locale/strings.cpp)
  target_link_libraries(troupe_cli PRIVATE $<TARGET_NAME_IF_EXISTS:troupe_locale_po> troupe::locale)
else()
  target_sources(troupe_cli PRIVATE no_locale/translation.cpp)
endif()
