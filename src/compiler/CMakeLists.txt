set(standard_include ${PROJECT_SOURCE_DIR}/include/troupe/troupe.ink)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${standard_include})
file(READ ${standard_include} TROUPE_STANDARD_INCLUDE)
configure_file(standard_include.cpp.in standard_include.cpp @ONLY)

troupe_part(compiler
  assembler.cpp compiler.cpp diagnostics.cpp directives.cpp emit.cpp includes.cpp names.cpp parse_braces.cpp
  parse_expressions.cpp parse_statements.cpp parse_text.cpp resolve.cpp scanner.cpp source.cpp suggestion.cpp
  unknown_names.cpp walk.cpp weave.cpp ${CMAKE_CURRENT_BINARY_DIR}/standard_include.cpp)
