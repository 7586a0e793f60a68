// MinGW's g++ frees a thread's `thread_local` storage under one pthread key, and runs its destructors under another.
// Keys are served in the order of their making, so the destructors' key must be made before any `thread_local` is used.
// This is not in a windows/ folder, since a linker would leave out an object of its own that nothing names.

#if defined(__MINGW32__) && !defined(__clang__)

#include <cxxabi.h>

extern "C" void* __dso_handle;

namespace troupe::detail {
namespace {

[[gnu::constructor(101)]] void make_key_of_destructors() {
  abi::__cxa_thread_atexit([](void*) {}, nullptr, &__dso_handle);
}

}  // namespace
}  // namespace troupe::detail

#endif
