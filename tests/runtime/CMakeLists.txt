# The manual's tests are in this program too, which saves parsing Catch2 once more.
troupe_suite(runtime bindings.cpp flows.cpp handles.cpp waking.cpp worlds.cpp ../docs/pages.cpp ../docs/samples.cpp)
target_link_libraries(runtime_tests PRIVATE troupe::testing)
