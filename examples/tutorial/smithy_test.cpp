// The tutorial's test. Run it in this folder.

#include <cstdint>

#include <troupe/testing/catch.hpp>

#include "game.hpp"

using namespace troupe;
using namespace troupe::testing;

TEST_CASE("the last bar of iron makes one sword") {
  const Story story = Story::load("smithy.ink");
  for_each_seed(20, [&](std::uint64_t seed) {
    TestRuntime runtime(seed);
    const World world = start_game(runtime.runtime(), story);
    const Flow ann = world.spawn();
    const Flow bob = world.spawn();
    const Pick ann_buys = pick(ann.advance().get(), "Buy");
    const Pick bob_buys = pick(bob.advance().get(), "Buy");

    Future<Turn> ann_answer = ann.choose(ann_buys);
    Future<Turn> bob_answer = bob.choose(bob_buys);
    CHECK(ann_answer.get().pick_refused != bob_answer.get().pick_refused);
    CHECK(world.get("iron").get() == 0);
    CHECK(world.retention().at("Sword").live == 1);

    ann.despawn();
    bob.despawn();
    runtime.settle();
    CHECK(world.retention().at("Sword").live == 0);
  });
}
