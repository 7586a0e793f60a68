# workers.cpp and kept_request.cpp are in this part so that they inline into the mailbox.
troupe_part(caf_adapter mailbox.cpp system.cpp version_${TROUPE_CAF_VERSION}.cpp ../workers.cpp ../kept_request.cpp)
target_link_libraries(troupe_caf_adapter PRIVATE CAF::core)
target_link_libraries(troupe PRIVATE CAF::core)

add_subdirectory(messages)
