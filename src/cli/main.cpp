// The command line's grammar. Each command's work is in its own file, which takes a plain options struct.

#include <cstdio>

#include <CLI/CLI.hpp>
#include <fmt/core.h>

int main(int argc, char** argv) {
  CLI::App app("Plays, compiles and serves stories written in inkle's ink.", "troupe");
  app.set_version_flag("--version", "troupe " TROUPE_VERSION);
  app.require_subcommand(1);
  int status = 0;

  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  } catch (const std::exception& error) {
    fmt::print(stderr, "troupe: {}\n", error.what());
    return 1;
  }
  return status;
}
