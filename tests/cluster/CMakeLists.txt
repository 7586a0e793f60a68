# `./dev test-postgres` runs these, and the server's suites again on PostgreSQL.

set(run Python3::Interpreter -B)
find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)

add_test(NAME postgres_nodes CONFIGURATIONS Postgres COMMAND ${run} -m unittest test_nodes
         WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(postgres_nodes PROPERTIES COST 60 ENVIRONMENT
                     "TROUPE=$<TARGET_FILE:troupe_cli>;TROUPE_STORE=postgres;PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/server")

set(faults ${run} ${CMAKE_CURRENT_SOURCE_DIR}/faults.py $<TARGET_FILE:troupe_cli>)
add_test(NAME postgres_faults CONFIGURATIONS Postgres COMMAND ${faults})
set_tests_properties(postgres_faults PROPERTIES COST 100)
foreach(use commits reads)
  add_test(NAME postgres_faults_without_epoch_test_of_${use} CONFIGURATIONS Postgres
           COMMAND ${faults} --only cut_from_nodes --faults 10 --without-epoch-test ${use})
endforeach()
