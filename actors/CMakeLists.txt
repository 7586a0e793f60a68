troupe_part(actors
  addresses.cpp admission.cpp collector_actor.cpp flow.cpp flow_actor.cpp flow_table.cpp gate.cpp load_coordinator.cpp
  registry_actor.cpp save_coordinator.cpp saving.cpp sleepers.cpp step.cpp tick.cpp waking.cpp world.cpp world_actor.cpp
  world_core.cpp
  access.cpp frame_loop.cpp pump.cpp run_queue.cpp runtime.cpp subscribers.cpp)

add_subdirectory(caf)
add_subdirectory(testing)
