# A program of its own, since it replaces operator new.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
troupe_suite(allocation ${sources})
