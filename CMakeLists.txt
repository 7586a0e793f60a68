cmake_minimum_required(VERSION 3.25)
project(troupe VERSION 0.1.0 DESCRIPTION "An actor runtime for inkle's ink" LANGUAGES CXX)

include(CMakeDependentOption)
option(TROUPE_BUILD_ACTORS "Build troupe::troupe, which needs CAF, and not only troupe::core" ON)
option(TROUPE_BUILD_COMMAND "Build the troupe command" ${PROJECT_IS_TOP_LEVEL})
option(TROUPE_BUILD_TESTS "Build the command, tests, benchmarks and examples" ${PROJECT_IS_TOP_LEVEL})
option(TROUPE_BUILD_LOCALE "Build troupe::locale, which translates stories and needs ICU" ${PROJECT_IS_TOP_LEVEL})
cmake_dependent_option(TROUPE_BUILD_PO "Build troupe::locale_po, whose libgettextpo is under the GPL"
                       ${PROJECT_IS_TOP_LEVEL} TROUPE_BUILD_LOCALE OFF)
cmake_dependent_option(TROUPE_BUILD_SERVER "Build the command's server" ON "TROUPE_BUILD_ACTORS;NOT WIN32" OFF)
option(TROUPE_INSTALL "Install Troupe, which a project that exports a target that links it needs" ON)
option(TROUPE_WARNINGS_AS_ERRORS "Fail the build on a compiler warning" OFF)
set(TROUPE_HEADERS_FROM "" CACHE PATH "A folder with the headers of Boost and fmt, to use in place of their libraries")

if(TROUPE_HEADERS_FROM)
  include(src/package/from_headers.cmake)
endif()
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
  if(MSVC)
    return()
  endif()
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
  # Each operation on floats rounds once, as written, so that every platform gets the same results.
  if(NOT MSVC)
    target_compile_options(troupe_${name} PRIVATE -fno-fast-math -ffp-contract=off -fno-semantic-interposition)
  endif()
  if(CMAKE_EXECUTABLE_FORMAT STREQUAL ELF)
    # A step makes many short calls to the C library, and more from a shared library, to find thread-local variables.
    target_compile_options(troupe_${name} PRIVATE -fno-plt)
  endif()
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

# Lists this folder's sources, with those in its posix/ or windows/. <windows.h> defines many plain words as macros, so
# the latter stay out of unity builds.
function(troupe_glob_with_system variable)
  if(WIN32)
    file(GLOB system CONFIGURE_DEPENDS windows/*.cpp)
    set_source_files_properties(${system} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_DEFINITIONS NOMINMAX=1)
  else()
    file(GLOB system CONFIGURE_DEPENDS posix/*.cpp)
  endif()
  file(GLOB common CONFIGURE_DEPENDS *.cpp)
  set(${variable} ${common} ${system} PARENT_SCOPE)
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
if(TROUPE_HEADERS_FROM)
  file(CONFIGURE OUTPUT boost_json.cpp CONTENT "#include <boost/json/src.hpp>")
  troupe_part(boost_json ${PROJECT_BINARY_DIR}/boost_json.cpp)
endif()

add_subdirectory(src/check)

if(TROUPE_BUILD_LOCALE)
  add_subdirectory(src/locale)
endif()

if(TROUPE_BUILD_ACTORS)
  include(src/package/find_caf.cmake)
  if(TROUPE_CAF_PROBLEM)
    message(FATAL_ERROR "${TROUPE_CAF_PROBLEM} To build without the actors, set TROUPE_BUILD_ACTORS to OFF.")
  endif()

  add_library(troupe STATIC)
  add_library(troupe::troupe ALIAS troupe)
  set_target_properties(troupe PROPERTIES EXPORT_NAME troupe)
  target_link_libraries(troupe PUBLIC troupe::core Threads::Threads PRIVATE fmt::fmt)

  set(troupe_library troupe)
  add_subdirectory(actors)
elseif(TROUPE_BUILD_TESTS)
  # The core's tests use the part of the test kit that needs no runtime.
  add_library(troupe_testing STATIC actors/testing/helpers.cpp)
  add_library(troupe::testing ALIAS troupe_testing)
  target_link_libraries(troupe_testing PUBLIC troupe::check PRIVATE fmt::fmt)
endif()

add_subdirectory(src/c)

if(TROUPE_BUILD_COMMAND OR TROUPE_BUILD_TESTS)
  if(TROUPE_BUILD_SERVER)
    add_subdirectory(src/server)
  endif()
  add_subdirectory(src/cli)
endif()

# All that is installed, and the examples that the manual runs.
add_custom_target(troupe_programs)
if(TROUPE_INSTALL)
  include(src/package/install.cmake)
endif()

if(TROUPE_BUILD_TESTS)
  enable_language(C)
  enable_testing()
  add_subdirectory(examples)
  add_subdirectory(tests)
  if(TROUPE_BUILD_ACTORS)
    add_dependencies(troupe_programs demo village)
  endif()
endif()
