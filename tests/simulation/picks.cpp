// Flows that race for the last of something, behind each kind of guard; and random offers against a fresh one.

#include <algorithm>
#include <array>
#include <string>

#include <fmt/core.h>

#include <troupe/direct.hpp>
#include <troupe/frame_loop.hpp>
#include <troupe/timer.hpp>

#include "simulation/support.hpp"

namespace simulation::picks {

constexpr std::string_view source = R"(
EXTERNAL stock(shelf)
EXTERNAL take(shelf)
EXTERNAL is_valid(handle)
EXTERNAL seize(shelf)
EXTERNAL timer_left(timer)
EXTERNAL in_time(timer)
VAR pies = 0
VAR shelf = 0
VAR timer = 0
VAR swords = 0
VAR sales = 0
=== own
+ {pies > 0} [Get] -> eat
+ [Leave] -> DONE
=== block
{pies > 0:
  + [Get] -> eat
}
+ [Leave] -> DONE
=== thread
{pies > 0: <- pie}
+ [Leave] -> DONE
=== divert
{pies <= 0: -> DONE}
-> pie
=== temporary
~ temp left = pies
+ {left > 0} [Get] -> eat
+ [Leave] -> DONE
=== pie
+ [Get] -> eat
=== eat
~ pies--
Got {pies}. -> DONE
=== function steal
{pies > 0:
  ~ pies--
}
=== stone
#@world
* [Get]
  ~ swords++
  Got {1 - swords}. -> DONE
+ [Leave] -> DONE
=== resource
+ {stock(shelf) > 0} [Get] Got {take(shelf)}. -> DONE
+ [Leave] -> DONE
=== resource_block
{stock(shelf) > 0:
  + [Get]
    ~ sales++
    Got {take(shelf)}. -> DONE
}
+ [Leave] -> DONE
=== function clear_shelf
~ seize(shelf)
=== valid
+ {is_valid(shelf)} [Get] Got {seize(shelf) - 1}. -> DONE
+ [Leave] -> DONE
=== timed
+ {timer_left(timer) > 0} [Get] Got {in_time(timer) - 1}. -> DONE
+ [Leave] -> DONE
)";

struct Shelves {
  using SaveKey = int;
  struct Resource {
    int stock;
  };
  static constexpr std::string_view KIND = "Shelf";
  static std::optional<int> save_key(const HostContext& /*context*/, const Resource& /*shelf*/) { return {}; }
  static std::optional<Resource> resolve(LoadContext& /*context*/, int /*key*/) { return {}; }
};

TEST_CASE("racing picks never take more than there is", "[picks]") {
  static const Story story = Story::from_source(source);
  constexpr std::array knots{"own",   "block",    "thread",         "divert", "temporary",
                             "stone", "resource", "resource_block", "valid",  "timed"};
  int taken = 0;
  int refused = 0;
  for_each_seed(400, [&](std::uint64_t seed) {
    Dice dice(seed);
    TestRuntime runtime(seed);
    if (dice.one_in(2)) runtime.allow_shortcuts();
    const FrameLoop loop;
    const World world =
        runtime.world(story)
            .kind(Shelves{}, dice.one_in(3) ? pinned_to(loop) : Pinned{})
            .kind(Timer{})
            .query(
                "stock", [](const Shelves::Resource& shelf) { return shelf.stock; }, if_dead(0))
            .action(
                "take", [](Shelves::Resource& shelf) { return --shelf.stock; }, if_dead(-1))
            .action("seize", [](Registry<Shelves>& all, const Handle& one) { return all.remove(one) ? 1 : 0; })
            .action(
                "in_time", [](const Timer::Resource& /*timer*/) { return 1; }, if_dead(0))
            .start();
    const Handle shelf = world.registry<Shelves>().mint({1 + dice.below(3)}).get();
    const Handle timer = world.registry<Timer>().mint({1h}).get();
    world.set({{"pies", 1 + dice.below(3)}, {"shelf", shelf}, {"timer", timer}}).get();

    std::vector<std::pair<Flow, Pick>> offers;
    for (int count = 0; count < 8; ++count) {
      const Flow flow = world.spawn(knots[count < 3 ? seed % knots.size() : dice.below(knots.size())]);
      offers.emplace_back(flow, pick(flow.advance().get(), "Get"));
    }
    const Flow thief = world.spawn();
    std::vector<Future<Turn>> turns;
    for (const auto& [flow, choice] : offers) {
      turns.push_back(flow.choose(choice));
      switch (dice.below(16)) {
      case 0: world.set("pies", 0); break;
      case 1: thief.set("pies", 0); break;
      case 2: thief.call("steal"); break;
      case 3: thief.call("clear_shelf"); break;
      case 4: world.registry<Shelves>().remove(shelf); break;
      case 5: world.registry<Timer>().remove(timer); break;
      default: break;
      }
      for (int count = dice.below(6); count > 0; --count) runtime.step();
    }
    for (Future<Turn>& future : turns) {
      const Turn turn = future.get();
      ++(turn.pick_refused ? refused : taken);
      REQUIRE_THAT(turn, !says(turn.pick_refused ? "Got" : "Got -"));
      REQUIRE(turn.status != Status::Faulted);
    }
  });
  CHECK(taken > 0);
  CHECK(refused > 0);
}

