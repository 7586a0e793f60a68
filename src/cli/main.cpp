// The command line's grammar. Each command's work is in its own file, which takes a plain options struct.

#include <csignal>
#include <cstdio>

#include <CLI/CLI.hpp>
#include <fmt/core.h>

#include "compile.hpp"
#include "play.hpp"
#include "terminal.hpp"

int main(int argc, char** argv) {
  CLI::App app("Plays, compiles and serves stories written in inkle's ink.", "troupe");
  app.set_version_flag("--version", "troupe " TROUPE_VERSION);
  app.require_subcommand(1);
  // A reader that goes away, as `head` does, is then a failed write and not a signal.
  std::signal(SIGPIPE, SIG_IGN);
  int status = 0;

  troupe::cli::PlayCommand play;
  CLI::App* command = app.add_subcommand("play", "Play a story, reading the number of each choice from standard input");
  command->add_option("story", play.story, "A .ink file, or compiled JSON")->required();
  command->add_option("--seed", play.seed, "Ink's story seed, to get the same random numbers in every run");
  command->add_flag("--by-line", play.by_line, "Advance one line at a time, not one turn");
  command->add_flag("--json", play.json, "Print one JSON event a line");
  command->callback([&] { status = troupe::cli::play(play); });

  troupe::cli::CompileCommand compile;
  command = app.add_subcommand("compile", "Check ink source, and write the JSON that any ink runtime plays");
  command->add_option("story", compile.story, "The main .ink file")->required();
  command->add_option("-o,--output", compile.output, "The JSON file, or - for standard output; omit it to only check");
  command->add_flag("--count-all-visits", compile.count_all_visits, "Count visits to every knot, stitch and choice");
  command->callback([&] { status = troupe::cli::compile(compile); });

  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  } catch (const std::exception& error) {
    fmt::print(stderr, "troupe: {}\n", troupe::cli::harmless(error.what()));
    return 1;
  }
  return status;
}
