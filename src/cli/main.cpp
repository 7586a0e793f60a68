// The command line's grammar. Each command's work is in its own file, which takes a plain options struct.

#include <cstdio>

#include <CLI/CLI.hpp>
#include <fmt/core.h>

#include "compile.hpp"

int main(int argc, char** argv) {
  CLI::App app("Plays, compiles and serves stories written in inkle's ink.", "troupe");
  app.set_version_flag("--version", "troupe " TROUPE_VERSION);
  app.require_subcommand(1);
  int status = 0;

  troupe::cli::CompileCommand compile;
  CLI::App* command = app.add_subcommand("compile", "Check ink source, and write the JSON that any ink runtime plays");
  command->add_option("story", compile.story, "The main .ink file")->required();
  command->add_option("-o,--output", compile.output, "The JSON file, or - for standard output; omit it to only check");
  command->add_flag("--count-all-visits", compile.count_all_visits, "Count visits to every knot, stitch and choice");
  command->callback([&] { status = troupe::cli::compile(compile); });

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
