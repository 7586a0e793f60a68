// The village gives the same game however it is run.

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include <catch2/catch.hpp>

#include "village/state_hash.hpp"

namespace {

using village::Game;
using village::GameOptions;

constexpr int game_length = 200;  // The wolf hunts twice.

/// A game, and all that was heard in it.
struct Playthrough {
  explicit Playthrough(GameOptions game_options) : options(std::move(game_options)) {
    if (options.story.empty()) options.story = VILLAGE_STORY;
    game.emplace(options).populate();
  }

  Playthrough& play_to(std::uint64_t tick) {
    while (game->town().tick < tick) {
      game->tick([&](const village::Villager& speaker, const troupe::Turn& turn) {
        if (!turn.error.empty() || !turn.warnings.empty())
          FAIL(turn.error << " " << turn.warnings.size() << " warnings");
        heard.hear(speaker, turn);
        said += turn.text();
        if (check) check(speaker, turn);
        stale_picks += turn.pick_refused ? 1 : 0;
      });
    }
    return *this;
  }

  troupe::LoadResult restart() {
    const std::string save = game->save();
    return game.emplace(options).load(save);
  }

  [[nodiscard]] std::string hash() const { return heard.with(*game); }

  GameOptions options;
  std::optional<Game> game;
  village::StateHash heard;
  std::string said;
  int stale_picks = 0;
  village::Listener check;
};

std::string hash_of(const GameOptions& options) { return Playthrough(options).play_to(game_length).hash(); }

}  // namespace

TEST_CASE("a game has stale picks, wakings, deaths and dead handles") {
  Playthrough run({.npcs = 40, .seed = 5});  // With this seed the wolf takes somebody who has a friend.
  run.play_to(400);
  CHECK(run.stale_picks > 0);
  CHECK(run.game->town().deaths == 3);
  CHECK(run.game->world().flow_count() == 40);
  CHECK(run.game->world().retention().at("Npc").live == 40);
  for (const char* line : {"Two more sacks", "No grain.", "Back to the woods", "flowers, old friend"})
    CHECK_THAT(run.said, Catch::Contains(line));
}

TEST_CASE("the startled go back to their offers, and the pedlar does not wait") {
  std::map<troupe::FlowId, std::string> last_offered;
  std::set<troupe::FlowId> startled;
  int returns = 0;
  Playthrough run({.npcs = 40});
  run.check = [&](const village::Villager& speaker, const troupe::Turn& turn) {
    if (turn.interrupted > 0) return void(startled.insert(speaker.flow));
    const std::string offer = turn.choices.empty() ? "" : turn.choices.back().text;
    if (startled.erase(speaker.flow) > 0 && last_offered[speaker.flow] == "Arrive") {
      CHECK(offer == "Arrive");
      ++returns;
    }
    last_offered[speaker.flow] = offer;
  };
  run.play_to(400);
  CHECK(returns > 0);
  for (const char* line : {"Now, where was I?", "A red one, please.", "He's gone, and", "scarf. It came from"})
    CHECK_THAT(run.said, Catch::Contains(line));
}

TEST_CASE("a scarf lives while it is worn, across a restart too") {
  Playthrough run({.npcs = 40});
  const auto worn = [&] {
    std::vector<troupe::Handle> npcs;
    for (const troupe::Flow& flow : run.game->world().flows())
      npcs.push_back(flow.get("me").get().as<troupe::Handle>());
    return run.game->world()
        .registry<village::Npc>()
        .with([&](const troupe::Registry<village::Npc>& all) {
          return std::ranges::count_if(npcs,
                                       [&](const troupe::Handle& npc) { return all.get(npc)->scarf.has_value(); });
        })
        .get();
  };
  const troupe::KindRetention scarves = run.play_to(400).game->world().collect().get().at("Scarf");
  CHECK(scarves.dropped > 0);
  CHECK(scarves.live > 0);
  CHECK(std::cmp_equal(scarves.live, worn()));
  CHECK(run.restart().losses().empty());
  CHECK(run.game->world().collect().get().at("Scarf").live == scarves.live);
}

TEST_CASE("the state hash is the same for any number of threads, and differs between seeds") {
  std::set<std::string> hashes;
  for (const std::uint64_t seed : {1, 2, 3}) {
    const std::string hash = hash_of({.npcs = 100, .sleepers = 10, .threads = 1, .seed = seed});
    for (const unsigned threads : {2, 4})
      CHECK(hash_of({.npcs = 100, .sleepers = 10, .threads = threads, .seed = seed}) == hash);
    hashes.insert(hash);
  }
  CHECK(hashes.size() == 3);
}

TEST_CASE("the state hash covers world variables, local variables and recipes") {
  Playthrough run({});
  std::set<std::string> hashes{run.play_to(30).hash()};
  const troupe::World& world = run.game->world();
  world.set("price", 99).get();
  CHECK(hashes.insert(run.hash()).second);
  const troupe::Flow flow = world.flows().back();
  flow.set("coins", 99).get();
  CHECK(hashes.insert(run.hash()).second);
  flow.set("me", world.flows().front().get("me").get()).get();
  CHECK(hashes.insert(run.hash()).second);
}

TEST_CASE("a new runtime goes on from a save as if nothing had happened") {
  const GameOptions options{.npcs = 40, .sleepers = 10, .threads = GENERATE(1U, 2U, 4U)};
  const std::string expected = hash_of(options);
  // Each number of threads takes a different third of the ticks.
  Playthrough run(options);
  for (int tick = static_cast<int>(options.threads / 2); tick <= game_length; tick += 3) {
    const troupe::LoadResult loaded = run.play_to(tick).restart();
    REQUIRE(loaded.losses().empty());
    REQUIRE(loaded.rehydration.rebound.size() >= options.npcs);
  }
  CHECK(run.play_to(game_length).hash() == expected);
}

TEST_CASE("loading an earlier save into a running game replays it") {
  Playthrough run({});
  const std::string save = run.play_to(30).game->save();
  const village::StateHash heard = run.heard;
  const std::string expected = run.play_to(game_length).hash();
  run.game->load(save);
  run.heard = heard;
  CHECK(run.play_to(game_length).hash() == expected);
}

TEST_CASE("a damaged save changes nothing") {
  Playthrough run({});
  const std::string save = run.play_to(30).game->save();
  run.play_to(60);
  for (const std::size_t length : {std::size_t{0}, std::size_t{50}, save.find('\n'), save.size() - 50})
    CHECK_THROWS_AS(run.game->load(save.substr(0, length)), troupe::Error);
  CHECK(run.play_to(game_length).hash() == hash_of({}));
}

TEST_CASE("reloading takes the story's edits, and keeps the old story if the new one is broken") {
  const auto story = std::filesystem::path(VILLAGE_SCRATCH) / "edited.ink";
  std::string source = troupe::read_save(VILLAGE_STORY);
  const auto write = [&](const std::string& text) { std::ofstream(story) << text; };
  write(source);
  Playthrough run({.story = story});
  run.play_to(50);

  write(source + "-> nowhere\n");
  CHECK_THROWS_WITH(run.game->reload_story(), Catch::Contains("nowhere"));
  write(source);
  CHECK(run.play_to(60).game->reload_story().losses().empty());
  CHECK(run.play_to(game_length).hash() == hash_of({}));

  write(source.replace(source.find("Two more sacks"), 3, "Ten"));
  CHECK(run.game->reload_story().losses().empty());
  run.said.clear();
  CHECK_THAT(run.play_to(300).said, Catch::Contains("Ten more sacks") && !Catch::Contains("Two more sacks"));
}
