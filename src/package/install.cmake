# What `cmake --install` delivers. Each installation component is one .deb.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/troupe)

# Installs a target if this build has it. It gets an export file of its own, so that it can be used without the others.
function(troupe_install target component)
  if(NOT TARGET ${target})
    return()
  endif()
  get_target_property(name ${target} EXPORT_NAME)
  install(TARGETS ${target} EXPORT troupe-${name}-targets COMPONENT ${component}
          INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  install(EXPORT troupe-${name}-targets NAMESPACE troupe:: DESTINATION ${package_folder} COMPONENT ${component})
  export(EXPORT troupe-${name}-targets NAMESPACE troupe::)
  add_dependencies(troupe_programs ${target})
endfunction()

troupe_install(troupe_cli command)
troupe_install(troupe_c c)
troupe_install(troupe_c_locale c_locale)
troupe_install(troupe_core core)
troupe_install(troupe_check core)
troupe_install(troupe_locale locale)
troupe_install(troupe_locale_po locale)
troupe_install(troupe_c_locale_static locale)
troupe_install(troupe_c_static actors)
if(TROUPE_BUILD_ACTORS)
  foreach(target troupe troupe_caf troupe_testing)
    troupe_install(${target} actors)
  endforeach()
endif()

install(DIRECTORY include/troupe TYPE INCLUDE COMPONENT c FILES_MATCHING PATTERN *.h PATTERN detail EXCLUDE
        PATTERN testing EXCLUDE)
install(DIRECTORY include/troupe TYPE INCLUDE COMPONENT core FILES_MATCHING PATTERN *.hpp)
install(FILES include/troupe/troupe.ink DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/troupe COMPONENT common)

write_basic_package_version_file(troupe-config-version.cmake COMPATIBILITY SameMinorVersion)
string(COMPARE NOTEQUAL "${TROUPE_HEADERS_FROM}" "" TROUPE_BUILT_FROM_HEADERS)
configure_file(${CMAKE_CURRENT_LIST_DIR}/troupe-config.cmake package/troupe-config.cmake @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/package/troupe-config.cmake ${PROJECT_BINARY_DIR}/troupe-config-version.cmake
              ${CMAKE_CURRENT_LIST_DIR}/find_caf.cmake ${CMAKE_CURRENT_LIST_DIR}/FindCAF.cmake
              ${CMAKE_CURRENT_LIST_DIR}/from_headers.cmake
        DESTINATION ${package_folder} COMPONENT common)
file(READ LICENSE copyright)
if(TROUPE_BUILD_PO)
  string(APPEND copyright "
The troupe command links GNU gettext's libgettextpo, so that program as a whole is distributed under the GNU General
Public License, version 3 or later; see /usr/share/common-licenses/GPL-3. Of the libraries, only troupe::locale_po links it.
")
endif()
file(CONFIGURE OUTPUT package/copyright CONTENT "@copyright@" @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/package/copyright DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/doc/troupe COMPONENT common)

if(PROJECT_IS_TOP_LEVEL)
  include(${CMAKE_CURRENT_LIST_DIR}/debs.cmake)
endif()
