// Writes to a file all that seeded games say and save. Every platform must write the same bytes.

#include <cmath>
#include <cstdint>
#include <filesystem>
#include <iterator>
#include <map>
#include <random>
#include <string>
#include <vector>

#include <boost/json/serialize.hpp>
#include <fmt/core.h>

#include <troupe/compile.hpp>
#include <troupe/direct.hpp>
#include <troupe/files.hpp>
#include <troupe/json.hpp>

#include "story/files.hpp"

namespace {

using namespace troupe;

class Trace {
public:
  /// One flow, whose every turn is saved, and loaded into a story whose text has been edited.
  void play_alone(const std::string& name, const std::string& source) {
    const std::string json = compile_text(source, name).json;
    note(json);
    const Story edited = Story::from_source("A new first line.\n" + source, name);
    for (const Story& story : {Story::from_source(source, name), Story::from_json(json)}) {
      DirectFlow flow = world_of(story).spawn({.seed = static_cast<std::int32_t>(random_() % 100)});
      for (int turns = 0; turns < 12 && step(flow); ++turns) {
        const std::string save = flow.save_flow_state().json;
        note(save);
        note(serialize(world_of(edited).spawn().load_flow_state(save).to_json()));
      }
    }
  }

  /// Flows of one world, which step in a fixed order as the peers of a lockstep game do, and are saved and loaded.
  void play_together(const Story& story) {
    DirectWorld world = world_of(story, WorldPolicy::shared());
    std::vector<DirectFlow> flows;
    while (flows.size() < 20) flows.push_back(world.spawn());
    for (int round = 1; round <= 100; ++round) {
      for (DirectFlow& flow : flows) step(flow);
      note(serialize(to_json(world.variables())));
      if (round % 10 != 0) continue;
      const std::string save = world.save().json;
      note(save);
      world = world_of(story, WorldPolicy::shared());
      flows = world.load(save).flows;
    }
  }

  /// Powers of the kinds on which C libraries disagree: with large exponents, and halfway between two floats.
  void raise_to_powers() {
    DirectFlow flow(Story::from_source("== function raised(x, y)\n~ return POW(x, y)\n"));
    const auto raise = [&](float base, float exponent) {
      note(to_string(flow.call("raised", {base, exponent}).value));
    };
    const auto below = [&](std::uint32_t bound) { return static_cast<float>(random_() % bound); };
    for (int count = 0; count < 5000; ++count) {
      const float small = below(16);
      raise(1 + small * 0x1p-23F, below(1 << 24) * 8);
      const float root = below(2000);
      raise(root * root, below(9) / 2);
      const float any = below(1 << 24);
      raise(any / 4096, below(1 << 20) / 65536 - 8);
    }
    const std::vector<float> edges{0, -0.0F, 1, -1, 0.5F, -0.5F, 3, -3, 2, 1e30F, -1e30F, INFINITY, -INFINITY, NAN};
    for (const float base : edges) {
      for (const float exponent : edges) raise(base, exponent);
    }
  }

  [[nodiscard]] const std::string& text() const { return text_; }

private:
  static DirectWorld world_of(const Story& story, const WorldPolicy& policy = WorldPolicy::isolated()) {
    return direct(story).policy(policy).seed(7).async("ask").fallback().start();
  }

  void note(std::string_view line) { text_.append(line).push_back('\n'); }

  /// Returns whether the flow can go on.
  bool step(DirectFlow& flow) {
    Turn turn = flow.last_turn();
    if (turn.call) {
      turn = flow.resolve(*turn.call, turn.call->arguments.at(0));
    } else {
      turn = turn.choices.empty() ? flow.advance() : flow.choose(random_() % turn.choices.size());
    }
    for (const boost::json::value& event : to_events(turn)) note(serialize(event));
    return !turn.ended();
  }

  std::mt19937 random_;  // The standard fixes its numbers, though not those of the distributions.
  std::string text_;
};

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) return fmt::print(stderr, "usage: platform_trace OUTPUT\n"), 2;
  const std::filesystem::path tests = TROUPE_TESTS_DIR;
  std::map<std::string, std::string> sources{{"market.ink", story::read_file(tests / "platforms/market.ink", {})}};
  for (const auto& entry : std::filesystem::directory_iterator(tests / "stories"))
    sources[entry.path().filename().string()] = story::read_file(entry.path(), {});

  Trace trace;
  for (const auto& [name, source] : sources) trace.play_alone(name, source);
  trace.play_together(Story::from_source(sources.at("market.ink")));
  trace.raise_to_powers();
  replace_file(argv[1], trace.text());
}
