troupe_suite(save
  carrying.cpp counts.cpp edits.cpp files.cpp format.cpp frames.cpp golden.cpp handles.cpp import.cpp offers.cpp protocol.cpp
  save_state.cpp simulation.cpp source_map.cpp)
target_link_libraries(save_tests PRIVATE troupe::testing)
