#include "serve.hpp"

#include <csignal>
#include <cstdlib>

#include <boost/algorithm/string/trim.hpp>

namespace troupe::cli {

void serve(server::Options options) {
  // A header cannot carry the line ending that a token read from a file may have.
  if (const char* token = std::getenv("TROUPE_ADMIN_TOKEN")) options.admin_token = boost::trim_copy(std::string(token));
  // An origin is often copied from an address bar, and browsers send it without the slash.
  for (std::string& origin : options.origins) {
    if (origin.ends_with('/')) origin.pop_back();
  }
  // A limit on file size is then a failed write, as a full disk is.
  std::signal(SIGXFSZ, SIG_IGN);
  server::run(std::move(options));
}

}  // namespace troupe::cli
