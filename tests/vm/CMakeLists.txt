# The command's tests are in this program too, which saves parsing Catch2 once more.
# They need a shell, so for another platform tests/platforms/check runs this machine's copy on that platform's command.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
if(TROUPE_BUILD_SERVER)
  file(GLOB command_tests CONFIGURE_DEPENDS ../cli/*.cpp)
  list(APPEND sources ${command_tests} ../../src/cli/terminal.cpp ../../src/cli/posix/console.cpp)
endif()
troupe_suite(vm ${sources})
target_compile_definitions(vm_tests PRIVATE TROUPE_COMMAND="$<TARGET_FILE:troupe_cli>")
add_dependencies(vm_tests troupe_cli)
target_link_libraries(vm_tests PRIVATE troupe::testing)
