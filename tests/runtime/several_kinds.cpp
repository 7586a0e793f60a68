// Bindings that reach more than one kind.

#include "runtime/fixture.hpp"

namespace troupe::test::several_kinds {

/// Kinds of one C++ type, told apart by their names.
struct Purse {
  struct Resource {
    int coins = 0;
  };
  using SaveKey = int;

  static std::optional<SaveKey> save_key(const HostContext& /*context*/, const Resource& purse) { return purse.coins; }
  static std::optional<Resource> resolve(LoadContext& /*context*/, SaveKey coins) { return Resource{coins}; }

  std::string KIND = "Purse";  // NOLINT(readability-identifier-naming)
};

Story shop() {
  return lamp_story(R"(
EXTERNAL purse(coins)
EXTERNAL buy(purse, colour)
EXTERNAL describe(lamp, purse)
~ temp mine = purse(5)
~ temp bought = buy(mine, "red")
{describe(bought, mine)}; {describe(mine, bought)}; {describe(bought, 0)}; {buy(3, "blue")}
)");
}

auto furnished(auto builder, const Pinned& lamps = {}, const Pinned& purses = {}) {
  return builder.kind(Lamp{}, lamps)
      .kind(Purse{"Wallet"})
      .kind(Purse{}, purses)
      .action(
          "purse", [](Registry<Purse>& all, int coins) { return all.mint({coins}); }, OfKind{"Purse"})
      .action(
          "buy",
          [](Purse::Resource& purse, Registry<Lamp>& all, std::string colour) {
            --purse.coins;
            return all.mint({std::move(colour)});
          },
          OfKind{"Purse"}, if_dead("no sale"))
      .query(
          "describe",
          [](const Lamp::Resource& lamp, const Registry<Purse>& all, const Purse::Resource& purse) {
            return lamp.colour + ", " + std::to_string(purse.coins) + " in " + std::to_string(all.size());
          },
          OfKind{"Purse"}, if_dead("nothing"));
}

constexpr std::string_view receipt = "red, 4 in 1; nothing; nothing; no sale\n";

TEST_CASE("one binding reaches two kinds, and makes one journal record") {
  std::vector<Texts> records;
  const auto note = [&](const JournalRecord& record) {
    if (record.recipes.empty()) return;
    records.emplace_back();
    for (const Recipe& recipe : record.recipes) records.back().push_back(recipe.key.value_or(""));
  };
  DirectWorld world = furnished(direct(shop())).journal(note).start();
  CHECK(world.spawn().advance().text() == receipt);
  CHECK(records == std::vector<Texts>{{"5"}, {"\"red\"", "4"}});
}

TEST_CASE("actors bring a binding its kinds, wherever each runs") {
  TestRuntime runtime(GENERATE(from_range(testing::seeds(6))));
  if (runtime.seed() % 2 == 0) runtime.allow_shortcuts();
  const FrameLoop loop;
  const auto pinned_if = [&](bool wanted) { return wanted ? pinned_to(loop) : Pinned{}; };
  const int pinned = GENERATE(0, 1, 2, 3);
  const World world = furnished(runtime.world(shop()), pinned_if(pinned % 2 == 1), pinned_if(pinned > 1)).start();
  std::vector<Future<Turn>> turns(3);
  for (Future<Turn>& turn : turns) turn = world.spawn().advance();
  for (Future<Turn>& turn : turns)
    CHECK_THAT(turn.get().text(), Catch::Matches("red, 4 in .; nothing; nothing; no sale\n"));
}

TEST_CASE("a step sees one world across an action and a binding of several kinds") {
  TestRuntime runtime(GENERATE(from_range(testing::seeds(10))));
  const World world =
      furnished(
          runtime.world(lamp_story("EXTERNAL describe(l, p)\nVAR x = 0\n{x}\n~ lamp(\"red\")\n~ describe(0, 0)\n{x}")))
          .start();
  Future<Turn> turn = world.spawn().advance();
  runtime.step();
  world.set("x", 1);
  CHECK(turn.get().text() == "0\n0\n");
}

TEST_CASE("a binding's kinds must each be clear, and share a thread") {
  TestRuntime runtime;
  const FrameLoop one;
  const FrameLoop other;
  CHECK_THROWS_WITH(furnished(runtime.world(shop()), pinned_to(one), pinned_to(other)).start(),
                    Catch::Contains("'buy' reaches 'Lamp' and 'Purse', which are pinned to different loops"));
  const auto start_with = [&](auto function, auto... options) {
    return furnished(direct(shop())).action("extra", function, std::move(options)...).start();
  };
  CHECK_THROWS_WITH(start_with([](Lamp::Resource&, Purse::Resource&) {}), Catch::Contains("more than one kind"));
  CHECK_THROWS_WITH(start_with([](Lamp::Resource&) {}, OfKind{"Purse"}), Catch::Contains("nothing of the kind"));
  CHECK_THROWS_WITH(start_with([](Lamp&) {}), Catch::Contains("takes a troupe::test::Lamp, which is neither"));
}

}  // namespace troupe::test::several_kinds
