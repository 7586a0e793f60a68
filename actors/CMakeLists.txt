file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/(workers|kept_request)\\.cpp$")  # The CAF adapter has those.
troupe_part(actors ${sources})

add_subdirectory(caf)
add_subdirectory(testing)
