#include <troupe/timer.hpp>

#include "vm/support.hpp"

namespace troupe::test {
namespace {

Story inn() {
  return Story::from_source(R"(# title: Inn
LIST moods = calm, cross
VAR gold = 5
VAR mood = calm
-> bar
=== bar
# place: bar
You have {gold}, on visit {bar}.
It is {mood}.
+ [Pay]
  ~ gold--
  -> bar
+ [Leave] -> END
=== room(name)
{name} sleeps.
-> END
=== function price(nights)
Let me see.
~ return nights * gold
)");
}

}  // namespace

TEST_CASE("a story tells its tags, variables and knots") {
  const Story story = inn();
  using Names = std::vector<std::string>;
  CHECK(story.global_tags() == Names{"title: Inn"});
  CHECK(story.knot_tags("bar") == Names{"place: bar"});
  CHECK(story.variables() == Names{"moods", "gold", "mood"});
  CHECK_THAT(story.knots(), Catch::UnorderedEquals(Names{"bar", "room", "price"}));
  CHECK_THAT(error_of([&] { (void)story.knot_tags("baar"); }), StartsWith("unknown_name") && Contains("mean 'bar'"));
}

TEST_CASE("a direct flow steps by line, and its lookahead leaves no trace") {
  DirectFlow flow(Story::from_source("VAR x = 0\nOne.\n~ x++\nTwo {x}.\n~ x++\n"));
  CHECK(flow.advance(Pace::Line).text() == "One.\n");
  CHECK(flow.get("x") == 0);
  const Turn last = flow.advance(Pace::Line);
  CHECK(last.text() == "Two 1.\n");
  CHECK(last.status == Status::Ended);
  CHECK(flow.get("x") == 2);
}

TEST_CASE("a direct flow refuses what it cannot do, and is none the worse") {
  DirectFlow flow(inn());
  const Turn first = flow.advance();
  CHECK_THAT(error_of([&] { flow.advance(); }), StartsWith("wrong_state"));
  CHECK_THAT(error_of([&] { flow.choose(2); }), StartsWith("invalid_argument"));
  CHECK_THAT(error_of([&] { flow.jump("room"); }), StartsWith("invalid_argument") && Contains("takes 1"));
  CHECK_THAT(error_of([&] { flow.set("goold", 1); }), StartsWith("unknown_name") && Contains("mean 'gold'"));
  CHECK(flow.last_turn().lines == first.lines);
  CHECK(flow.choose(first.choices[0]).lines[0].text == "You have 4, on visit 1.");
  CHECK_THAT(error_of([&] { flow.choose(first.choices[0]); }), StartsWith("stale"));
}

TEST_CASE("a direct flow calls, jumps, takes new values and resets") {
  DirectFlow flow(inn());
  flow.set("mood", List{{"cross"}});
  CHECK(flow.advance().lines[1].text == "It is cross.");
  CHECK(flow.visits("bar") == 1);
  const CallResult price = flow.call("price", {3});
  CHECK(price.value == 15);
  CHECK(price.lines == std::vector<Line>{{"Let me see."}});
  CHECK(flow.status() == Status::Choosing);
  CHECK(flow.jump("room", {"Ann"}).text() == "Ann sleeps.\n");
  flow.reset();
  CHECK(flow.get("mood") == List{{"moods.calm"}});
  CHECK(flow.visits("bar") == 0);
}

TEST_CASE("the flows of a direct world share its variables, and its observers hear of each change") {
  DirectWorld world = direct(inn()).start();
  int changes = 0;
  world.observe("gold", [&](const auto& /*change*/) { ++changes; });
  DirectFlow ann = world.spawn();
  DirectFlow bob = world.spawn();
  ann.advance();
  ann.choose(0);
  CHECK(bob.advance().lines[0].text == "You have 4, on visit 1.");
  CHECK(world.get("gold") == 4);
  CHECK(changes == 1);
}

TEST_CASE("a direct flow waits out a timer, and does not wait for what time cannot bring") {
  DirectWorld world = direct(Story::from_source(R"(INCLUDE troupe.ink
EXTERNAL timer_start(seconds)
VAR open = false
-> wait_for_timer(timer_start(0.02)) ->
Time.
-> wait_until(-> is_open) ->
Open.
=== function is_open
~ return open
)"))
                          .kind(Timer{})
                          .start();
  DirectFlow flow = world.spawn();
  Turn turn = flow.advance();
  if (turn.lines.empty()) turn = flow.wait();
  CHECK(turn.text() == "Time.\n");
  CHECK(flow.wait().id == turn.id);
  world.set("open", true);
  CHECK(flow.wait().text() == "Open.\n");
}

TEST_CASE("a handle stays alive however it reaches a Local variable that held none") {
  const Story story = Story::from_source(R"(EXTERNAL timer_start(seconds)
VAR held = 0
~ held = 1
+ [Start]
~ held = timer_start(60)
Started.
~ held = 2
Dropped.
+ + [Again] -> END
)");
  DirectWorld world = direct(story).policy(WorldPolicy::isolated()).kind(Timer{}).start();
  const auto live = [&] { return world.collect().at("Timer").live; };
  DirectFlow flow = world.spawn();
  flow.advance();
  flow.choose(0, Pace::Line);
  CHECK(live() == 1);
  std::optional<Value> timer = flow.get("held");
  flow.advance();
  flow.set("held", Array{*std::exchange(timer, std::nullopt)});
  CHECK(live() == 1);
  flow.set("held", 0);
  CHECK(live() == 0);
}

TEST_CASE("a world's seed gives its flows the same numbers in every version") {
  const auto draws = [](std::uint64_t seed) {
    DirectWorld world =
        direct(Story::from_source("{RANDOM(1, 1000000)}")).policy(WorldPolicy::isolated()).seed(seed).start();
    DirectFlow first = world.spawn();
    std::string text = first.advance().text();
    text += world.spawn().advance().text();
    first.reset();
    return text + first.advance().text();
  };
  CHECK(draws(0) == "755293\n634295\n427251\n");
  CHECK(draws(7) == "256010\n191930\n37429\n");
  CHECK(draws(UINT64_MAX) == "48388\n462454\n755293\n");
}

}  // namespace troupe::test
