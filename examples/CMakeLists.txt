foreach(example caf_actors demo game_loop hello integration_test village)
  add_subdirectory(${example})
endforeach()
add_subdirectory(c)
