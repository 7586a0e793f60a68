troupe_glob_with_system(sources)
troupe_suite(save ${sources})
target_link_libraries(save_tests PRIVATE troupe::testing)
