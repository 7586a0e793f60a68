# What `cmake --install` and CPack deliver.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/troupe)

install(TARGETS troupe_core EXPORT troupe INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
if(TROUPE_BUILD_ACTORS)
  install(TARGETS troupe troupe_caf troupe_testing EXPORT troupe)
endif()
if(TARGET troupe_cli)
  install(TARGETS troupe_cli EXPORT troupe)
endif()
install(DIRECTORY include/troupe TYPE INCLUDE)
install(FILES LICENSE TYPE DOC RENAME copyright)
install(EXPORT troupe NAMESPACE troupe:: FILE troupe-targets.cmake DESTINATION ${package_folder})

write_basic_package_version_file(troupe-config-version.cmake COMPATIBILITY SameMinorVersion)
configure_file(${CMAKE_CURRENT_LIST_DIR}/troupe-config.cmake troupe-config.cmake @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/troupe-config.cmake ${PROJECT_BINARY_DIR}/troupe-config-version.cmake
              ${CMAKE_CURRENT_LIST_DIR}/find_caf.cmake ${CMAKE_CURRENT_LIST_DIR}/FindCAF.cmake
        DESTINATION ${package_folder})

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The Troupe project")
set(CPACK_PACKAGE_DESCRIPTION "The troupe command, and the C++ library with its test kit.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# The library is static, so a program that uses it links these too.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libboost1.81-dev, libboost-json1.81-dev, libcaf-dev, libfmt-dev")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS catch2)
include(CPack)
