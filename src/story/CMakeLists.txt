troupe_part(story
  assembler.cpp code_hashes.cpp disassemble.cpp files.cpp gist.cpp hash.cpp json_document.cpp layout.cpp list_table.cpp lower.cpp
  outline.cpp outliner.cpp program.cpp read_json.cpp roles.cpp sketch.cpp source_map.cpp utf8.cpp words.cpp
  write_json.cpp)
