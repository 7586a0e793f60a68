troupe_part(actors
  collector_actor.cpp flow.cpp flow_actor.cpp flow_waking.cpp frame_loop.cpp gate.cpp journal.cpp load_coordinator.cpp
  pump.cpp registry_actor.cpp roster.cpp run_queue.cpp runtime.cpp save_coordinator.cpp saving.cpp sleepers.cpp step.cpp
  tick.cpp world.cpp world_actor.cpp world_core.cpp
  access.cpp subscribers.cpp)

add_subdirectory(caf)
add_subdirectory(testing)
