# Writes the page's `files`, which are paths from this folder, into the C++ file `output`.

# The checker's report draws the same map.
file(READ ${knot_map} text)
set(entries "{\"writer/knot-map.js\", R\"embedded(${text})embedded\"sv},\n")
foreach(file ${files})
  file(READ ${CMAKE_CURRENT_LIST_DIR}/${file} text)
  string(APPEND entries "{\"${file}\", R\"embedded(${text})embedded\"sv},\n")
endforeach()
file(WRITE ${output} "#include \"embedded.hpp\"
using namespace std::literals;
using troupe::server::embedded::PageFile;
constexpr PageFile all_page_files[]{\n${entries}};
const std::span<const PageFile> troupe::server::embedded::page_files = all_page_files;\n")
