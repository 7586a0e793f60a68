# The C API. Its libraries pass no C++ headers or options on to their users.
set(definitions TROUPE_C_BUILDING TROUPE_C_VERSION="${PROJECT_VERSION}"
                TROUPE_C_HAS_ACTORS=$<BOOL:${TROUPE_BUILD_ACTORS}>)

# troupe::NAME, which is shared, and troupe::NAME_static: this folder, one way to translate, and the libraries for that.
function(troupe_c_libraries name translation)
  add_library(troupe_${name} SHARED $<TARGET_OBJECTS:troupe_c_folder> $<TARGET_OBJECTS:troupe_${name}_translation>)
  add_library(troupe_${name}_static STATIC)
  set(troupe_library troupe_${name}_static)
  troupe_part(${name}_translation translation/${translation})
  target_compile_definitions(troupe_${name}_translation PRIVATE ${definitions})

  foreach(each ${name} ${name}_static)
    add_library(troupe::${each} ALIAS troupe_${each})
    set_target_properties(troupe_${each} PROPERTIES EXPORT_NAME ${each} OUTPUT_NAME troupe_${name})
    target_include_directories(troupe_${each} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
    if(TROUPE_BUILD_ACTORS)
      target_link_libraries(troupe_${each} PRIVATE troupe::troupe)
    endif()
    target_link_libraries(troupe_${each} PRIVATE ${ARGN} troupe::core fmt::fmt)
  endforeach()

  set_target_properties(troupe_${name} PROPERTIES SOVERSION 0 LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
  if(WIN32)
    set_target_properties(troupe_${name} PROPERTIES PREFIX "")  # MinGW would start the name with "lib".
  elseif(CMAKE_EXECUTABLE_FORMAT STREQUAL ELF)
    set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
    # Threads keep buffers whose destructors are in the library, so it stays loaded.
    target_link_options(troupe_${name} PRIVATE LINKER:--version-script=${exports} LINKER:-z,nodelete)
    set_target_properties(troupe_${name} PROPERTIES LINK_DEPENDS ${exports})
  endif()
endfunction()

troupe_c_libraries(c without_icu.cpp)
if(TROUPE_BUILD_LOCALE)
  troupe_c_libraries(c_locale with_icu.cpp troupe::locale)
  target_sources(troupe_c_locale_static PRIVATE $<TARGET_OBJECTS:troupe_c_folder>)
endif()

set(troupe_library troupe_c_static)
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
troupe_part(c_folder ${sources})
target_compile_definitions(troupe_c_folder PRIVATE ${definitions})

# One of the project's own programs in C99. C++ links it, since that has the options of any sanitizer.
function(troupe_c_program name library)
  add_executable(${name} ${ARGN})
  set_target_properties(${name} PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF LINKER_LANGUAGE CXX)
  target_link_libraries(${name} PRIVATE ${library})
  target_compile_options(${name} PRIVATE -Wall -Wextra -Wpedantic -Wno-unused-parameter -Wno-missing-field-initializers
                                         $<$<BOOL:${TROUPE_WARNINGS_AS_ERRORS}>:-Werror>)
endfunction()
