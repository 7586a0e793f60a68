# Only tests/platforms/check runs these, and `./dev test-on` asks for them.
add_custom_target(platform_traces)

function(troupe_platform_trace name library)
  add_executable(platform_${name} EXCLUDE_FROM_ALL ${name}.cpp)
  target_link_libraries(platform_${name} PRIVATE ${library} fmt::fmt)
  target_include_directories(platform_${name} PRIVATE ${PROJECT_SOURCE_DIR}/src)
  target_compile_definitions(platform_${name} PRIVATE TROUPE_TESTS_DIR="${PROJECT_SOURCE_DIR}/tests")
  troupe_warnings(platform_${name})
  add_dependencies(platform_traces platform_${name})
endfunction()

troupe_platform_trace(trace troupe::core)
if(TROUPE_BUILD_ACTORS)
  troupe_platform_trace(lockstep troupe::troupe)
endif()
