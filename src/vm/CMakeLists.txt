troupe_part(vm
  call_stack.cpp choices.cpp collections.cpp context_view.cpp control.cpp convert.cpp draft.cpp externals.cpp
  functions.cpp interpreter.cpp lists.cpp machine.cpp operators.cpp print.cpp random.cpp rehearsal.cpp rules.cpp script.cpp
  standard_externals.cpp text.cpp value.cpp variables.cpp version.cpp write_analysis.cpp)

# Pairing two 8-byte moves of a value into one 16-byte move stalls on the stores that just made it.
target_compile_options(troupe_vm PRIVATE -fno-tree-slp-vectorize)
