troupe_part(core_folder
  direct.cpp direct_core.cpp direct_save.cpp flow_record.cpp host_calls.cpp host_scope.cpp json.cpp loaded_state.cpp
  preview_load.cpp recipes.cpp rehydration.cpp resource_store.cpp roots.cpp setup.cpp story.cpp value.cpp
  variables.cpp)
