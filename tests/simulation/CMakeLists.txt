file(GLOB sources CONFIGURE_DEPENDS *.cpp)
troupe_suite(simulation ${sources})
target_link_libraries(simulation_tests PRIVATE troupe::testing)
# The checks look inside the actors, to scan their roots and to learn the order of commits.
target_include_directories(simulation_tests PRIVATE ${PROJECT_SOURCE_DIR})
