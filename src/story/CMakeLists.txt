troupe_part(story
  assembler.cpp files.cpp json_document.cpp layout.cpp list_table.cpp lower.cpp program.cpp read_json.cpp utf8.cpp
  words.cpp write_json.cpp)
