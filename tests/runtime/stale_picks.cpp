// A pick is taken only if its choice would still be offered, and a flow's own doings never withdraw one.

#include <functional>

#include <troupe/timer.hpp>

#include "runtime/fixture.hpp"

namespace troupe::test::stale_picks {

constexpr std::string_view common = R"(
INCLUDE troupe.ink
EXTERNAL stock(shop)
EXTERNAL take(shop)
EXTERNAL wave()
EXTERNAL shops()
EXTERNAL is_valid(handle)
EXTERNAL timer_start(seconds)
EXTERNAL timer_left(timer)
VAR pies = 1
VAR tarts = 1
LIST Shelf = (pie), (bun)
VAR cost = 8
VAR gold = 10
VAR raining = false
VAR shop = 0
VAR next = -> menu
#@local
VAR hungry = true
#@local
VAR purse = 0
-> start
=== function eat_one
~ pies--
=== function take_one
~ take(shop)
=== function any(number)
~ return number > 0
=== function add(ref sum, extra)
~ sum += extra
=== function pop(ref list)
~ temp first = LIST_MIN(list)
~ list -= first
~ return first
=== bark
Hey.
->->
=== menu
+ [Eat] -> eat
+ [Leave] -> END
=== eat
~ pies--
Ate.
-> END
=== dish(name, count)
+ {count > 0} [{name}] -> eat
=== sold_out
Sold out.
+ [Sigh] -> END
=== start
)";

struct Shops {
  static constexpr std::string_view KIND = "Shop";
  struct Resource {
    int stock;
  };
  using SaveKey = int;

  static std::optional<int> save_key(const HostContext& /*context*/, const Resource& shop) { return shop.stock; }
  static std::optional<Resource> resolve(LoadContext& /*context*/, int stock) { return Resource{stock}; }
};

/// What the flow goes through between its offer and the pick. None of them may change the outcome.
enum class Journey : std::uint8_t { Nothing, ByLine, OwnSave, WorldSave, Patch };

/// A flow that has been offered the choices of `start`.
class Offer {
public:
  Offer(std::string_view start, Journey journey)
      : source_(std::string(common).append(start)),
        journey_(journey),
        world(runtime.world(ink(source_))
                  .kind(Shops{})
                  .kind(Timer{})
                  .query(
                      "stock", [](const Shops::Resource& shop) { return shop.stock; }, if_dead(0))
                  .action("take", [](Shops::Resource& shop) { --shop.stock; })
                  .query("shops", [](const Registry<Shops>& all) { return all.size(); })
                  .action("wave", [] {})
                  .start()),
        shop(world.registry<Shops>().mint({1}).get()),
        flow(world.spawn({.key = "diner"})),
        other(world.spawn({.key = "other"})) {
    world.set("shop", shop).get();
    const Pace pace = journey == Journey::ByLine ? Pace::Line : Pace::Turn;
    while (flow.advance(pace).get().status == Status::Ready) continue;
  }

  Turn choose(std::string_view text) {
    if (journey_ == Journey::OwnSave) flow.load_flow_state(flow.save_flow_state().get().json).get();
    if (journey_ == Journey::WorldSave) world.load(world.save().get().json).get();
    if (journey_ == Journey::Patch) world.reload(ink("A new first line.\n" + source_ + "\n=== more\n-> END")).get();
    return flow.choose(pick(flow.last_turn().get(), text)).get();
  }

private:
  std::string source_;
  Journey journey_;

public:
  TestRuntime runtime;
  World world;
  Handle shop;
  Flow flow;
  Flow other;
};

Journey any_journey() {
  return GENERATE(Journey::Nothing, Journey::ByLine, Journey::OwnSave, Journey::WorldSave, Journey::Patch);
}

