troupe_part(story
  assembler.cpp files.cpp list_table.cpp lower.cpp outline.cpp program.cpp read_json.cpp words.cpp write_json.cpp)
