# It links the whole of troupe::core and nothing else of Troupe's, so a use of CAF or the actors there fails the build.
add_executable(core_alone alone.cpp)
if(MINGW) # CMake would ask for --push-state, which lld has only for ELF.
  set(CMAKE_LINK_LIBRARY_USING_WHOLE_ARCHIVE LINKER:--whole-archive <LINK_ITEM> LINKER:--no-whole-archive)
endif()
target_link_libraries(core_alone PRIVATE $<LINK_LIBRARY:WHOLE_ARCHIVE,troupe_core>)
troupe_warnings(core_alone)
add_test(NAME core_alone COMMAND core_alone)
set_tests_properties(core_alone PROPERTIES PASS_REGULAR_EXPRESSION "Waiting.\nDone.\n")
