// The host's writes: atomic ones, several at once, and those that do not fit their variable.

#include "runtime/fixture.hpp"

namespace troupe::test {
namespace {

const Story& pedlar_story() {
  static const Story story = ink(R"(
LIST Pack = (rope), lamp, open
LIST Door = open, shut
LIST Chest = shut, locked
VAR gold = 10
VAR weight = 1.5
VAR name = "Ann"
VAR room = ()
VAR next = -> inn
VAR mood = 0
VAR gate = Door.shut
-> inn
=== inn
~ gold++
-> END
= pay
-> END
=== function mix
~ Pack += locked
)");
  return story;
}

WorldPolicy pedlar_policy() { return WorldPolicy::globals().local("mood").local("gate"); }

std::string refusal_of(const auto& call) {
  try {
    call();
  } catch (const Error& error) {
    return std::string(to_string(error.code())) + ": " + error.what();
  }
  return "none";
}

TEST_CASE("additions by the host and by flows are never lost") {
  for (const std::uint64_t seed : testing::seeds(10)) {
    INFO(testing::replay_hint(seed));
    TestRuntime runtime(seed);
    const World world = runtime.world(pedlar_story()).policy(pedlar_policy()).start();
    const Flow other = world.spawn();
    for (int round = 0; round < 10; ++round) {
      world.spawn().advance();
      world.add("gold", 100);
      other.subtract("gold", 10);
      other.add("mood", 2);
    }
    runtime.settle();
    CHECK(world.get("gold").get() == 920);
    CHECK(other.get("mood").get() == 20);
  }
}

TEST_CASE("add and subtract work on lists and numbers, and answer with the new value") {
  TestRuntime runtime;
  const World world = runtime.world(pedlar_story()).policy(pedlar_policy()).start();
  const Flow flow = world.spawn();
  CHECK(world.add("Pack", List{{"lamp"}}).get() == List{{"Pack.rope", "Pack.lamp"}});
  CHECK(flow.subtract("Pack", List{{"rope", "lamp"}}).get().as<List>().origins == Texts{"Pack"});
  CHECK(flow.add("gate", List{{"open"}}).get() == List{{"Door.open", "Door.shut"}});
  CHECK(world.subtract("weight", 1).get() == 0.5);

  CHECK(failure_of([&] { return world.add("gold", INT32_MAX); }) == "invalid_argument");
  CHECK(failure_of([&] { return world.subtract("gold", INT32_MIN); }) == "invalid_argument");
  CHECK(failure_of([&] { return world.add("gold", "1"); }) == "invalid_argument");
  CHECK(failure_of([&] { return world.add("name", "e"); }) == "invalid_argument");
  CHECK(failure_of([&] { return flow.add("Pack", "lamp"); }) == "invalid_argument");
  CHECK(failure_of([&] { return world.add("mood", 1); }) == "invalid_argument");
  CHECK(world.get("gold").get() == 10);
}

TEST_CASE("a set of several variables is one commit and one record, or nothing") {
  std::vector<JournalRecord> records;
  TestRuntime runtime;
  const World world = runtime.world(pedlar_story())
                          .policy(pedlar_policy())
                          .journal([&](JournalRecord record) { records.push_back(std::move(record)); })
                          .start();
  const Flow flow = world.spawn();
  const auto before = flow.variables().get();
  CHECK(failure_of([&] { return flow.set({{"gold", 1}, {"mood", 1}, {"room", "hall"}}); }) == "invalid_argument");
  CHECK(failure_of([&] { return flow.set({{"gold", 1}, {"gate", "open"}}); }) == "invalid_argument");
  CHECK(failure_of([&] { return flow.set({{"gold", 1}, {"mood", 1}, {"zeal", 1}}); }) == "unknown_name");
  CHECK(failure_of([&] { return world.set({{"gold", 1}, {"mood", 1}}); }) == "invalid_argument");
  CHECK(flow.variables().get() == before);
  CHECK(records.empty());

  flow.set({{"gold", 1}, {"name", "Bo"}, {"mood", 7}}).get();
  world.set({{"gold", 2}, {"name", "Cy"}}).get();
  REQUIRE(records.size() == 2);
  CHECK(records[0].entries.size() == 2);
  CHECK_THAT(records[0].flow.value().save.value().json, Catch::Contains(R"("mood":{"Int":7})"));
  CHECK(records[1].entries.size() == 2);
  CHECK(records[1].commit == records[0].commit + 1);
}

TEST_CASE("a variable refuses a value that it is not meant for") {
  using Catch::Contains;
  DirectWorld world = direct(pedlar_story()).policy(pedlar_policy()).start();
  DirectFlow flow = world.spawn();
  CHECK_THAT(refusal_of([&] { world.set("Pack", "lamp"); }), Contains("'Pack' holds a list, and was given a string"));
  CHECK_THAT(refusal_of([&] { flow.set("gate", 1); }), Contains("'gate' holds a list, and was given an int"));
  CHECK_THAT(refusal_of([&] { (void)world.spawn({.locals = {{"gate", "open"}}}); }), Contains("'gate' holds a list"));
  CHECK_THAT(refusal_of([&] { world.set("next", "inn"); }), Contains("DivertTarget"));
  CHECK_THAT(refusal_of([&] { world.set("Pack", List{{"locked"}}); }),
             Contains("'Chest.locked' is an item of another"));
  CHECK_THAT(refusal_of([&] { world.set("room", List{{"shut"}}); }), Contains("'Door.shut' or 'Chest.shut'"));

  world.set("room", List{{"rope", "locked"}});
  CHECK(world.add("Pack", List{{"open"}}) == List{{"Pack.rope", "Pack.open"}});
  flow.call("mix");
  const Value mixed = world.get("Pack");
  world.set("Pack", mixed);
  CHECK(world.subtract("Pack", List{{"locked", "open"}}) == List{{"Pack.rope"}});
}

TEST_CASE("an unknown name is answered with the nearest one") {
  using Catch::EndsWith;
  DirectWorld world = direct(pedlar_story()).start();
  DirectFlow flow = world.spawn();
  CHECK_THAT(refusal_of([&] { (void)world.spawn("imn"); }), EndsWith("did you mean 'inn'?"));
  CHECK_THAT(refusal_of([&] { flow.jump("pay"); }), EndsWith("did you mean 'inn.pay'?"));
  CHECK_THAT(refusal_of([&] { flow.call("mxi"); }), EndsWith("did you mean 'mix'?"));
  CHECK_THAT(refusal_of([&] { flow.add("glod", 1); }), EndsWith("did you mean 'gold'?"));
  CHECK_THAT(refusal_of([&] { world.set("Pack", List{{"lmap"}}); }), EndsWith("did you mean 'Pack.lamp'?"));
}

}  // namespace
}  // namespace troupe::test
