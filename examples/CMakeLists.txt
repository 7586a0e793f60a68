add_subdirectory(demo)
add_subdirectory(game_loop)
add_subdirectory(village)
add_subdirectory(integration_test)
