file(GLOB sources CONFIGURE_DEPENDS *.cpp)
troupe_suite(caf ${sources} ../docs/caf.cpp)
target_link_libraries(caf_tests PRIVATE troupe::testing CAF::io)
troupe_caf_host(caf_tests caf)
target_compile_definitions(caf_tests PRIVATE CAF_TESTS_PROGRAM="$<TARGET_FILE:caf_tests>")

# It configures a project with the system's libraries.
if(NOT CMAKE_CROSSCOMPILING AND NOT TROUPE_HEADERS_FROM)
  add_test(NAME caf_versions COMMAND ${CMAKE_COMMAND} -DTROUPE=${PROJECT_SOURCE_DIR} -DCOMPILER=${CMAKE_CXX_COMPILER}
                                     -DGENERATOR=${CMAKE_GENERATOR} -P ${CMAKE_CURRENT_SOURCE_DIR}/versions.cmake)
endif()
