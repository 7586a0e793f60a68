troupe_part(save
  definition_id.cpp field.cpp fingerprint.cpp identities.cpp ink_import.cpp marks.cpp matcher.cpp parsed_save.cpp
  plain_value.cpp reader.cpp report.cpp save_file.cpp save_state_reader.cpp save_state_writer.cpp summary.cpp
  suspended_flow.cpp translator.cpp writer.cpp)
