find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)

add_library(failing_sync MODULE failing_sync.cpp)
target_compile_features(failing_sync PRIVATE cxx_std_20)

file(GLOB suites CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} test_*.py)
list(TRANSFORM suites REPLACE "^test_(.*)\\.py$" "\\1")
foreach(name ${suites})
  add_test(NAME server_${name} COMMAND Python3::Interpreter -B -m unittest test_${name}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(server_${name} PROPERTIES TIMEOUT 240
                       ENVIRONMENT "TROUPE=$<TARGET_FILE:troupe_cli>;FAILING_SYNC=$<TARGET_FILE:failing_sync>")
endforeach()
