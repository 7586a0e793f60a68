# A user of the C library. Only the static one needs a C++ compiler, to link.
cmake_minimum_required(VERSION 3.25)
project(c_consumer C)
if(COMPONENT MATCHES _static)
  enable_language(CXX)
endif()

find_package(troupe 0.1 REQUIRED COMPONENTS ${COMPONENT})
add_executable(my_c_game hello.c)
target_link_libraries(my_c_game PRIVATE troupe::${COMPONENT})
