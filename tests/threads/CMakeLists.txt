troupe_suite(threads gate.cpp saving.cpp run_queue.cpp stealing.cpp stress.cpp)
target_include_directories(threads_tests PRIVATE ${PROJECT_SOURCE_DIR})
