find_package(CLI11 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(troupe_cli ${sources})
add_executable(troupe::cli ALIAS troupe_cli)
set_target_properties(troupe_cli PROPERTIES OUTPUT_NAME troupe EXPORT_NAME cli UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_compile_definitions(troupe_cli PRIVATE TROUPE_VERSION="${PROJECT_VERSION}")
target_link_libraries(troupe_cli PRIVATE troupe_server troupe::troupe CLI11::CLI11 fmt::fmt)
troupe_warnings(troupe_cli)