TEST_CASE("a pick is refused however its guard is written", "[picks]") {
  struct Case {
    std::string_view start;
    Texts left;
    std::string_view said = {};
  };
  const Case one = GENERATE(values<Case>({
      {"+ {pies > 0} [Eat] -> eat\n+ [Leave] -> END", {"Leave"}},
      {"+ {any(pies)} [Eat] -> eat\n+ {pies == 0} [Complain] -> END", {"Complain"}},
      {"{pies > 0:\nThere is a pie.\n+ [Eat] -> eat\n}\n+ [Leave] -> END", {"Leave"}},
      {"{pies > 0:\n+ [Eat] -> eat\n- else:\n+ [Complain] -> END\n}\n+ [Leave] -> END", {"Complain", "Leave"}},
      {"{\n- pies > 5: -> END\n- pies > 0:\n+ [Eat] -> eat\n}\n+ [Leave] -> END", {"Leave"}},
      {"{pies:\n- 1:\n+ [Eat] -> eat\n- else: Nothing.\n}\n+ [Leave] -> END", {"Leave"}},
      {"{pies > 0: <- menu}\n+ [Look] -> END", {"Look"}},
      {"{pies > 0: <- dish(\"Eat\", 1)}\n<- dish(\"Tart\", 1)\n-> DONE", {"Tart"}},
      {"<- inner\n+ [Look] -> END\n= inner\nA stall.\n{pies == 0: -> DONE}\nA pie.\n-> menu", {"Look"}},
      {"{pies > 0: -> menu}\n-> sold_out", {"Sigh"}, "Sold out.\n"},
      {"{pies == 0: -> sold_out}\nWelcome.\n~ wave()\nSit down.\n-> menu", {"Sigh"}, "Sold out.\n"},
      {"{pies > 0: -> tunnel ->}\nNone.\n-> END\n= tunnel\n+ [Eat] ->->", {}, "None.\n"},
      {"~ temp left = pies\nHello.\n+ {left > 0} [Eat] -> eat\n+ [Leave] -> END", {"Leave"}},
      {"~ temp n = 0\n~ add(n, pies)\n+ {n > 0} [Eat] -> eat\n+ [Leave] -> END", {"Leave"}},
      {"~ temp n = 0\n~ n += pies\n+ {n > 0} [Eat] -> eat\n+ [Leave] -> END", {"Leave"}},
      {"+ {pies == 0} [Complain] -> END\n+ -> menu", {"Complain"}},
      {"{pies == 0:\n+ [Complain] -> END\n}\n+ -> menu", {"Complain"}},
      {"+ {pies > 0} -> menu\n+ -> sold_out", {"Sigh"}, "Sold out.\n"},
      {"~ temp ok = false\n{pies > 0:\n~ ok = true\n}\n+ {ok} [Eat] -> eat\n+ [Leave] -> END", {"Leave"}},
      {"<- dish(\"Eat\", pies)\n<- dish(\"Tart\", tarts)\n-> DONE", {"Tart"}},
      {"~ temp i = 0\n- (loop)\n{i != 1 or pies > 0: <- dish(\"{i == 1:Eat|Crumb}\", 1)}\n~ i++\n{i < 3: -> loop}\n-> "
       "DONE",
       {"Crumb", "Crumb"}},
      {"{pies > 0 and hungry:\n~ hungry = false\n+ [Eat] -> eat\n}\n+ [Leave] -> END", {"Leave"}},
      {"{pies == 0: -> sold_out}\n{not intro: -> intro}\n-> END\n= intro\nHello.\n-> menu", {"Sigh"}, "Sold out.\n"},
      {"~ pies += 3\n~ pies -= 3\n+ {RANDOM(1, 9) > 0} {pies > 0} [Eat] -> eat\n+ [Leave] -> END", {"Leave"}},
  }));
  CAPTURE(one.start);
  const Journey journey = any_journey();
  CAPTURE(journey);
  Offer offer(one.start, journey);
  if (GENERATE(false, true)) {
    offer.world.set("pies", 2).get();
    if (one.start.starts_with("{pies:")) offer.world.set("pies", 1).get();
    CHECK_FALSE(offer.choose("Eat").pick_refused);
    return;
  }
  offer.world.set("pies", 0).get();
  const Turn turn = offer.choose("Eat");
  CHECK(turn.pick_refused);
  REQUIRE(choice_texts(turn) == one.left);
  CHECK(turn.text() == one.said);
  CHECK(offer.world.get("pies").get() == 0);
  if (!one.left.empty()) CHECK_FALSE(offer.flow.choose(turn.choices.front()).get().pick_refused);
}

