find_package(benchmark REQUIRED)

add_executable(ticks_bench ../bench/ticks.cpp)
target_compile_definitions(ticks_bench PRIVATE TROUPE_TICKS_STORY="${PROJECT_SOURCE_DIR}/tests/bench/ticks.ink")
target_compile_options(ticks_bench PRIVATE $<$<CONFIG:Release>:-O2>)
target_link_libraries(ticks_bench PRIVATE troupe::troupe benchmark::benchmark)
troupe_warnings(ticks_bench)
