# The manual's tests are in this program too, which saves parsing Catch2 once more.
file(GLOB sources CONFIGURE_DEPENDS *.cpp ../docs/*.cpp)
list(FILTER sources EXCLUDE REGEX "/caf\\.cpp$")  # The caf suite has that.
troupe_suite(runtime ${sources})
target_link_libraries(runtime_tests PRIVATE troupe::testing)
