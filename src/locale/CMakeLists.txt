find_package(ICU REQUIRED COMPONENTS i18n uc)

# troupe::NAME, from this folder's part, and the system's libraries. The installed package gives each of those by its
# name. So it holds no path of this system's, and asks for none of them of a program that does not link this.
function(troupe_locale_library name)
  cmake_parse_arguments(PARSE_ARGV 1 given "" "USES" "SOURCES;LIBRARIES")
  set(troupe_library troupe_${name})
  add_library(${troupe_library} STATIC)
  add_library(troupe::${name} ALIAS ${troupe_library})
  set_target_properties(${troupe_library} PROPERTIES EXPORT_NAME ${name})
  target_link_libraries(${troupe_library} PUBLIC ${given_USES} PRIVATE fmt::fmt)
  foreach(library IN LISTS given_LIBRARIES)
    find_library(TROUPE_${library}_LIBRARY ${library} HINTS ${ICU_INCLUDE_DIR}/../lib REQUIRED)
    target_link_libraries(${troupe_library} PRIVATE $<BUILD_INTERFACE:${TROUPE_${library}_LIBRARY}>
                                                    $<INSTALL_INTERFACE:-l${library}>)
  endforeach()
  troupe_part(${name}_folder ${given_SOURCES})
endfunction()

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
troupe_locale_library(locale SOURCES ${sources} USES troupe::core LIBRARIES icui18n icuuc pugixml csv)
target_include_directories(troupe_locale_folder SYSTEM PRIVATE ${ICU_INCLUDE_DIRS})

if(TROUPE_BUILD_PO)
  troupe_locale_library(locale_po SOURCES po/po.cpp USES troupe::locale LIBRARIES gettextpo)
endif()
