# A user's project, which `check` builds outside the checkout.
cmake_minimum_required(VERSION 3.25)
project(consumer CXX)
enable_testing()

if(TROUPE_URL)
  include(FetchContent)
  FetchContent_Declare(troupe GIT_REPOSITORY ${TROUPE_URL} GIT_TAG ${TROUPE_TAG})
  FetchContent_MakeAvailable(troupe)
else()
  find_package(troupe 0.1 REQUIRED)
endif()

add_executable(my_game hello.cpp)
target_link_libraries(my_game PRIVATE troupe::troupe)

add_executable(my_direct_game alone.cpp)
target_link_libraries(my_direct_game PRIVATE troupe::core)

if(TARGET troupe::locale)
  add_executable(my_translated_game toll.cpp)
  target_link_libraries(my_translated_game PRIVATE troupe::troupe troupe::locale)
endif()

add_library(my_plugin SHARED hello.cpp)
target_link_libraries(my_plugin PRIVATE troupe::troupe)

add_executable(my_actors bakery.cpp)
target_link_libraries(my_actors PRIVATE troupe::caf)

find_package(Catch2 2 REQUIRED)
add_executable(my_tests ferry_test.cpp)
target_compile_definitions(my_tests PRIVATE FERRY_INK="ferry.ink")
target_link_libraries(my_tests PRIVATE troupe::testing Catch2::Catch2WithMain)

add_library(my_library INTERFACE)
target_link_libraries(my_library INTERFACE troupe::core)
install(TARGETS my_library EXPORT parent)
install(EXPORT parent NAMESPACE parent:: DESTINATION lib/cmake/parent)
export(EXPORT parent NAMESPACE parent::)
