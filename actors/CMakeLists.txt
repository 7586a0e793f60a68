file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/workers\\.cpp$")  # The CAF adapter has that.
troupe_part(actors ${sources})

add_subdirectory(caf)
add_subdirectory(testing)
