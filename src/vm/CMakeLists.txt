# The VM compiles as one file, so that its small helpers are inlined into the interpreter.
add_library(troupe_vm OBJECT
  call_stack.cpp choices.cpp collections.cpp context_view.cpp control.cpp convert.cpp draft.cpp externals.cpp
  functions.cpp interpreter.cpp lists.cpp machine.cpp operators.cpp print.cpp random.cpp rules.cpp script.cpp
  standard_externals.cpp text.cpp value.cpp version.cpp write_analysis.cpp)
set_target_properties(troupe_vm PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_compile_features(troupe_vm PRIVATE cxx_std_20)
target_include_directories(troupe_vm PRIVATE ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(troupe_vm PRIVATE Boost::json fmt::fmt)
troupe_warnings(troupe_vm)

# Pairing two 8-byte moves of a value into one 16-byte move stalls on the stores that just made it.
target_compile_options(troupe_vm PRIVATE -fno-tree-slp-vectorize)

target_sources(troupe PRIVATE $<TARGET_OBJECTS:troupe_vm>)
