# One object, so that a program which uses any of it also gets CAF 1.1's registration of the types.
add_library(troupe_caf STATIC actors.cpp protocol.cpp types_${TROUPE_CAF_VERSION}.cpp wire.cpp)
add_library(troupe::caf ALIAS troupe_caf)
set_target_properties(troupe_caf PROPERTIES EXPORT_NAME caf UNITY_BUILD ON POSITION_INDEPENDENT_CODE ON)
target_include_directories(troupe_caf PRIVATE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(troupe_caf PUBLIC troupe::troupe CAF::core PRIVATE fmt::fmt)
troupe_warnings(troupe_caf)
