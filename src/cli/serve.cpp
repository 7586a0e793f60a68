#include "serve.hpp"

#include <csignal>
#include <cstdlib>

namespace troupe::cli {

void serve(server::Options options) {
  if (const char* token = std::getenv("TROUPE_ADMIN_TOKEN")) options.admin_token = token;
  // A limit on file size is then a failed write, as a full disk is.
  std::signal(SIGXFSZ, SIG_IGN);
  server::run(std::move(options));
}

}  // namespace troupe::cli
