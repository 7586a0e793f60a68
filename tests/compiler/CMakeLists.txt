troupe_suite(compiler cases.cpp diagnostics.cpp directives.cpp files.cpp limits.cpp)
