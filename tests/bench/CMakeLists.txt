find_package(benchmark REQUIRED)

add_custom_target(troupe_benchmarks)
add_dependencies(troupe_benchmarks c_bench)

# One optimised program, built only on request.
function(troupe_benchmark name)
  add_executable(${name} EXCLUDE_FROM_ALL ${ARGN})
  target_compile_options(${name} PRIVATE $<$<CONFIG:Release>:-O2>)
  target_link_libraries(${name} PRIVATE troupe::troupe fmt::fmt)
  troupe_warnings(${name})
  add_dependencies(troupe_benchmarks ${name})
endfunction()

# It counts the heap by replacing `operator new`, so it is a program of its own.
troupe_benchmark(compile_bench compile.cpp)
target_include_directories(compile_bench PRIVATE ${PROJECT_SOURCE_DIR}/src)

troupe_benchmark(ticks_bench ticks.cpp)
target_compile_definitions(ticks_bench PRIVATE TROUPE_TICKS_STORY="${CMAKE_CURRENT_SOURCE_DIR}/ticks.ink")
target_link_libraries(ticks_bench PRIVATE benchmark::benchmark)

if(TROUPE_BUILD_LOCALE)
  troupe_benchmark(features_bench features.cpp)
  target_include_directories(features_bench PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(features_bench PRIVATE benchmark::benchmark troupe::c_locale troupe::check troupe::locale)
  set_target_properties(features_bench PROPERTIES BUILD_RPATH_USE_ORIGIN ON)
endif()

troupe_benchmark(runaways_bench runaways.cpp)
target_include_directories(runaways_bench PRIVATE ${PROJECT_SOURCE_DIR}/tests)

troupe_benchmark(lockstep_bench lockstep.cpp)
troupe_benchmark(contention_bench contention.cpp)
troupe_benchmark(align_bench align.cpp)
troupe_benchmark(save_bench save.cpp)
troupe_benchmark(server_load server_load.cpp)

troupe_benchmark(messages_bench messages.cpp)
troupe_caf_host(messages_bench)
