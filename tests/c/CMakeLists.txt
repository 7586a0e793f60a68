# A list of every function that the header declares, so that no test of them all can miss one.
set(header ${PROJECT_SOURCE_DIR}/include/troupe/troupe.h)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${header})
file(READ ${header} declarations)
string(REGEX MATCHALL "\nTROUPE_API [^(]+" functions "${declarations}")
list(TRANSFORM functions REPLACE ".*[ \n](troupe_[a-z_]+)$" "EACH(\\1)")
list(JOIN functions "\n" functions)
file(CONFIGURE OUTPUT every_function.inc CONTENT "${functions}\n")

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
troupe_suite(c ${sources})
target_link_libraries(c_tests PRIVATE $<IF:$<BOOL:${TROUPE_BUILD_LOCALE}>,troupe::c_locale,troupe::c>)
target_include_directories(c_tests PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_compile_definitions(c_tests PRIVATE TROUPE_C_HAS_ACTORS=$<BOOL:${TROUPE_BUILD_ACTORS}>
                                           TROUPE_C_HAS_LOCALE=$<BOOL:${TROUPE_BUILD_LOCALE}>)

troupe_c_program(c_play troupe::c play.c)

troupe_c_program(c_bench troupe::c EXCLUDE_FROM_ALL bench.c)
set_target_properties(c_bench PROPERTIES C_STANDARD 11)
target_compile_options(c_bench PRIVATE $<$<CONFIG:Release>:-O2>)

if(CMAKE_EXECUTABLE_FORMAT STREQUAL ELF)
  add_test(NAME c_exports COMMAND ${CMAKE_NM} --dynamic --defined-only --format=just-symbols $<TARGET_FILE:troupe_c>)
  set_tests_properties(c_exports PROPERTIES PASS_REGULAR_EXPRESSION "^(troupe_[a-z_]+\n)+$")
  add_test(NAME c_without_icu COMMAND ${CMAKE_OBJDUMP} --private-headers $<TARGET_FILE:troupe_c>)
  set_tests_properties(c_without_icu PROPERTIES PASS_REGULAR_EXPRESSION NEEDED FAIL_REGULAR_EXPRESSION libicu)
endif()
