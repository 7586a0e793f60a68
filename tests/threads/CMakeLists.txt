file(GLOB sources CONFIGURE_DEPENDS *.cpp)
troupe_suite(threads ${sources})
target_include_directories(threads_tests PRIVATE ${PROJECT_SOURCE_DIR})
