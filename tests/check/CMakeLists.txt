file(GLOB sources CONFIGURE_DEPENDS *.cpp)
if(NOT TROUPE_BUILD_SERVER)  # The command's tests need a shell.
  list(FILTER sources EXCLUDE REGEX "/commands.cpp$")
endif()
troupe_suite(check ${sources} ../docs/checking/shop.cpp)
target_link_libraries(check_tests PRIVATE troupe::testing)
target_compile_definitions(check_tests PRIVATE TROUPE_COMMAND="$<TARGET_FILE:troupe_cli>")
add_dependencies(check_tests troupe_cli)
