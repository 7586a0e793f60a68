include(CMakeFindDependencyMacro)
find_dependency(Threads)
find_dependency(Boost 1.81 COMPONENTS json)
find_dependency(fmt)

# The libraries hold code that was compiled against this CAF. `COMPONENTS core` asks for `troupe::core` alone.
set(TROUPE_CAF_VERSIONS @TROUPE_CAF_VERSION@)
if(TROUPE_CAF_VERSIONS AND NOT "${troupe_FIND_COMPONENTS}" STREQUAL "core")
  include(${CMAKE_CURRENT_LIST_DIR}/find_caf.cmake)
  if(TROUPE_CAF_PROBLEM)
    set(troupe_FOUND FALSE)
    set(troupe_NOT_FOUND_MESSAGE "${TROUPE_CAF_PROBLEM}")
    return()
  endif()
endif()

include(${CMAKE_CURRENT_LIST_DIR}/troupe-targets.cmake)
