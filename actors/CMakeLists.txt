find_path(CAF_INCLUDE_DIR caf/all.hpp REQUIRED)
find_library(CAF_CORE_LIBRARY caf_core REQUIRED)

troupe_part(actors
  collector_actor.cpp flow.cpp flow_actor.cpp flow_waking.cpp frame_loop.cpp gate.cpp journal.cpp load_coordinator.cpp
  pump.cpp registry_actor.cpp roster.cpp run_queue.cpp runtime.cpp save_coordinator.cpp saving.cpp sleepers.cpp step.cpp
  tick.cpp world.cpp world_actor.cpp world_core.cpp)

troupe_part(caf_adapter caf_adapter.cpp)
target_include_directories(troupe_caf_adapter SYSTEM PRIVATE ${CAF_INCLUDE_DIR})
target_link_libraries(troupe PRIVATE ${CAF_CORE_LIBRARY})

add_subdirectory(testing)
