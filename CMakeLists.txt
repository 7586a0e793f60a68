cmake_minimum_required(VERSION 3.25)
project(troupe VERSION 0.1.0 DESCRIPTION "An actor runtime for inkle's ink" LANGUAGES CXX)

option(TROUPE_BUILD_ACTORS "Build troupe::troupe, which needs CAF, and not only troupe::core" ON)
option(TROUPE_BUILD_COMMAND "Build the troupe command, with its server" ${PROJECT_IS_TOP_LEVEL})
option(TROUPE_BUILD_TESTS "Build the command, tests, benchmarks and examples" ${PROJECT_IS_TOP_LEVEL})
option(TROUPE_WARNINGS_AS_ERRORS "Fail the build on a compiler warning" OFF)

find_package(Threads REQUIRED)
find_package(Boost 1.81 REQUIRED COMPONENTS json)
find_package(fmt REQUIRED)

if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CXX_FLAGS)
    set(CMAKE_BUILD_TYPE Release)
  endif()
endif()
set(CMAKE_CXX_EXTENSIONS OFF)

# The project's own warnings, which no consumer inherits. g++ 12 sees overreads in Boost's small_vector that
# cannot happen, and takes the files of a unity build for headers. clang 19 sees a deprecated call inside
# libstdc++ 12's stable_sort.
function(troupe_warnings target)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wno-missing-field-initializers
                                           $<$<CXX_COMPILER_ID:GNU>:-Wno-stringop-overread -Wno-subobject-linkage>
                                           $<$<CXX_COMPILER_ID:Clang>:-Wno-deprecated-declarations>
                                           $<$<BOOL:${TROUPE_WARNINGS_AS_ERRORS}>:-Werror>)
endfunction()

# One folder of the library that `troupe_library` names. It compiles as one file, which halves the build and lets small
# helpers inline. The code is position-independent, because game engines load their plug-ins as shared libraries.
function(troupe_part name)
  add_library(troupe_${name} OBJECT ${ARGN})
  set_target_properties(troupe_${name} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0 POSITION_INDEPENDENT_CODE ON)
  target_compile_features(troupe_${name} PRIVATE cxx_std_20)
  target_compile_options(troupe_${name} PRIVATE -fno-semantic-interposition)
  if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    # Or g++ clears each small struct with `rep stos`, which is slow to start.
    target_compile_options(troupe_${name} PRIVATE -mmemset-strategy=vector_loop:256:noalign,libcall:-1:noalign
                                                  -mmemcpy-strategy=vector_loop:256:noalign,libcall:-1:noalign)
  endif()
  target_include_directories(troupe_${name} PRIVATE ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src
                                                    ${PROJECT_SOURCE_DIR})
  target_link_libraries(troupe_${name} PRIVATE Boost::json fmt::fmt)
  troupe_warnings(troupe_${name})
  target_sources(${troupe_library} PRIVATE $<TARGET_OBJECTS:troupe_${name}>)
endfunction()

add_library(troupe_core STATIC)
add_library(troupe::core ALIAS troupe_core)
set_target_properties(troupe_core PROPERTIES EXPORT_NAME core)
target_compile_features(troupe_core PUBLIC cxx_std_20)
target_include_directories(troupe_core PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_libraries(troupe_core PUBLIC Boost::json PRIVATE fmt::fmt)

set(troupe_library troupe_core)
add_subdirectory(src/story)
add_subdirectory(src/compiler)
add_subdirectory(src/vm)
add_subdirectory(src/align)
add_subdirectory(src/save)
add_subdirectory(src/core)

if(TROUPE_BUILD_ACTORS)
  include(src/package/find_caf.cmake)
  if(TROUPE_CAF_PROBLEM)
    message(FATAL_ERROR "${TROUPE_CAF_PROBLEM}")
  endif()

  add_library(troupe STATIC)
  add_library(troupe::troupe ALIAS troupe)
  target_link_libraries(troupe PUBLIC troupe::core Threads::Threads PRIVATE fmt::fmt)

  set(troupe_library troupe)
  add_subdirectory(actors)
elseif(TROUPE_BUILD_COMMAND OR TROUPE_BUILD_TESTS)
  message(FATAL_ERROR "The command and the tests need the actors; turn TROUPE_BUILD_COMMAND and TROUPE_BUILD_TESTS off too")
endif()

add_subdirectory(src/c)

if(TROUPE_BUILD_COMMAND OR TROUPE_BUILD_TESTS)
  add_subdirectory(src/server)
  add_subdirectory(src/cli)
endif()

if(PROJECT_IS_TOP_LEVEL)
  include(src/package/install.cmake)
endif()

if(TROUPE_BUILD_TESTS)
  enable_language(C)
  enable_testing()
  add_subdirectory(examples)
  add_subdirectory(tests)
  add_custom_target(troupe_programs DEPENDS troupe_cli troupe_caf troupe_testing demo village)
endif()
