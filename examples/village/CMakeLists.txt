find_package(CLI11 REQUIRED)

# All but the command line, so that the tests can play it too. Its files compile as one, for a quick build.
add_library(village_game OBJECT game.cpp headless.cpp kinds.cpp state_hash.cpp town.cpp view.cpp)
if(NOT WIN32)
  target_sources(village_game PRIVATE live.cpp terminal.cpp)
endif()
set_target_properties(village_game PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_include_directories(village_game INTERFACE ..)
target_compile_definitions(village_game PUBLIC VILLAGE_STORY="${CMAKE_CURRENT_SOURCE_DIR}/village.ink")
target_link_libraries(village_game PUBLIC troupe::troupe fmt::fmt)
troupe_warnings(village_game)

add_executable(village main.cpp)
target_compile_options(village PRIVATE $<$<CONFIG:Release>:-O0>)
target_link_libraries(village PRIVATE village_game CLI11::CLI11)
troupe_warnings(village)
