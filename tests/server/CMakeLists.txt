find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)

add_library(failing_sync MODULE failing_sync.cpp)
target_compile_features(failing_sync PRIVATE cxx_std_20)

file(GLOB suites CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} test_*.py)
list(TRANSFORM suites REPLACE "^test_(.*)\\.py$" "\\1")
foreach(name ${suites})
  set(suite COMMAND Python3::Interpreter -B -m unittest test_${name} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set(programs "TROUPE=$<TARGET_FILE:troupe_cli>;FAILING_SYNC=$<TARGET_FILE:failing_sync>")
  add_test(NAME server_${name} ${suite})
  add_test(NAME postgres_server_${name} CONFIGURATIONS Postgres ${suite})
  set_tests_properties(server_${name} PROPERTIES TIMEOUT 240 ENVIRONMENT "${programs}")
  set_tests_properties(postgres_server_${name} PROPERTIES ENVIRONMENT "${programs};TROUPE_STORE=postgres")
endforeach()

add_executable(store_tests store_contract.cpp)
find_package(PostgreSQL REQUIRED)
target_include_directories(store_tests PRIVATE ${PROJECT_SOURCE_DIR}/src/server ${PostgreSQL_INCLUDE_DIRS})
target_link_libraries(store_tests PRIVATE troupe_test_main troupe_server)
troupe_warnings(store_tests)
add_test(NAME store
         COMMAND Python3::Interpreter -B ${PROJECT_SOURCE_DIR}/tests/cluster/with_postgres.py $<TARGET_FILE:store_tests>)
