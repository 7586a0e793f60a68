find_package(Catch2 2 REQUIRED)

add_executable(integration_test ferry_test.cpp)
target_link_libraries(integration_test PRIVATE troupe::testing Catch2::Catch2WithMain)
target_compile_definitions(integration_test PRIVATE FERRY_INK="${CMAKE_CURRENT_SOURCE_DIR}/ferry.ink")
target_compile_options(integration_test PRIVATE $<$<CONFIG:Release>:-O0>)
troupe_warnings(integration_test)
add_test(NAME integration_test COMMAND integration_test)
