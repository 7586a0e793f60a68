# Configures Troupe beside stand-ins for other versions of CAF, each of which it must refuse by name.
set(scratch ${CMAKE_CURRENT_BINARY_DIR}/versions)
file(REMOVE_RECURSE ${scratch})

function(expect_refusal version)
  execute_process(COMMAND ${CMAKE_COMMAND} -S ${TROUPE} -B ${scratch}/build -G ${GENERATOR} -DCMAKE_CXX_COMPILER=${COMPILER}
                          -UCAF_* -DTROUPE_BUILD_COMMAND=OFF -DTROUPE_BUILD_TESTS=OFF ${ARGN}
                  RESULT_VARIABLE status OUTPUT_QUIET ERROR_VARIABLE said)
  string(REGEX REPLACE "[ \n]+" " " said "${said}")
  if(status EQUAL 0 OR NOT said MATCHES "needs CAF 0.17.6 or 1.1, and found CAF ${version}\\.")
    message(FATAL_ERROR "CAF ${version} was not refused: ${said}")
  endif()
endfunction()

foreach(version 0.19.6 1.0.2 1.10.0 2.0.0)
  file(WRITE ${scratch}/${version}/CAFConfig.cmake "")
  file(WRITE ${scratch}/${version}/CAFConfigVersion.cmake "set(PACKAGE_VERSION ${version})")
  expect_refusal(${version} -DCAF_DIR=${scratch}/${version})
endforeach()

# This one has no package.
file(WRITE ${scratch}/0.17.5/caf/config.hpp "#define CAF_VERSION 1705\n")
expect_refusal(0.17.5 -DCAF_INCLUDE_DIR=${scratch}/0.17.5 -DCAF_CORE_LIBRARY=${scratch}/0.17.5/libcaf_core.a
               -DCMAKE_FIND_USE_CMAKE_ENVIRONMENT_PATH=OFF -DCMAKE_FIND_USE_PACKAGE_ROOT_PATH=OFF)
