# Runs in this folder, where the stories are.
function(test_example name output)
  add_test(NAME ${name} COMMAND ${name} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES PASS_REGULAR_EXPRESSION ${output})
endfunction()

troupe_c_program(c_hello troupe::c_static hello.c)
test_example(c_hello "Well met.*Safe home")

troupe_c_program(c_tavern troupe::c tavern.c)
test_example(c_tavern "Maud pours.*Maud has 4.*Loading.*Maud has 4.*Maud is gone.*Nobody pours")

# As an engine would build it.
if(TROUPE_BUILD_ACTORS)
  add_executable(c_engine engine.cpp)
  target_link_libraries(c_engine PRIVATE troupe::c_static)
  target_compile_options(c_engine PRIVATE -fno-rtti -fno-exceptions)
  troupe_warnings(c_engine)
  test_example(c_engine "The gate opens.*Well met.*Safe home.*Saved")
endif()
