foreach(example demo game_loop hello integration_test village)
  add_subdirectory(${example})
endforeach()
