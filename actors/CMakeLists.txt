find_path(CAF_INCLUDE_DIR caf/all.hpp REQUIRED)
find_library(CAF_CORE_LIBRARY caf_core REQUIRED)

target_include_directories(troupe SYSTEM PRIVATE ${CAF_INCLUDE_DIR})
target_link_libraries(troupe PRIVATE ${CAF_CORE_LIBRARY})
target_sources(troupe PRIVATE caf_adapter.cpp collector_actor.cpp flow.cpp flow_actor.cpp frame_loop.cpp gate.cpp journal.cpp 
load_coordinator.cpp pump.cpp registry_actor.cpp roster.cpp run_queue.cpp runtime.cpp save_coordinator.cpp saving.cpp sleepers.cpp step.cpp tick.cpp world.cpp 
world_actor.cpp world_core.cpp)

add_subdirectory(testing)
