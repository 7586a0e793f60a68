# The C API, as a static and a shared library. Neither passes C++ headers or options on to its users.
add_library(troupe_c_static STATIC)
add_library(troupe_c SHARED)

set(troupe_library troupe_c_static)
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
troupe_part(c_folder ${sources})
target_compile_definitions(troupe_c_folder PRIVATE TROUPE_C_BUILDING TROUPE_C_VERSION="${PROJECT_VERSION}"
                                                   TROUPE_C_HAS_ACTORS=$<BOOL:${TROUPE_BUILD_ACTORS}>)
target_sources(troupe_c PRIVATE $<TARGET_OBJECTS:troupe_c_folder>)

foreach(name c c_static)
  add_library(troupe::${name} ALIAS troupe_${name})
  set_target_properties(troupe_${name} PROPERTIES EXPORT_NAME ${name} OUTPUT_NAME troupe_c)
  target_include_directories(troupe_${name} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
  if(TROUPE_BUILD_ACTORS)
    target_link_libraries(troupe_${name} PRIVATE troupe::troupe)
  endif()
  target_link_libraries(troupe_${name} PRIVATE troupe::core fmt::fmt)
endforeach()

set_target_properties(troupe_c PROPERTIES SOVERSION 0 LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
if(WIN32)
  set_target_properties(troupe_c PROPERTIES PREFIX "")  # MinGW would start the name with "lib".
elseif(CMAKE_EXECUTABLE_FORMAT STREQUAL ELF)
  # Threads keep buffers whose destructors are in the library, so it stays loaded.
  target_link_options(troupe_c PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map
                                       LINKER:-z,nodelete)
  set_target_properties(troupe_c PROPERTIES LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
endif()

# One of the project's own programs in C99. C++ links it, since that has the options of any sanitizer.
function(troupe_c_program name library)
  add_executable(${name} ${ARGN})
  set_target_properties(${name} PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF LINKER_LANGUAGE CXX)
  target_link_libraries(${name} PRIVATE ${library})
  target_compile_options(${name} PRIVATE -Wall -Wextra -Wpedantic -Wno-unused-parameter -Wno-missing-field-initializers
                                         $<$<BOOL:${TROUPE_WARNINGS_AS_ERRORS}>:-Werror>)
endfunction()
