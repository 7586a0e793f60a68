troupe_suite(simulation
  both_ways.cpp collection.cpp corners.cpp journal.cpp kit.cpp serial_replay.cpp ticks.cpp wakes.cpp)
target_link_libraries(simulation_tests PRIVATE troupe::testing)
# The checks look inside the actors, to scan their roots and to learn the order of commits.
target_include_directories(simulation_tests PRIVATE ${PROJECT_SOURCE_DIR})
