troupe_part(align align.cpp alignment.cpp evidence.cpp excerpt.cpp gaps.cpp index.cpp neighbours.cpp scopes.cpp)
