# The command's tests are in this program too, which saves parsing Catch2 once more.
file(GLOB sources CONFIGURE_DEPENDS *.cpp ../cli/*.cpp)
troupe_suite(vm ${sources} ${PROJECT_SOURCE_DIR}/src/cli/terminal.cpp)
target_compile_definitions(vm_tests PRIVATE TROUPE_COMMAND="$<TARGET_FILE:troupe_cli>")
add_dependencies(vm_tests troupe_cli)
target_link_libraries(vm_tests PRIVATE troupe::testing)
