troupe_glob_with_system(sources)
troupe_suite(threads ${sources})
target_include_directories(threads_tests PRIVATE ${PROJECT_SOURCE_DIR})
