file(GLOB sources CONFIGURE_DEPENDS *.cpp)
troupe_part(save ${sources})
troupe_part(save_version1 version1/fingerprint.cpp version1/matcher.cpp version1/place_table.cpp)
