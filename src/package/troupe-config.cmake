include(CMakeFindDependencyMacro)
find_dependency(Threads)
find_dependency(Boost 1.81 COMPONENTS json)
find_dependency(fmt)

include(${CMAKE_CURRENT_LIST_DIR}/troupe-targets.cmake)
