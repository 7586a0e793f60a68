#include "store/postgres/libpq.hpp"

#include <dlfcn.h>

#include <fmt/core.h>

#include <troupe/error.hpp>

namespace troupe::server {

void* libpq_function(const char* name) {
  static void* const library = dlopen("libpq.so.5", RTLD_LAZY);
  if (void* function = library != nullptr ? dlsym(library, name) : nullptr) return function;
  throw Error(ErrorCode::Io,
              fmt::format("a PostgreSQL database needs libpq 14 or later; install libpq5 ({})", dlerror()));
}

const Libpq& pq() {
  static const Libpq functions;
  return functions;
}

}  // namespace troupe::server