TEST_CASE("a pick is refused whoever took the pie, unless the flow itself did", "[picks]") {
  Offer offer("+ {pies > 0 and hungry} [Eat] -> eat\n+ [Leave] -> END", any_journey());
  bool refused = true;
  SECTION("the host") { offer.world.subtract("pies", 1).get(); }
  SECTION("another flow's set") { offer.other.set("pies", 0).get(); }
  SECTION("another flow's call") { offer.other.call("eat_one").get(); }
  SECTION("another flow, and then this one") {
    offer.other.call("eat_one").get();
    offer.flow.call("eat_one").get();
  }
  SECTION("its own set") {
    offer.flow.set("pies", 0).get();
    offer.other.set("tarts", 0).get();
    refused = false;
  }
  SECTION("its own call") {
    offer.flow.call("eat_one").get();
    refused = false;
  }
  SECTION("its own set of something else that the guard reads") {
    offer.flow.set("hungry", false).get();
    offer.other.set("pies", 5).get();
    refused = false;
  }
  CHECK(offer.choose("Eat").pick_refused == refused);
}

TEST_CASE("a change that does not decide on a choice leaves it standing", "[picks]") {
  const std::string_view start = GENERATE(as<std::string_view>(),
                                          // The flow has acted on what it read.
                                          "{pies > 0:\n~ pies--\nBought.\n-> menu\n}\n-> sold_out",
                                          "+ {pies > 0} ->\n~ pies--\n-> menu\n+ -> sold_out",
                                          // Both ways lead to the choice.
                                          "{raining: -> wet | -> dry}\n= wet\n-> on\n= dry\n-> on\n"
                                          "= on\n~ purse++\n{purse == 1 and RANDOM(1, 2) < 3: -> menu}\n-> END",
                                          "{raining: Wet.|Dry.}\n{not met: -> met}\n-> END\n= met\n-> menu",
                                          "{raining:\n+ [Shelter] -> END\n}\n{once: -> menu}\n-> END",
                                          "~ temp seen = pies\n{seen} left.\n{seen > -9: -> menu}");
  CAPTURE(start);
  const Journey journey = any_journey();
  CAPTURE(journey);
  Offer offer(start, journey);
  offer.world.set({{"pies", -1}, {"raining", true}}).get();
  const Value purse = offer.flow.get("purse").get();
  CHECK_FALSE(offer.choose("Eat").pick_refused);
  CHECK(offer.flow.get("purse").get() == purse);
}

TEST_CASE("a pick's body runs with the temporaries that were checked", "[picks]") {
  const Journey journey = any_journey();
  CAPTURE(journey);
  SECTION("so a price is the one that can be paid") {
    Offer offer("~ temp price = cost\n+ {gold >= price} [Buy]\n~ gold -= price\n-> END", journey);
    offer.world.set({{"gold", 2}, {"cost", 1}}).get();
    CHECK_FALSE(offer.choose("Buy").pick_refused);
    CHECK(offer.world.get("gold").get() == 1);
  }
  SECTION("and a menu from a list sells each item once") {
    Offer offer(
        "~ temp rest = Shelf\n- (next_item)\n{rest:\n<- item(pop(rest))\n-> next_item\n}\n-> DONE\n"
        "= item(one)\n+ [{one}]\n~ Shelf -= one\nGot {one}.\n-> END",
        journey);
    offer.other.choose(pick(offer.other.advance().get(), "pie")).get();
    if (GENERATE(false, true)) CHECK(choice_texts(offer.choose("pie")) == Texts{"bun"});
    CHECK(offer.choose("bun").text() == "Got bun.\n");
  }
}

TEST_CASE("a guard still counts after an interruption, or an edit to it", "[picks]") {
  constexpr std::string_view start = "~ temp n = pies\n+ {n > 0 and RANDOM(1, 6) > 0} [Eat] -> eat\n+ [Leave] -> END";
  Offer offer(start, Journey::Nothing);
  SECTION("an interruption") { offer.flow.interrupt("bark").get(); }
  SECTION("an edit") {
    offer.world.reload(ink(std::string(common) + "~ temp n = pies\n+ {n >= 1} [Eat] -> eat\n+ [Leave] -> END")).get();
  }
  offer.world.set("pies", 0).get();
  CHECK(offer.choose("Eat").pick_refused);
}

