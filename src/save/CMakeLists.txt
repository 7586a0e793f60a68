troupe_part(save
  carried.cpp cells.cpp counterparts.cpp definition_id.cpp effects.cpp field.cpp flow_place.cpp frames.cpp identities.cpp
  ink_choices.cpp ink_import.cpp marks.cpp offer.cpp parsed_save.cpp places.cpp plain_value.cpp reader.cpp reference.cpp
  renames.cpp report.cpp save_file.cpp save_state_reader.cpp save_state_writer.cpp stacks.cpp stand_ins.cpp summary.cpp
  suspended_flow.cpp tables.cpp translator.cpp writer.cpp)
troupe_part(save_version1 version1/fingerprint.cpp version1/matcher.cpp version1/survey.cpp)
