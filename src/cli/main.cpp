// The command line's grammar. Each command's work is in its own file, which takes a plain options struct.

#include <iostream>
#include <sstream>

#include <CLI/CLI.hpp>
#include <boost/nowide/args.hpp>
#include <fmt/core.h>

#include <troupe/translation.hpp>

#include "bench.hpp"
#include "check.hpp"
#include "compile.hpp"
#include "console.hpp"
#include "inspect.hpp"
#include "path_options.hpp"
#include "play.hpp"
#include "replay.hpp"
#include "scope_option.hpp"
#include "terminal.hpp"
#include "translation.hpp"

#if TROUPE_HAS_SERVER
#include "serve.hpp"
#endif

namespace {

constexpr const char* any_story = "A .ink file, compiled JSON, or the story.js of a web export";

/// A value that does not parse is wrong usage.
auto parse_option(const std::string& name, const auto& parse) {
  try {
    return parse();
  } catch (const troupe::Error& error) {
    throw CLI::ValidationError(name, error.what());
  }
}

void add_stub_option(CLI::App& command, troupe::cli::Stubs& stubs) {
  const auto parse = [&stubs](const std::vector<std::string>& arguments) {
    stubs = parse_option("--stub", [&] { return troupe::cli::parse_stubs(arguments); });
  };
  command.add_option_function<std::vector<std::string>>("--stub", parse, "What an external gives; repeat it for each")
      ->type_name("NAME=VALUE")
      ->allow_extra_args(false);
}

/// Commands that this build leaves out. Each says so, whatever its arguments.
[[maybe_unused]] void add_absent_commands(CLI::App& app, std::string_view part,
                                          std::initializer_list<const char*> names) {
  for (const char* name : names) {
    const std::string reason =
        fmt::format("this troupe was built without {}; run '{}' with the build for Linux", part, name);
    CLI::App* command = app.add_subcommand(name, "Not in this build")->prefix_command();
    command->callback([reason] { throw troupe::Error(troupe::ErrorCode::InvalidArgument, reason); });
  }
}

void add_locale_option(CLI::App& command, std::vector<std::filesystem::path>& files) {
  command.add_option("--locale", files, "A translated .po, .xlf or .csv file; repeat it for those to fall back to")
      ->type_name("FILE")
      ->allow_extra_args(false);
}

/// Adds the flags of a `CheckWorld`, apart from `--stub`. Gives them.
std::vector<CLI::Option*> add_world_options(CLI::App& command, troupe::cli::CheckWorld& world) {
  troupe::cli::add_scope_option(command, world.policy, "globals");
  return {
      command.get_option("--scope")->each([&world](const std::string& name) { world.scope = name; }),
      command.add_option("--flows", world.flows, "Flows of one world, whose turns come in any order: 1")
          ->check(CLI::Range(std::size_t{1}, troupe::CheckOptions::most_flows)),
      command.add_option("--start", world.starts, "The knot where a flow starts; repeat it for each in turn")
          ->type_name("KNOT")
          ->allow_extra_args(false),
      command.add_option("--assert", world.assertions, "Ink that must be true after every step; repeat it for each")
          ->type_name("EXPRESSION")
          ->allow_extra_args(false)};
}

void add_check_command(CLI::App& app, troupe::cli::CheckCommand& check, int& status) {
  CLI::App* command = app.add_subcommand("check", "Search a story for errors, broken assertions, traps and dead text");
  command->add_option("story", check.story, any_story)->required();
  add_world_options(*command, check.world);
  command->add_option("--stub", check.world.stubs, "The values that an external may give; repeat it for each")
      ->type_name("NAME=V1,V2")
      ->allow_extra_args(false);
  command->add_option("--seconds", check.seconds, "The most time to search for")
      ->check(CLI::Range(0.001, 1e8, "POSITIVE"))
      ->capture_default_str();
  command->add_option("--states", check.states, "The most steps to run")->check(CLI::Range(1.0, 1e18, "POSITIVE"));
  command->add_option("--threads", check.threads, "Threads to search on: one a core")->check(CLI::Range(1, 1024));
  command->add_option("--memory", check.megabytes, "The most megabytes to keep states in")
      ->check(CLI::Range(1, 1 << 24, "POSITIVE"))
      ->capture_default_str();
  command->add_flag("--no-traps", check.no_traps, "Do not report traps, or flows that sleep for ever");
  command->add_option("--plays", check.plays, "Random plays, for the odds of each ending: 10000 with --html or --lcov")
      ->check(CLI::Range(0.0, 1e18, "NONNEGATIVE"));
  command->add_flag("--random", check.random, "Only play at random");
  command->add_flag("--unreached", check.unreached, "List all that was not reached, and not only the first few");
  command->add_flag("--json", check.json, "Print one JSON object");
  command->add_option("--html", check.html, "Write a page with the source, the endings and a map")->type_name("FILE");
  command->add_option("--junit", check.junit, "Write the findings as JUnit XML")->type_name("FILE");
  command->add_option("--lcov", check.lcov, "Write the lines reached as an lcov tracefile")->type_name("FILE");
  command->callback([&] {
    parse_option("--stub", [&] { return troupe::cli::parse_stub_lists(check.world.stubs); });
    status = troupe::cli::check(check);
  });
}

}  // namespace

