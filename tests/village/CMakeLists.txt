file(GLOB sources CONFIGURE_DEPENDS *.cpp)
troupe_suite(village ${sources})
target_link_libraries(village_tests PRIVATE village_game)
target_compile_definitions(village_tests PRIVATE VILLAGE_SCRATCH="${CMAKE_CURRENT_BINARY_DIR}")

add_test(NAME village_headless COMMAND ${CMAKE_COMMAND} "-DVILLAGE=${CMAKE_CROSSCOMPILING_EMULATOR};$<TARGET_FILE:village>" -P
                                       ${CMAKE_CURRENT_SOURCE_DIR}/headless.cmake)

add_test(NAME game_loop_example COMMAND game_loop)
set_tests_properties(game_loop_example PROPERTIES PASS_REGULAR_EXPRESSION
  "^.The gate opens..\nCome in.\nMine!\nThe bread is done.\nMine!\nToo late.\nSave the bread!\nTo arms!\n$")
