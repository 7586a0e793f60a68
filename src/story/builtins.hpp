#pragma once

// All that Troupe asks of a compiler beyond standard C++. Each is only a hint, so the fallbacks give the same results.
// The attributes stand inside `[[ ]]`, where a list may have empty places.

#ifdef __GNUC__
#define TROUPE_ALWAYS_INLINE gnu::always_inline
#define TROUPE_NOINLINE gnu::noinline
#define TROUPE_FLATTEN gnu::flatten
#define TROUPE_COLD gnu::cold
#define TROUPE_UNREACHABLE() __builtin_unreachable()
#define TROUPE_PREFETCH(address) __builtin_prefetch(address)
#define TROUPE_PREFETCH_TO_WRITE(address) __builtin_prefetch(address, 1)
#else
#include <cstdlib>

#define TROUPE_ALWAYS_INLINE
#define TROUPE_NOINLINE
#define TROUPE_FLATTEN
#define TROUPE_COLD
#define TROUPE_UNREACHABLE() std::abort()
#define TROUPE_PREFETCH(address) static_cast<void>(address)
#define TROUPE_PREFETCH_TO_WRITE(address) static_cast<void>(address)
#endif
