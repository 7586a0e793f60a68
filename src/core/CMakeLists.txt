troupe_part(core_folder
  direct.cpp direct_core.cpp entries.cpp environment.cpp flow_record.cpp host_calls.cpp host_scope.cpp
  journal_writer.cpp json.cpp load_plan.cpp loaded_state.cpp pipeline.cpp preview_load.cpp recipes.cpp
  rehydration.cpp resource_store.cpp roots.cpp setup.cpp story.cpp value.cpp variables.cpp)
