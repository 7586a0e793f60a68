# What CPack delivers. Boost 1.81's headers replace Debian's default Boost, so only the C++ libraries ask for them.
set(CPACK_GENERATOR DEB)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The Troupe project")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_COMPONENTS_ALL "")

macro(troupe_deb component name description depends)
  string(TOUPPER ${component} key)
  list(APPEND CPACK_COMPONENTS_ALL ${component})
  set(CPACK_DEBIAN_${key}_PACKAGE_NAME ${name})
  set(CPACK_DEBIAN_${key}_DESCRIPTION "${description}")
  set(CPACK_DEBIAN_${key}_PACKAGE_DEPENDS "${depends}")
  if(NOT "${name}" STREQUAL troupe)
    # One package of that name once held all these files.
    set(CPACK_DEBIAN_${key}_PACKAGE_REPLACES troupe)
    install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/doc/${name} RENAME copyright COMPONENT ${component}
            EXCLUDE_FROM_ALL)
  endif()
endmacro()

set(same "(= ${PROJECT_VERSION})")
troupe_deb(common troupe-common "The standard include troupe.ink, and the CMake package." "")
troupe_deb(command troupe "The troupe command, with its server." "troupe-common ${same}, libpq5")
troupe_deb(c libtroupe-c-dev "The C library, shared, with its header." "troupe-common ${same}")
# These libraries are static, so a program that uses one links what it uses too.
troupe_deb(core libtroupe-core-dev "The C++ headers, and the library that needs no threads."
           "troupe-common ${same}, libboost1.81-dev, libboost-json1.81-dev, libfmt-dev")
troupe_deb(actors libtroupe-dev "The C++ library with its actors, the test kit, and the static C library."
           "libtroupe-core-dev ${same}, libtroupe-c-dev ${same}, libcaf-dev")
if(TARGET troupe_locale)
  troupe_deb(c_locale libtroupe-c-locale-dev "The C library, shared, with translation." "libtroupe-c-dev ${same}")
  troupe_deb(locale libtroupe-locale-dev "The static libraries that translate stories."
             "libtroupe-dev ${same}, libcsv-dev, libicu-dev, libpugixml-dev")
  set(CPACK_DEBIAN_LOCALE_PACKAGE_SUGGESTS libgettextpo-dev)
endif()
set(CPACK_DEBIAN_ACTORS_PACKAGE_SUGGESTS catch2)
include(CPack)
