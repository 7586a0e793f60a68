// The manual's sample of an interruption.

#include <catch2/catch.hpp>

#include <troupe/testing.hpp>
#include <troupe/troupe.hpp>

TEST_CASE("the manual's interruption") {
  troupe::testing::TestRuntime runtime;
  const auto story = troupe::Story::from_source("+ [Buy] -> END\n=== beggar\n+ [Give one]\n- ->->\n");
  const troupe::Flow flow = runtime.world(story).start().spawn();
  flow.advance();

  const troupe::Turn begging = flow.interrupt("beggar").get();
  const troupe::Turn back = flow.choose(begging.choices[0]).get();  // It has the old offer again.

  CHECK(back.choices.at(0).text == "Buy");
}
