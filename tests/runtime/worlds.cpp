#include "runtime/fixture.hpp"

namespace troupe::test {
namespace {

const char* const well_source = R"(
LIST tools = (rope), pail, (lid)
VAR drawn = 0
#@local
VAR sips = 0
-> well
=== well
~ drawn++
~ drawn++
~ sips++
{drawn} {sips} {well} {TURNS()}
+ [Again] -> well
)";

std::string second_visitor_sees(const WorldPolicy& policy) {
  TestRuntime runtime;
  const World world = runtime.world(ink(well_source)).policy(policy).start();
  const Flow first = world.spawn();
  first.choose(first.advance().get().choices[0]).get();
  return world.spawn().advance().get().text();
}

TEST_CASE("a policy homes variables, counts and the turn index") {
  CHECK(second_visitor_sees(WorldPolicy::globals()) == "6 1 1 0\n");
  CHECK(second_visitor_sees(WorldPolicy::isolated()) == "2 1 1 0\n");
  CHECK(second_visitor_sees(WorldPolicy::shared()) == "6 1 2 1\n");
  CHECK(second_visitor_sees(WorldPolicy::isolated().world("well").world("sips")) == "2 3 2 0\n");
  CHECK(second_visitor_sees(WorldPolicy::shared().local("drawn")) == "2 1 2 1\n");
}

TEST_CASE("a variable has its declared value, wherever a directive homes it") {
  TestRuntime runtime;
  const World world = runtime.world(ink("#@world\nVAR ours = 3\n#@local\nVAR mine = 4\n{ours} {mine}\n")).start();
  CHECK(world.spawn().advance().get().text() == "3 4\n");
}

TEST_CASE("a policy that names what the story lacks is refused") {
  TestRuntime runtime;
  const auto lists_both = [](const PolicyError& error) { return error.unknown_names() == Texts{"pond", "sip"}; };
  CHECK_THROWS_MATCHES(
      runtime.world(ink(well_source)).policy(WorldPolicy::globals().local("sip").world("pond")).start(), PolicyError,
      Catch::Predicate<PolicyError>(lists_both));
}

TEST_CASE("the worlds of one runtime are apart") {
  TestRuntime runtime;
  const auto builder = runtime.world(ink(well_source));
  const World one = builder.start();
  const World other = builder.start();
  one.spawn().advance().get();
  CHECK(other.get("drawn").get() == 0);
  other.stop().get();
  CHECK(one.get("drawn").get() == 2);
}

TEST_CASE("a pick from another world is stale, unless both are lockstep") {
  const Story story = ink("+ [Buy] -> END");
  TestRuntime runtime;
  const Flow one = runtime.world(story).start().spawn();
  const Flow other = runtime.world(story).start().spawn();
  DirectFlow direct_one(story);
  DirectFlow direct_other(story);
  const Choice offered = one.advance().get().choices.at(0);
  CHECK(other.advance().get().choices.at(0) != offered);
  CHECK(other.choose(offered).result().error().code() == ErrorCode::Stale);
  direct_other.advance();
  CHECK_THROWS_WITH(direct_other.choose(direct_one.advance().choices.at(0)), Catch::Contains("another world"));
  CHECK(one.choose(offered).get().ended());

  const auto offer_in_lockstep = [&] {
    return runtime.world(story).lockstep().start().spawn().advance().get().choices;
  };
  const std::vector<Choice> first = offer_in_lockstep();
  CHECK(first == offer_in_lockstep());
}

TEST_CASE("the host reads and writes variables, lists too") {
  TestRuntime runtime;
  const World world = runtime.world(ink(well_source)).start();
  CHECK(world.get("tools").get() == List{{"tools.rope", "tools.lid"}});
  world.set("tools", List{{"lid", "pail"}});
  CHECK(world.get("tools").get() == List{{"tools.pail", "tools.lid"}});
  world.set("tools", List{});
  CHECK(world.get("tools").get().as<List>().origins == Texts{"tools"});
  CHECK(failure_of([&] { return world.set("tools", List{{"spade"}}); }) == "unknown_name");
  CHECK(failure_of([&] { return world.get("drown"); }) == "unknown_name");
  CHECK(failure_of([&] { return world.set("sips", 1); }) == "invalid_argument");
  CHECK_FALSE(world.variables().get().contains("sips"));
}

TEST_CASE("an observer is told once for each committed step") {
  Texts told;
  TestRuntime runtime(GENERATE(from_range(testing::seeds(20))));
  const World world = runtime.world(ink(well_source)).start();
  const auto note = [&](const VariableChange& change) { told.push_back(change.name + "=" + to_string(change.value)); };
  const ObserverId drawn = world.observe("drawn", note);
  for (int flow = 0; flow < 3; ++flow) world.spawn().advance();
  runtime.settle();
  world.set("drawn", 6).get();
  world.set("drawn", 0).get();
  CHECK(told == Texts{"drawn=2", "drawn=4", "drawn=6", "drawn=0"});

  told.clear();
  world.unobserve(drawn);
  world.observe("sips", note);
  world.spawn().advance().get();
  CHECK(told == Texts{"sips=1"});
  CHECK(failure_of([&] { world.observe("sip", note); }) == "unknown_name");
}

TEST_CASE("a step that only reads never messages the world") {
  TestRuntime runtime;
  const World world = runtime.world(ink("VAR x = 1\n{x}")).start();
  CHECK(world.spawn({.key = "reader"}).advance().get().text() == "1\n");
  CHECK(runtime.trace() == std::vector<testing::Delivery>{{"flow reader", "Run"}});
}

}  // namespace
}  // namespace troupe::test
