file(GLOB sources CONFIGURE_DEPENDS *.cpp)
troupe_suite(edits ${sources})
target_link_libraries(edits_tests PRIVATE troupe::testing)
