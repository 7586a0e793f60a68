# A libFuzzer program, `fuzz_NAME`, from a file that defines `LLVMFuzzerTestOneInput`.
function(troupe_fuzzer name)
  add_executable(fuzz_${name} ${name}.cpp)
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  target_link_libraries(fuzz_${name} PRIVATE troupe_fuzz_support ${ARGN})
  troupe_warnings(fuzz_${name})
endfunction()

add_library(troupe_fuzz_support STATIC mutate.cpp support.cpp)
target_compile_definitions(troupe_fuzz_support PUBLIC TROUPE_TESTS_DIR="${PROJECT_SOURCE_DIR}/tests")
target_link_libraries(troupe_fuzz_support PUBLIC troupe::troupe fmt::fmt)
troupe_warnings(troupe_fuzz_support)

troupe_fuzzer(source)
troupe_fuzzer(story)
troupe_fuzzer(save)
troupe_fuzzer(catalog troupe::locale_po)
troupe_fuzzer(c_api troupe::c_static)
troupe_fuzzer(requests troupe_server)
target_include_directories(fuzz_requests PRIVATE ${PROJECT_SOURCE_DIR}/src/server)

add_executable(fuzz_seeds seeds.cpp)
target_link_libraries(fuzz_seeds PRIVATE troupe_fuzz_support troupe::locale_po)
troupe_warnings(fuzz_seeds)
