troupe_suite(threads stress.cpp)