/// Writes a story that only reads: nested blocks, threads, tunnels, diverts and temporaries over four variables.
class OfferWriter {
public:
  explicit OfferWriter(Dice& dice) : dice_(dice) {}

  std::string story() {
    std::string text = "VAR a = 0\nVAR b = 0\nVAR c = 0\nVAR d = 0\n-> k0(a)\n";
    for (knot_ = 0; knot_ < knots; ++knot_)
      text += fmt::format("=== k{}(p)\n~ temp t = {}\n{}-> DONE\n", knot_, operand(false), statements(0));
    return text;
  }

private:
  static constexpr int knots = 4;

  std::string operand(bool temporaries = true) { return {"abcdpt"[dice_.below(temporaries ? 6 : 5)]}; }
  std::string condition() { return fmt::format("{} {} {}", operand(), dice_.one_in(2) ? "==" : ">", dice_.below(2)); }
  std::string later_knot() { return fmt::format("k{}({})", knot_ + 1 + dice_.below(knots - knot_ - 1), operand()); }

  std::string statements(int depth) {
    std::string text;
    for (int count = 1 + dice_.below(3); count > 0; --count) {
      const int kind = dice_.below(knot_ + 1 < knots ? 6 : 3);
      if (kind == 0) text += "Some text.\n";
      if (kind == 1 && depth < 2) text += fmt::format("{{{}:\n{}}}\n", condition(), statements(depth + 1));
      if (kind == 2 && depth < 2)
        text += fmt::format("{{{}:\n{}- else:\n{}}}\n", condition(), statements(depth + 1), statements(depth + 1));
      if (kind == 3) text += fmt::format("{{{}: -> {}}}\n", condition(), later_knot());
      if (kind > 3) text += fmt::format("<- {}\n", later_knot());
    }
    // In a block, so that what follows is not the body of the last of them.
    text += "{true:\nChoose.\n";
    for (int count = dice_.below(3); count > 0; --count) {
      const std::string guard = dice_.one_in(2) ? '{' + condition() + "} " : "";
      text += fmt::format("+ {}[choice {}] -> END\n", guard, ++choices_);
    }
    return text + "}\n";
  }

  Dice& dice_;
  int knot_ = 0;
  int choices_ = 0;
};

TEST_CASE("a pick is refused just when a fresh flow would not be offered its choice", "[picks]") {
  int refused = 0;
  int refused_alike = 0;
  int taken = 0;
  for_each_seed(150, [&](std::uint64_t seed) {
    Dice dice(seed);
    const std::string text = OfferWriter(dice).story();
    CAPTURE(text);
    DirectWorld world = direct(Story::from_source(text)).start();
    const auto stir = [&] { world.set(std::string(1, "abcd"[dice.below(4)]), dice.below(3)); };
    const auto texts_of = [](const Turn& turn) {
      std::vector<std::string> texts;
      texts.reserve(turn.choices.size());
      for (const Choice& choice : turn.choices) texts.push_back(choice.text);
      return texts;
    };
    for (int round = 0; round < 8; ++round) {
      DirectFlow flow = world.spawn();
      const Pace pace = dice.one_in(3) ? Pace::Line : Pace::Turn;
      Turn turn = flow.advance(pace);
      while (turn.status == Status::Ready) turn = flow.advance(pace);
      while (turn.status == Status::Choosing) {
        for (int count = 1 + dice.below(2); count > 0; --count) stir();
        if (dice.one_in(3)) flow.load_flow_state(flow.save_flow_state().json), turn = flow.last_turn();
        const std::vector<std::string> fresh = texts_of(world.spawn().advance());
        const Choice picked = dice.among(turn.choices);
        CAPTURE(round, texts_of(turn), picked.text, fresh, world.variables());
        turn = flow.choose(picked);
        taken += turn.pick_refused ? 0 : 1;
        if (turn.pick_refused) REQUIRE(texts_of(turn) == fresh);
        if (!turn.pick_refused) REQUIRE(std::ranges::count(fresh, picked.text) > 0);
        // The same words from another thread, or behind another guard, are another choice.
        if (turn.pick_refused) ++(std::ranges::count(fresh, picked.text) == 0 ? refused : refused_alike);
      }
    }
  });
  CHECK(taken > 0);
  CHECK(refused > refused_alike);
}

}  // namespace simulation::picks
