file(GLOB sources CONFIGURE_DEPENDS *.cpp)
troupe_part(story ${sources})
