troupe_suite(runtime bindings.cpp flows.cpp handles.cpp waking.cpp worlds.cpp)
target_link_libraries(runtime_tests PRIVATE troupe::testing)