TEST_CASE("a divert through a World variable is a guard", "[picks]") {
  Offer offer("-> next", any_journey());
  offer.world.set("next", DivertTarget{"sold_out"}).get();
  CHECK(offer.choose("Eat").text() == "Sold out.\n");
}

TEST_CASE("a once-only choice of a World knot is taken once", "[picks]") {
  Offer offer("-> stone\n=== stone\n#@world\n* [Draw] Yours. -> END\n+ [Leave] -> END", any_journey());
  offer.other.choose(pick(offer.other.advance().get(), "Draw")).get();
  const Turn turn = offer.choose("Draw");
  CHECK(turn.pick_refused);
  CHECK(choice_texts(turn) == Texts{"Leave"});
}

TEST_CASE("a guard that reads a resource is asked again", "[picks]") {
  const Journey journey = any_journey();
  CAPTURE(journey);
  SECTION("its stock") {
    Offer offer(GENERATE("+ {stock(shop) > 0} [Eat] -> eat\n+ [Leave] -> END",
                         "{stock(shop) > 0:\n~ wave()\n+ [Eat] -> eat\n}\n+ [Leave] -> END"),
                journey);
    const bool own = GENERATE(false, true);
    (own ? offer.flow : offer.other).call("take_one").get();
    CHECK(offer.choose("Eat").pick_refused == !own);
  }
  SECTION("unless the flow has taken it on the way") {
    Offer offer("{stock(shop) > 0:\n~ take(shop)\n-> menu\n}\n-> sold_out", journey);
    CHECK_FALSE(offer.choose("Eat").pick_refused);
  }
  SECTION("with no handle, in a timed offer") {
    Offer offer("{shops() == 0: -> sold_out}\n<- offer_for_timer(timer_start(9), -> sold_out)\n-> menu", journey);
    offer.world.registry<Shops>().remove(offer.shop).get();
    CHECK(offer.choose("Eat").pick_refused);
  }
  SECTION("whether it is there") {
    Offer offer("+ {is_valid(shop)} [Eat] -> eat\n+ [Leave] -> END", journey);
    offer.world.registry<Shops>().remove(offer.shop).get();
    CHECK(offer.choose("Eat").pick_refused);
  }
  SECTION("a timer") {
    Offer offer("~ temp t = timer_start(5)\n+ {timer_left(t) > 0} [Eat] -> eat\n+ [Leave] -> END", journey);
    const auto waited = std::chrono::seconds(GENERATE(4, 5));
    offer.runtime.advance_clock(waited);
    CHECK(offer.choose("Eat").pick_refused == (waited.count() == 5));
  }
}

TEST_CASE("a flow whose block has no choice left sleeps until it has", "[picks]") {
  Offer offer("{pies > 0:\n+ [Eat] -> eat\n}\n~ purse++", any_journey());
  offer.world.set("pies", 0).get();
  CHECK(offer.choose("Eat").status == Status::Sleeping);
  offer.world.set("pies", 1).get();
  offer.runtime.settle();
  CHECK(offer.choose("Eat").text() == "Ate.\n");
  CHECK(offer.flow.get("purse").get() == 1);
}

TEST_CASE("a choice that a refusal added is checked too", "[picks]") {
  Offer offer("{pies > 0:\n+ [Eat] -> eat\n- else:\n+ [Complain] -> END\n}\n+ [Leave] -> END", any_journey());
  offer.world.set("pies", 0).get();
  offer.choose("Eat");
  offer.world.set("pies", 1).get();
  const Turn turn = offer.choose("Complain");
  CHECK(turn.pick_refused);
  CHECK(choice_texts(turn) == Texts{"Eat", "Leave"});
}

TEST_CASE("a direct world refuses a stale pick too", "[picks]") {
  DirectWorld world = direct(ink("VAR pies = 1\n{pies > 0:\n+ [Eat] -> END\n}\n+ [Leave] -> END")).start();
  DirectFlow flow = world.spawn();
  const Turn offer = flow.advance();
  world.set("pies", 0);
  CHECK(flow.choose(offer.choices[0]).pick_refused);
}

}  // namespace troupe::test::stale_picks
