# Takes Boost, fmt, CLI11 and Catch2 from the headers in TROUPE_HEADERS_FROM, for a toolchain that their installed
# libraries were not built for. `find_package` then finds these targets. Boost.JSON is compiled into troupe::core.
if(TARGET Boost::json)
  return()
endif()

# The folder may also hold another system's C library, so only these four are put in the compiler's sight.
set(troupe_headers ${CMAKE_BINARY_DIR}/troupe_headers)
file(MAKE_DIRECTORY ${troupe_headers})
foreach(folder boost fmt CLI catch2)
  file(CREATE_LINK ${TROUPE_HEADERS_FROM}/${folder} ${troupe_headers}/${folder} SYMBOLIC)
endforeach()

foreach(target Boost::json fmt::fmt CLI11::CLI11 Catch2::Catch2)
  add_library(${target} INTERFACE IMPORTED GLOBAL)
  target_include_directories(${target} INTERFACE ${troupe_headers})
  string(REGEX REPLACE "::.*" "" package ${target})
  string(TOLOWER ${package} package)
  file(WRITE ${CMAKE_FIND_PACKAGE_REDIRECTS_DIR}/${package}-config.cmake "")
  file(WRITE ${CMAKE_FIND_PACKAGE_REDIRECTS_DIR}/${package}-config-version.cmake "set(PACKAGE_VERSION_COMPATIBLE TRUE)")
endforeach()
target_compile_definitions(Boost::json INTERFACE BOOST_ALL_NO_LIB)
target_compile_definitions(fmt::fmt INTERFACE FMT_HEADER_ONLY)
