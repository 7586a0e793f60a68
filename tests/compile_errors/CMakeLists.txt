add_test(NAME compile_errors
         COMMAND ${CMAKE_COMMAND} -DCOMPILER=${CMAKE_CXX_COMPILER}
                 "-DINCLUDES=$<JOIN:$<TARGET_PROPERTY:troupe_core,INTERFACE_INCLUDE_DIRECTORIES>,|>" -P
                 ${CMAKE_CURRENT_SOURCE_DIR}/check.cmake)
