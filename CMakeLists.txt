cmake_minimum_required(VERSION 3.25)
project(troupe VERSION 0.1.0 DESCRIPTION "An actor runtime for inkle's ink" LANGUAGES CXX)

option(TROUPE_BUILD_TESTS "Build the tests, benchmarks and examples" ${PROJECT_IS_TOP_LEVEL})
option(TROUPE_WARNINGS_AS_ERRORS "Fail the build on a compiler warning" OFF)

find_package(Threads REQUIRED)
find_package(Boost 1.81 REQUIRED COMPONENTS json)
find_package(fmt REQUIRED)

if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
endif()
set(CMAKE_CXX_EXTENSIONS OFF)

# The project's own warnings, which no consumer inherits. g++ 12 sees overreads in Boost's
# small_vector that cannot happen.
function(troupe_warnings target)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wno-missing-field-initializers
                                           $<$<CXX_COMPILER_ID:GNU>:-Wno-stringop-overread>
                                           $<$<BOOL:${TROUPE_WARNINGS_AS_ERRORS}>:-Werror>)
endfunction()

# Each folder adds its own sources to the one library.
add_library(troupe STATIC)
add_library(troupe::troupe ALIAS troupe)
target_compile_features(troupe PUBLIC cxx_std_20)
target_include_directories(troupe PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> PRIVATE src .)
target_link_libraries(troupe PUBLIC Boost::json Threads::Threads PRIVATE fmt::fmt)
troupe_warnings(troupe)

add_subdirectory(src/story)
add_subdirectory(src/compiler)
add_subdirectory(src/vm)
add_subdirectory(src/save)
add_subdirectory(src/api)
add_subdirectory(actors)
add_subdirectory(src/server)
add_subdirectory(src/cli)

if(TROUPE_BUILD_TESTS)
  enable_testing()
  add_subdirectory(examples)
  add_subdirectory(tests)
endif()
