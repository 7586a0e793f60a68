# A user of the core alone, or of a parent project's library that links it.
cmake_minimum_required(VERSION 3.25)
project(core_consumer CXX)

find_package(troupe 0.1 REQUIRED COMPONENTS ${COMPONENTS})
add_executable(my_direct_game ../alone.cpp)
if(PARENT_EXPORT)
  include(${PARENT_EXPORT})
  target_link_libraries(my_direct_game PRIVATE parent::my_library)
else()
  target_link_libraries(my_direct_game PRIVATE troupe::core)
endif()
