// A small game on Troupe's public API. Start reading at village.ink and game.cpp.

#include <csignal>
#include <cstdio>

#include <CLI/CLI.hpp>
#include <fmt/core.h>

#include "headless.hpp"
#include "live.hpp"

int main(int argc, char** argv) {
#ifdef SIGPIPE
  std::signal(SIGPIPE, SIG_IGN);
#endif
  CLI::App app("A village whose people are flows of one ink story.", "village");
  app.option_defaults()->always_capture_default();

  village::GameOptions game{.story = VILLAGE_STORY};
  const CLI::Range crowd(0, 1'000'000);
  app.add_option("--story", game.story, "The story to play");
  app.add_option("--npcs", game.npcs, "Villagers")->check(crowd);
  app.add_option("--sleepers", game.sleepers, "More flows, which never wake")->check(crowd);
  app.add_option("--threads", game.threads, "Worker threads; 0 for one a core")->check(CLI::Range(0, 256));
  app.add_option("--seed", game.seed, "The same seed gives the same game");

  bool is_headless = false;
  village::HeadlessOptions headless;
  CLI::Option* mode = app.add_flag("--headless", is_headless, "Play as fast as possible, and print a summary");
  app.add_flag("--json", headless.json, "Print the summary as JSON")->needs(mode);
  app.add_option("--ticks", headless.ticks, "How long to play")->needs(mode);
  app.add_option("--reload-at", headless.reload_at, "After this many ticks: save, start a new runtime, and load")
      ->needs(mode);

  std::filesystem::path save_file = "village.save";
  app.add_option("--save-file", save_file, "The file of the S and L keys")->excludes(mode);

  try {
    app.parse(argc, argv);
    if (headless.reload_at > headless.ticks) throw CLI::ValidationError("--reload-at", "it must not be past --ticks");
    if (is_headless) {
      village::run_headless(game, headless);
    } else {
#ifdef _WIN32
      throw CLI::ValidationError("the live view needs a POSIX terminal; pass --headless");
#else
      village::run_live(game, save_file);
#endif
    }
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  } catch (const std::exception& error) {
    fmt::print(stderr, "village: {}\n", error.what());
    return 1;
  }
}
