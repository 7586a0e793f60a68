add_executable(bakery bakery.cpp)
# CAF 1.1 deprecates `send` and `request` for `mail`, which 0.17.6 lacks.
target_compile_options(bakery PRIVATE $<$<CONFIG:Release>:-O0> -Wno-deprecated-declarations)
target_link_libraries(bakery PRIVATE troupe::caf)
troupe_warnings(bakery)
add_test(NAME bakery COMMAND bakery WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(bakery PROPERTIES PASS_REGULAR_EXPRESSION "left: 2.*left: 1.*left: 0.*with nothing.*with nothing.*closes")
