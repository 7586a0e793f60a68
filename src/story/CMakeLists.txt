troupe_part(story
  assembler.cpp files.cpp list_table.cpp lower.cpp outline.cpp parse_json.cpp program.cpp read_json.cpp utf8.cpp words.cpp
  write_json.cpp)
