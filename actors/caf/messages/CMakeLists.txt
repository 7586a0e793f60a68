# One object, so that a program which uses any of it also gets CAF 1.1's registration of the types.
add_library(troupe_caf STATIC actors.cpp protocol.cpp types_${TROUPE_CAF_VERSION}.cpp wire.cpp)
add_library(troupe::caf ALIAS troupe_caf)
set_target_properties(troupe_caf PROPERTIES EXPORT_NAME caf UNITY_BUILD ON POSITION_INDEPENDENT_CODE ON)
target_include_directories(troupe_caf PRIVATE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(troupe_caf PUBLIC troupe::troupe CAF::core PRIVATE fmt::fmt)
troupe_warnings(troupe_caf)
# CAF's templates take minutes to optimise under a sanitizer.
if(CMAKE_CXX_FLAGS MATCHES "sanitize=")
  target_compile_options(troupe_caf PRIVATE -O0)
endif()

# For a program of the project's own that is a CAF host, with the test that runs it, if there is one.
function(troupe_caf_host target)
  target_link_libraries(${target} PRIVATE troupe::caf)
  # CAF 1.1 deprecates `send` and `request` for `mail`, which 0.17.6 lacks.
  target_compile_options(${target} PRIVATE -Wno-deprecated-declarations)
  # CAF 0.17.6's headers bind a reference to null to spawn a function without arguments.
  if(CMAKE_CXX_FLAGS MATCHES "sanitize=[a-z,]*undefined")
    target_compile_options(${target} PRIVATE -fno-sanitize=null)
  endif()
  # The thread sanitizer cannot see into Debian's CAF, so to it every job of CAF's own scheduler is a race.
  if(ARGN AND CMAKE_CXX_FLAGS MATCHES "sanitize=thread" AND TROUPE_CAF_VERSION STREQUAL 0.17.6)
    set_tests_properties(${ARGN} PROPERTIES DISABLED ON)
  endif()
endfunction()
