#include "runtime/fixture.hpp"

namespace troupe::test {
namespace {

TEST_CASE("a binding's signature gives its argument types") {
  TestRuntime runtime;
  const World world = runtime
                          .world(ink(R"(
EXTERNAL mix(a, b, c, d)
EXTERNAL who()
EXTERNAL count(a, b, c)
{mix(1, 2, "x", true)} {who()} {count(1, "", 2.5)}
)"))
                          .pure("mix", [](int a, double b, const std::string& c,
                                          bool d) { return c + std::to_string(a + static_cast<int>(b * 10) + d); })
                          .query("who", [](Call& call) { return call.key(); })
                          .pure("count", [](std::span<const Value> all) { return all.size(); })
                          .start();
  CHECK(world.spawn({.key = "ana"}).advance().get().text() == "x22 ana 3\n");
}

TEST_CASE("a forgotten or misshapen binding fails when the world is made") {
  TestRuntime runtime;
  const Story story =
      ink("EXTERNAL a(x)\nEXTERNAL b()\n{a(1)}{b()}\n== function a(x)\n~ return 1\n== function b\n~ return 2");
  CHECK_THROWS_WITH(runtime.world(story).start(),
                    Catch::Contains("'a' is not bound") && Catch::Contains("'b' is not bound"));
  CHECK_THROWS_WITH(runtime.world(story).fallback({{"a"}}).start(), !Catch::Contains("'a'") && Catch::Contains("'b'"));
  CHECK_THROWS_WITH(runtime.world(story).fallback().pure("a", [] { return 1; }).start(),
                    Catch::Contains("its binding takes 0"));
  CHECK_THROWS_WITH(runtime.world(story).fallback().query("a", [](const Lamp::Resource&) { return 1; }).start(),
                    Catch::Contains("kind()"));
  CHECK(runtime.world(story).fallback().pure("b", [] { return 5; }).start().spawn().advance().get().text() == "15\n");
}

TEST_CASE("a wrong type or a throw faults that flow alone, and names the binding") {
  TestRuntime runtime;
  const World world = runtime.world(ink("EXTERNAL half(x)\n== try(x)\nBefore.\n{half(x)}\n-> END"))
                          .pure("half", [](int x) { return x % 2 == 0 ? x / 2 : throw std::runtime_error("odd"); })
                          .start();
  const Turn wrong = world.spawn("try", {"two"}).advance().get();
  CHECK(wrong.text() == "Before.\n");
  CHECK_THAT(wrong.error, Catch::Contains("'half' failed: argument 1: expected an int, found a string") &&
                              Catch::Contains("story.ink:4"));
  CHECK_THAT(world.spawn("try", {3}).advance().get().error, Catch::Contains("'half' failed: odd"));
  CHECK(world.spawn("try", {4}).advance().get().text() == "Before.\n2\n");
}

TEST_CASE("an action runs once, after the line before it, and never inside a string") {
  int rung = 0;
  TestRuntime runtime;
  const World world = runtime.world(ink("EXTERNAL ring()\nOne.\n~ ring()\n<> Two.\n* [{ring()}]\n-> END"))
                          .action("ring", [&] { ++rung; })
                          .start();
  const Flow flow = world.spawn();
  CHECK(flow.advance(Pace::Line).get().text() == "One.\n");
  CHECK(rung == 0);
  const Turn rest = flow.advance(Pace::Line).get();
  CHECK(rest.text() == "Two.\n");
  CHECK_THAT(rest.error, Catch::Contains("inside a string"));
  CHECK(rung == 1);
}

TEST_CASE("cues arrive once, in order among the lines") {
  const Pace pace = GENERATE(Pace::Turn, Pace::Line);
  Texts heard;
  TestRuntime runtime;
  const World world =
      runtime.world(ink("EXTERNAL sound(s)\n~ sound(\"a\")\nOne.\n~ sound(\"b\")\nTwo.\n~ sound(\"c\")\n-> END"))
          .cue("sound", [&](std::string name) { heard.push_back(std::move(name)); })
          .start();
  const Flow flow = world.spawn();
  std::string order;
  for (bool ended = false; !ended;) {
    const Turn turn = flow.advance(pace).get();
    for (std::size_t line = 0; line <= turn.lines.size(); ++line) {
      for (const Cue& cue : turn.cues) order += cue.position == line ? to_string(cue.arguments[0]) : "";
      if (line < turn.lines.size()) order += turn.lines[line].text;
    }
    ended = turn.ended();
  }
  CHECK(order == "aOne.bTwo.c");
  CHECK(heard == Texts{"a", "b", "c"});
  CHECK(flow.last_turn().get().cues.empty());
}

TEST_CASE("an async call parks the flow until its one answer") {
  std::optional<Resolver> resolver;
  TestRuntime runtime;
  const World world = runtime.world(ink("EXTERNAL ask(q)\nFirst.\nYou said {ask(\"name\")}!\n-> END"))
                          .async("ask", [&](const Resolver& answer, const std::string&) { resolver = answer; })
                          .start();
  const Flow flow = world.spawn();
  const Turn turn = flow.advance().get();
  REQUIRE(turn.status == Status::Waiting);
  CHECK(turn.text() == "First.\n");
  CHECK(turn.call->name == "ask");
  CHECK(turn.call->arguments == Array{"name"});

  SECTION("resolved") { CHECK(resolver->resolve("Ana").get().text() == "You said Ana!\n"); }
  SECTION("failed") {
    CHECK_THAT(flow.fail(*turn.call, "no line").get().error, Catch::Contains("'ask' failed: no line"));
  }
  SECTION("cancelled") { CHECK(resolver->cancel().get().status == Status::Ended); }
  SECTION("left behind") { flow.reset().get(); }
  CHECK(failure_of([&] { return resolver->resolve("again"); }) == "stale");
}

}  // namespace
}  // namespace troupe::test
