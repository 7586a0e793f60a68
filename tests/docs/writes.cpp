// The manual's samples of atomic writes.

#include <catch2/catch.hpp>

#include <troupe/testing.hpp>
#include <troupe/troupe.hpp>

TEST_CASE("the manual's atomic writes") {
  troupe::testing::TestRuntime runtime;
  const auto story = troupe::Story::from_source("LIST Pack = (rope), (lamp)\nVAR gold = 1\nVAR mood = \"calm\"\nHi.\n");
  const troupe::World world = runtime.world(story).policy(troupe::WorldPolicy::globals().local("mood")).start();
  const troupe::Flow flow = world.spawn();

  world.add("gold", 5);                            // Ink's +=. It answers with the new value.
  world.subtract("Pack", troupe::List{{"rope"}});  // Ink's -=, on a list or on a number.
  flow.set({{"gold", 0}, {"mood", "robbed"}});     // All of them, World or Local, or none.

  CHECK(flow.get("gold").get() == 0);
  CHECK(flow.get("mood").get() == "robbed");
  CHECK(world.get("Pack").get() == troupe::List{{"Pack.lamp"}});
}
