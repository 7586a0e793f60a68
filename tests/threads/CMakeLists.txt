troupe_suite(threads gate.cpp run_queue.cpp saving.cpp stress.cpp)
target_include_directories(threads_tests PRIVATE ${PROJECT_SOURCE_DIR})
