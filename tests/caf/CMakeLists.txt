troupe_suite(caf host_system.cpp lifetimes.cpp remote.cpp requests.cpp ../docs/caf.cpp)
target_link_libraries(caf_tests PRIVATE troupe::caf troupe::testing CAF::io)
# CAF 1.1 deprecates `send` and `request` for `mail`, which 0.17.6 lacks.
target_compile_options(caf_tests PRIVATE -Wno-deprecated-declarations)
target_compile_definitions(caf_tests PRIVATE CAF_TESTS_PROGRAM="$<TARGET_FILE:caf_tests>")

add_test(NAME caf_versions COMMAND ${CMAKE_COMMAND} -DTROUPE=${PROJECT_SOURCE_DIR} -DCOMPILER=${CMAKE_CXX_COMPILER}
                                   -P ${CMAKE_CURRENT_SOURCE_DIR}/versions.cmake)
