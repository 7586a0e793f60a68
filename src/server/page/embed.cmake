# Writes the page's files into page_files.cpp. That is done when CMake configures, since clang-tidy runs without a build.

function(embed_page_file name path)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
  file(READ ${path} text)
  set(page_entries "${page_entries}{\"${name}\", R\"embedded(${text})embedded\"sv},\n" PARENT_SCOPE)
endfunction()

file(GLOB_RECURSE page_files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_LIST_DIR} page/*.html page/*.css page/*.js)
foreach(file ${page_files})
  embed_page_file(${file} ${CMAKE_CURRENT_LIST_DIR}/${file})
endforeach()
# The checker's report draws the same map.
embed_page_file(writer/knot-map.js ${PROJECT_SOURCE_DIR}/src/check/page/map.js)

file(CONFIGURE OUTPUT page_files.cpp @ONLY CONTENT [[#include "embedded.hpp"
using namespace std::literals;
using troupe::server::embedded::PageFile;
constexpr PageFile all_page_files[]{
@page_entries@};
const std::span<const PageFile> troupe::server::embedded::page_files = all_page_files;
]])
