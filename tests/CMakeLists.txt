find_package(Catch2 2 REQUIRED)

# Tests spend their time in the library, so their own code is compiled for a quick build.
add_compile_options($<$<NOT:$<BOOL:${MSVC}>>:-O0>)

if(TROUPE_HEADERS_FROM)
  # An object and no archive, since MinGW's ar takes a minute to index it.
  add_library(catch_main OBJECT main.cpp)
  add_library(Catch2::Catch2WithMain ALIAS catch_main)
  target_link_libraries(catch_main PUBLIC Catch2::Catch2 INTERFACE $<TARGET_OBJECTS:catch_main>)
endif()

add_library(troupe_test_main INTERFACE)
target_link_libraries(troupe_test_main INTERFACE Catch2::Catch2WithMain $<TARGET_NAME_IF_EXISTS:troupe> troupe::core
                                                 fmt::fmt)
target_include_directories(troupe_test_main INTERFACE ${PROJECT_SOURCE_DIR}/src ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(troupe_test_main INTERFACE TROUPE_TESTS_DIR="${CMAKE_CURRENT_SOURCE_DIR}")

# One Catch2 program, from a folder's files. They compile as one, so that Catch2 is parsed once.
# A build without the actors leaves out the files that make a runtime.
function(troupe_suite name)
  add_executable(${name}_tests)
  foreach(source ${ARGN})
    file(STRINGS ${source} runtimes REGEX "TestRuntime|Runtime [a-z_]+[({;]")
    if(TROUPE_BUILD_ACTORS OR NOT runtimes)
      target_sources(${name}_tests PRIVATE ${source})
    endif()
  endforeach()
  target_link_libraries(${name}_tests PRIVATE troupe_test_main)
  set_target_properties(${name}_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  troupe_warnings(${name}_tests)
  add_test(NAME ${name} COMMAND ${name}_tests)
endfunction()

add_subdirectory(compiler)
add_subdirectory(vm)
add_subdirectory(core)
add_subdirectory(c)
add_subdirectory(save)
add_subdirectory(edits)
add_subdirectory(check)
add_subdirectory(platforms)

if(TROUPE_BUILD_ACTORS)
  add_subdirectory(simulation)
  add_subdirectory(threads)
  add_subdirectory(runtime)
  if(NOT WIN32)
    add_subdirectory(allocation)
  endif()
  add_subdirectory(caf)
  add_subdirectory(village)
endif()

if(TROUPE_BUILD_SERVER)
  add_test(NAME tutorial COMMAND python3 ${CMAKE_CURRENT_SOURCE_DIR}/docs/tutorial.py $<TARGET_FILE_DIR:smithy>)
  add_subdirectory(compile_errors)
  add_subdirectory(server)
  add_subdirectory(cluster)
  add_subdirectory(bench)
endif()

if(TROUPE_BUILD_PO AND TROUPE_BUILD_ACTORS)
  add_subdirectory(locale)
endif()

option(TROUPE_BUILD_FUZZERS "Build the libFuzzer programs, which need clang" OFF)
if(TROUPE_BUILD_FUZZERS)
  add_subdirectory(fuzz)
endif()