int main(int argc, char** argv) {
  const boost::nowide::args as_utf8(argc, argv);
  troupe::cli::prepare_streams();
#if TROUPE_HAS_PO
  troupe::use_po_catalogs();
#endif
  CLI::App app("Plays, checks, compiles and serves stories written in inkle's ink.", "troupe");
  app.set_version_flag("--version", "troupe " TROUPE_VERSION);
  app.require_subcommand(1);
  app.allow_windows_style_options(false);
  int status = 0;

  troupe::cli::PlayCommand play;
  CLI::App* command = app.add_subcommand("play", "Play a story, reading the number of each choice from standard input");
  command->add_option("story", play.story, any_story)->required();
  command->add_option("--seed", play.seed, "Ink's story seed, to get the same random numbers in every run");
  command->add_flag("--by-line", play.by_line, "Advance one line at a time, not one turn");
  command->add_flag("--json", play.json, "Print one JSON event a line");
  add_stub_option(*command, play.stubs);
  add_locale_option(*command, play.locales);
  command->add_option("--save", play.save, "Save to this file on stopping, also at Ctrl-C");
  CLI::Option* load = command->add_option("--load", play.load, "Resume from a save of Troupe's, ink's or inkjs's");
  command->add_option("--recover", play.recovery_knot, "The knot to go on at, if an edit removed the saved place")
      ->needs(load);
  command->add_flag("--drop-carried", play.drop_carried, "Forget the saved state that this story has no place for")
      ->needs(load);
  troupe::cli::CheckWorld replayed;
  std::string steps;
  CLI::Option* replay =
      command->add_option("--replay", steps, "Take these steps, as troupe check gives them, and read none")
          ->type_name("STEPS")
          ->excludes("--load", "--save", "--by-line", "--locale");
  for (CLI::Option* option : add_world_options(*command, replayed)) option->needs(replay);
  command->callback([&, stubs = command->get_option("--stub")] {
    replayed.stubs = stubs->results();
    const auto parse = [&] { return troupe::Replay::parse(play.seed.value_or(1), steps); };
    status =
        *replay ? troupe::cli::play_replay(play, replayed, parse_option("--replay", parse)) : troupe::cli::play(play);
  });

  troupe::cli::CheckCommand checking;
  add_check_command(app, checking, status);

  troupe::cli::InspectCommand inspect;
  troupe::WorldPolicy inspected_scope;
  command = app.add_subcommand("inspect", "Show what a save holds, and what loading it into a story would lose");
  command->add_option("save", inspect.save, "A save of Troupe's, ink's or inkjs's")->required();
  CLI::Option* story = command->add_option("--story", inspect.story, "The story to try it against");
  command->add_flag("--check", inspect.check, "Exit with 1 if anything would be lost")->needs(story);
  troupe::cli::add_scope_option(*command, inspected_scope, "globals");
  CLI::Option* scope = command->get_option("--scope")->needs(story)->default_str("as saved");
  command->add_flag("--json", inspect.json, "Print one JSON object");
  command->callback([&] {
    if (*scope) inspect.policy = inspected_scope;
    status = troupe::cli::inspect(inspect);
  });

  troupe::cli::CompileCommand compile;
  command = app.add_subcommand("compile", "Check ink source, and write the JSON that any ink runtime plays");
  command->add_option("story", compile.story, "The main .ink file")->required();
  command->add_option("-o,--output", compile.output, "The JSON file, or - for standard output; omit it to only check");
  command->add_flag("--count-all-visits", compile.count_all_visits, "Count visits to every knot, stitch and choice");
  command->add_flag("--disassemble", compile.disassemble, "Write Troupe's bytecode in place of the JSON");
  command->callback([&] { status = troupe::cli::compile(compile); });

  troupe::cli::StringsCommand strings;
  command = app.add_subcommand("strings", "Write a story's text for translators, merging into the file if it exists");
  command->add_option("story", strings.story, any_story)->required();
  command->add_option("-o,--output", strings.output, "A .po, .xlf or .csv file, or a .pot template")->required();
  command->add_option("--language", strings.language, "The tag of a new file's language, such as fr or pt-BR");
  command->add_option("--source-language", strings.source_language, "That of the story itself: en");
  CLI::Option* check =
      command->add_flag("--check", strings.check, "Write nothing; exit with 1 if a message is missing, stale or wrong");
  command->add_flag("--pseudo", strings.pseudo, "Translate by putting an accent on each letter")->excludes(check);
  command
      ->add_option("--from", strings.from, "A file to take ids from, and if it is in the same language, translations")
      ->excludes(check);
  command->add_option("--script", strings.script, "Also write a recording script for each speaker in this folder")
      ->excludes(check);
  command->callback([&] { status = troupe::cli::strings(strings); });

  troupe::cli::BenchCommand bench;
  const CLI::Range positive(1U, UINT32_MAX, "POSITIVE");
  command = app.add_subcommand("bench", "Play a story many times with seeded picks, and measure the turns a second");
  command->add_option("story", bench.story, any_story)->required();
  command->add_option("--plays", bench.plays, "Plays in all")->capture_default_str();
  command->add_option("--turns", bench.turns, "The most turns in a play")->check(positive)->capture_default_str();
  command->add_option("--flows", bench.flows, "Plays in flight at once: 1000, or 1 with --direct or --get")
      ->check(positive);
  command->add_option("--threads", bench.threads, "Worker threads: one a core")->check(CLI::Range(1, 1024));
  CLI::Option* direct = command->add_flag("--direct", bench.direct, "Play on the calling thread, with no actors");
  command->add_flag("--get", bench.get, "Play as actors, with one thread that calls get() on each step")
      ->excludes(direct);
  command->add_flag("--reuse-turn", bench.reuse_turn, "Have each step fill the same Turn again")->needs(direct);
  command->add_flag("--world-each", bench.world_each, "Start and stop a world for each play");
  troupe::cli::add_scope_option(*command, bench.policy, "globals");
  add_stub_option(*command, bench.stubs);
  add_locale_option(*command, bench.locales);
  command->add_option("--idle", bench.idle, "First park this many more flows, untimed and uncounted");
  command->add_option("--idle-turns", bench.idle_turns, "The turns that each idle flow plays")
      ->check(positive)
      ->capture_default_str();
  command->add_flag("--json", bench.json, "Print the figures and the world's variables as JSON");
  command->callback([&] { status = troupe::cli::bench(bench); });

#if TROUPE_HAS_SERVER
  troupe::cli::ServerCommands server;
  troupe::cli::add_server_commands(app, server);
#else
  add_absent_commands(app, "the server", {"serve", "backup", "restore", "migrate"});
#endif

  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    std::ostringstream complaint;
    const bool wrong = app.exit(error, std::cout, complaint) != 0;
    troupe::cli::write_text(stderr, complaint.str());
    return wrong ? 2 : 0;
  } catch (const std::exception& error) {
    troupe::cli::write_error(fmt::format("troupe: {}", error.what()));
    return 1;
  }
  return status;
}
