# The village program's own flags, run from a folder that has no story in it.

function(state_hash result)
  execute_process(COMMAND ${VILLAGE} --headless --json --npcs 30 --sleepers 5 --ticks 80 ${ARGN}
                  OUTPUT_VARIABLE summary COMMAND_ERROR_IS_FATAL ANY)
  foreach(figure turns seconds tick_p99_ms)
    string(JSON value GET "${summary}" ${figure})
    if(NOT value GREATER 0)
      message(SEND_ERROR "${figure} is not positive in ${summary}")
    endif()
  endforeach()
  string(JSON hash GET "${summary}" state_hash)
  set(${result} ${hash} PARENT_SCOPE)
endfunction()

function(expect_exit expected)
  execute_process(COMMAND ${VILLAGE} ${ARGN} RESULT_VARIABLE status OUTPUT_QUIET ERROR_QUIET)
  if(NOT status EQUAL expected)
    message(SEND_ERROR "village ${ARGN} exited with ${status}, and not ${expected}")
  endif()
endfunction()

state_hash(plain --threads 1)
state_hash(reloaded --threads 4 --reload-at 50)
state_hash(reseeded --threads 1 --seed 2)
if(NOT plain STREQUAL reloaded OR plain STREQUAL reseeded)
  message(SEND_ERROR "the hash is ${plain}; with a reload, ${reloaded}; with another seed, ${reseeded}")
endif()

expect_exit(0 --headless --npcs 0 --ticks 50)
expect_exit(1 --headless --story missing.ink)
expect_exit(2 --headless --npcs -1)
expect_exit(2 --headless --ticks 5 --reload-at 6)
