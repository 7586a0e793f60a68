file(GLOB sources CONFIGURE_DEPENDS *.cpp)
troupe_part(align ${sources})
