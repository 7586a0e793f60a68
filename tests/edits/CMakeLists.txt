troupe_suite(edits
  edit_places.cpp edit_replay.cpp edit_structure.cpp edit_wording.cpp prose.cpp random_edits.cpp story_author.cpp
  story_edits.cpp story_judge.cpp story_model.cpp story_reader.cpp)
target_link_libraries(edits_tests PRIVATE troupe::testing)
