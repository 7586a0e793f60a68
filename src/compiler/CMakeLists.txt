set(standard_include ${PROJECT_SOURCE_DIR}/include/troupe/troupe.ink)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${standard_include})
file(READ ${standard_include} TROUPE_STANDARD_INCLUDE)
configure_file(standard_include.cpp.in standard_include.cpp @ONLY)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
troupe_part(compiler ${sources} ${CMAKE_CURRENT_BINARY_DIR}/standard_include.cpp)
