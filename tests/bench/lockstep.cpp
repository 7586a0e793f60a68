// Times the ticks of one world whose flows share every variable, and each pick their first choice. Prints one line of
// JSON, with the variables and a hash of the text, so that runs on different numbers of threads can be compared.

#include <chrono>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include <boost/container_hash/hash.hpp>
#include <boost/json/serialize.hpp>
#include <fmt/core.h>

#include <troupe/json.hpp>
#include <troupe/troupe.hpp>

int main(int argc, char** argv) try {
  using namespace troupe;
  if (argc != 5) throw std::runtime_error("usage: lockstep_bench STORY FLOWS TICKS THREADS");
  Runtime runtime({.threads = static_cast<unsigned>(std::stoul(argv[4]))});
  const World world = runtime.world(Story::load(argv[1])).policy(WorldPolicy::globals()).seed(1).lockstep().start();
  for (auto flows = std::stoul(argv[2]); flows > 0; --flows) world.spawn();

  std::chrono::duration<double> time{};
  std::size_t turns = 0;
  std::size_t text_hash = 0;
  std::vector<Move> moves;
  for (auto ticks = std::stoul(argv[3]); ticks > 0; --ticks) {
    const auto start = std::chrono::steady_clock::now();
    const TickResult tick = world.tick(std::exchange(moves, {})).get();
    time += std::chrono::steady_clock::now() - start;
    turns += tick.turns.size();
    for (const Turn& turn : tick.turns) {
      if (turn.choices.empty()) throw std::runtime_error("a flow offers no choice. " + turn.error);
      boost::hash_combine(text_hash, turn.text());
      for (const Choice& choice : turn.choices) boost::hash_combine(text_hash, choice.text);
      moves.emplace_back(turn.choices.front().pick);
    }
  }

  const boost::json::object globals = to_json(world.variables().get());
  const boost::json::object run{
      {"seconds", time.count()}, {"turns", turns}, {"globals", globals}, {"text_hash", text_hash}};
  fmt::print("{}\n", serialize(run));
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
