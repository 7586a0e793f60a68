file(GLOB sources CONFIGURE_DEPENDS *.cpp)
troupe_part(core_folder ${sources})
