// Writes to a file all that a seeded lockstep world says and saves. Every platform must write the same bytes.

#include <random>
#include <string>
#include <utility>
#include <vector>

#include <boost/json/serialize.hpp>
#include <fmt/core.h>

#include <troupe/files.hpp>
#include <troupe/json.hpp>
#include <troupe/runtime.hpp>

int main(int argc, char** argv) {
  using namespace troupe;
  if (argc != 2) return fmt::print(stderr, "usage: platform_lockstep OUTPUT\n"), 2;
  Runtime runtime({.threads = 3, .clock = ClockMode::Manual});
  const Story story = Story::load(TROUPE_TESTS_DIR "/platforms/market.ink");
  const World world = runtime.world(story).lockstep().seed(7).start();
  for (int count = 0; count < 40; ++count) world.spawn();

  std::mt19937 random;
  std::vector<Move> moves;
  std::string text;
  for (int round = 1; round <= 100; ++round) {
    const TickResult tick = world.tick(std::exchange(moves, {})).get();
    for (const Turn& turn : tick.turns) {
      text += serialize(to_events(turn)) + '\n';
      if (!turn.choices.empty()) moves.emplace_back(turn.choices[random() % turn.choices.size()].pick);
    }
    if (round % 10 == 0) text += world.save().get().json + '\n';
  }
  replace_file(argv[1], text);
}
