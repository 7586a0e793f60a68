add_executable(platform_trace trace.cpp)
target_link_libraries(platform_trace PRIVATE troupe::core fmt::fmt)
target_include_directories(platform_trace PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_compile_definitions(platform_trace PRIVATE TROUPE_TESTS_DIR="${PROJECT_SOURCE_DIR}/tests")
troupe_warnings(platform_trace)
# Only tests/platforms/check runs it, and that asks for it.
set_target_properties(platform_trace PROPERTIES EXCLUDE_FROM_ALL ON)
