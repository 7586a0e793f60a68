troupe_suite(simulation kit.cpp)
target_link_libraries(simulation_tests PRIVATE troupe::testing)
