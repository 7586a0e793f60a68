find_package(Catch2 2 REQUIRED)

# Tests spend their time in the library, so their own code is compiled for a quick build.
add_compile_options($<$<CONFIG:Release>:-O0>)

add_library(troupe_test_main OBJECT main.cpp)
target_link_libraries(troupe_test_main PUBLIC Catch2::Catch2 troupe::troupe fmt::fmt)
target_include_directories(troupe_test_main PUBLIC ${PROJECT_SOURCE_DIR}/src ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(troupe_test_main PUBLIC TROUPE_TESTS_DIR="${CMAKE_CURRENT_SOURCE_DIR}")

# One Catch2 program, from a folder's files. They compile as one, so that Catch2 is parsed once.
function(troupe_suite name)
  add_executable(${name}_tests ${ARGN})
  target_link_libraries(${name}_tests PRIVATE troupe_test_main)
  set_target_properties(${name}_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  troupe_warnings(${name}_tests)
  add_test(NAME ${name} COMMAND ${name}_tests)
endfunction()

add_subdirectory(compiler)
add_subdirectory(vm)
add_subdirectory(core)
add_subdirectory(c)
add_subdirectory(compile_errors)
add_subdirectory(server)
add_subdirectory(simulation)
add_subdirectory(threads)
add_subdirectory(runtime)
add_subdirectory(allocation)
add_subdirectory(caf)
add_subdirectory(village)
add_subdirectory(save)
add_subdirectory(edits)
add_subdirectory(bench)

option(TROUPE_BUILD_FUZZERS "Build the libFuzzer programs, which need clang" OFF)
if(TROUPE_BUILD_FUZZERS)
  add_subdirectory(fuzz)
endif()
