troupe_suite(save
  edits.cpp files.cpp format.cpp golden.cpp handles.cpp import.cpp protocol.cpp
  save_state.cpp simulation.cpp)
target_link_libraries(save_tests PRIVATE troupe::testing)
