#include "headless.hpp"

#include <algorithm>
#include <chrono>
#include <numeric>
#include <vector>

#include <fmt/core.h>

#include "state_hash.hpp"

namespace village {
namespace {

double percentile_99(std::vector<double> samples) {
  std::ranges::sort(samples);
  return samples.empty() ? 0 : samples[(samples.size() * 99 - 1) / 100];
}

}  // namespace

void run_headless(const GameOptions& game_options, const HeadlessOptions& options) {
  std::optional<Game> game(std::in_place, game_options);
  game->populate();

  StateHash hash;
  std::uint64_t turns = 0;
  const Listener listener = [&](const Villager& speaker, const troupe::Turn& turn) {
    if (turn.status == troupe::Status::Faulted) throw troupe::Error(troupe::ErrorCode::StoryFault, turn.error);
    for (const std::string& warning : turn.warnings) fmt::print(stderr, "village: warning: {}\n", warning);
    hash.hear(speaker, turn);
    ++turns;
  };

  std::vector<double> tick_seconds;
  while (true) {
    if (tick_seconds.size() == options.reload_at) {
      const std::string save = game->save();
      game.emplace(game_options).load(save);
    }
    if (tick_seconds.size() == options.ticks) break;
    const auto start = std::chrono::steady_clock::now();
    game->tick(listener);
    tick_seconds.push_back(std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  }

  constexpr std::string_view as_json =
      R"({{"turns": {}, "seconds": {:.6f}, "state_hash": "{}", "tick_p99_ms": {:.3f}}})";
  constexpr std::string_view as_text = "{} turns in {:.3f} s; state hash {}; 99% of ticks took at most {:.3f} ms";
  fmt::print("{}\n", fmt::format(fmt::runtime(options.json ? as_json : as_text), turns,
                                 std::reduce(tick_seconds.begin(), tick_seconds.end()), hash.with(*game),
                                 1000 * percentile_99(tick_seconds)));
}

}  // namespace village
