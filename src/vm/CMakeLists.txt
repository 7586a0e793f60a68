file(GLOB sources CONFIGURE_DEPENDS *.cpp)
troupe_part(vm ${sources})

# Pairing two 8-byte moves of a value into one 16-byte move stalls on the stores that just made it.
target_compile_options(troupe_vm PRIVATE $<$<NOT:$<BOOL:${MSVC}>>:-fno-tree-slp-vectorize>)
