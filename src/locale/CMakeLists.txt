find_package(ICU REQUIRED COMPONENTS i18n uc)

add_library(troupe_locale STATIC)
add_library(troupe::locale ALIAS troupe_locale)
set_target_properties(troupe_locale PROPERTIES EXPORT_NAME locale)
target_link_libraries(troupe_locale PUBLIC troupe::core PRIVATE fmt::fmt)

# The installed package gives each library by its name. So it holds no path of this system's, and asks for none of
# them of a program that does not link this.
function(troupe_locale_links)
  foreach(name IN LISTS ARGN)
    find_library(TROUPE_${name}_LIBRARY ${name} HINTS ${ICU_INCLUDE_DIR}/../lib REQUIRED)
    target_link_libraries(troupe_locale PRIVATE $<BUILD_INTERFACE:${TROUPE_${name}_LIBRARY}> $<INSTALL_INTERFACE:-l${name}>)
  endforeach()
endfunction()
troupe_locale_links(icui18n icuuc pugixml csv)

set(troupe_library troupe_locale)
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
troupe_part(locale_folder ${sources})
target_include_directories(troupe_locale_folder SYSTEM PRIVATE ${ICU_INCLUDE_DIRS})

if(TROUPE_WITH_PO)
  troupe_locale_links(gettextpo)
  target_sources(troupe_locale_folder PRIVATE po/po.cpp)
  target_compile_definitions(troupe_locale_folder PRIVATE TROUPE_WITH_PO)
endif()
