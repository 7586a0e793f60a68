find_package(Catch2 2 REQUIRED)
add_compile_options($<$<CONFIG:Release>:-O0>)

add_executable(talk talk.cpp)
target_link_libraries(talk PRIVATE troupe::troupe)

add_executable(smithy smithy.cpp)
target_link_libraries(smithy PRIVATE troupe::troupe)

add_executable(smithy_test smithy_test.cpp)
target_link_libraries(smithy_test PRIVATE troupe::testing Catch2::Catch2WithMain)

foreach(program talk smithy smithy_test)
  troupe_warnings(${program})
endforeach()
add_dependencies(troupe_programs talk smithy)
add_test(NAME smithy_test COMMAND smithy_test WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
