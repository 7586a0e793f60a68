file(GLOB sources CONFIGURE_DEPENDS *.cpp)
troupe_suite(save ${sources})
target_link_libraries(save_tests PRIVATE troupe::testing)
