target_sources(troupe PRIVATE files.cpp read_json.cpp words.cpp write_json.cpp)
