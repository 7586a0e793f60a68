# Finds CAF, for Troupe's build and for its installed package, which narrows TROUPE_CAF_VERSIONS to the one that it was
# built with. It sets TROUPE_CAF_VERSION to the one of those that it found, or else TROUPE_CAF_PROBLEM to a message.
if(NOT TROUPE_CAF_VERSIONS)
  set(TROUPE_CAF_VERSIONS 0.17.6 1.1)
endif()

list(PREPEND CMAKE_MODULE_PATH ${CMAKE_CURRENT_LIST_DIR})
find_package(CAF QUIET)
list(POP_FRONT CMAKE_MODULE_PATH)

string(REGEX REPLACE "^1\\.1\\..*" 1.1 TROUPE_CAF_VERSION "${CAF_VERSION}")
list(FIND TROUPE_CAF_VERSIONS "${TROUPE_CAF_VERSION}" troupe_caf_index)
list(JOIN TROUPE_CAF_VERSIONS " or " troupe_caf_wanted)
set(troupe_caf_cure "Debian 12's libcaf-dev is 0.17.6; for a CAF elsewhere, set CAF_ROOT to its prefix.")

set(TROUPE_CAF_PROBLEM "")
if(NOT CAF_FOUND)
  set(TROUPE_CAF_PROBLEM "Troupe needs CAF ${troupe_caf_wanted}, and found none. ${troupe_caf_cure}")
elseif(troupe_caf_index EQUAL -1)
  set(TROUPE_CAF_PROBLEM "Troupe needs CAF ${troupe_caf_wanted}, and found CAF ${CAF_VERSION}. ${troupe_caf_cure}")
endif()
