file(GLOB sources CONFIGURE_DEPENDS *.cpp)
troupe_suite(compiler ${sources})
