troupe_suite(compiler cases.cpp diagnostics.cpp directives.cpp files.cpp limits.cpp)

# It counts the heap by replacing `operator new`, so it is a program of its own.
add_executable(compile_bench ../bench/compile.cpp)
target_include_directories(compile_bench PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_compile_options(compile_bench PRIVATE $<$<CONFIG:Release>:-O2>)
target_link_libraries(compile_bench PRIVATE troupe::troupe fmt::fmt)
troupe_warnings(compile_bench)
