// Sleeping flows and stale picks, while what they depend on changes under them.

#include <array>
#include <map>

#include <troupe/frame_loop.hpp>
#include <troupe/timer.hpp>

#include "simulation/support.hpp"

namespace simulation::wakes {

constexpr std::string_view source = R"(
INCLUDE troupe.ink
EXTERNAL timer_start(seconds)
EXTERNAL checked()
EXTERNAL turn_up(lamp)
EXTERNAL brightness(lamp)
VAR left = 0
VAR right = 0
VAR noise = 0
VAR lamp = 0
VAR other_lamp = 0
VAR gold = 0
#@local
VAR own = 0
=== sleep(condition, level)
-> wait_until(troupe_bind(condition, level)) ->
-> awake
=== write_then_sleep(condition, level)
~ noise++
-> sleep(condition, level)
=== nap(seconds)
-> wait_for_timer(timer_start(seconds)) ->
-> awake
=== awake
Awake. -> DONE

=== function left_at(level)
~ checked()
~ return left >= level
=== function lamp_at(level)
~ checked()
~ return brightness(lamp) >= level
// Which of the three it reads depends on how far the others have got.
=== function all_at(level)
~ checked()
{left < level:
  ~ return false
}
{brightness(lamp) < level:
  ~ return false
}
~ return right >= level
=== function right_at(level)
~ checked()
~ return right >= level
=== function own_at(level)
~ checked()
~ return own >= level

=== function raise(ref variable)
~ variable++
=== function raise_left
~ raise(left)
=== function raise_right
~ raise(right)
=== function raise_noise
~ raise(noise)
=== function raise_own
~ raise(own)
=== function raise_lamp
~ turn_up(lamp)
=== function raise_other_lamp
~ turn_up(other_lamp)

=== shop_with_exit
<- shop
+ [leave] -> DONE
=== shop_with_fallback
<- shop
+ -> sold_out
=== shop
+ {gold >= 10} [buy]
  ~ gold -= 10
  Bought, leaving {gold}.
  -> DONE
=== sold_out
Sold out. -> DONE
=== browse
+ {gold >= 0} [wait] -> sleep(-> left_at, 1)
)";

const Story& story() {
  static const Story compiled = Story::from_source(source);
  return compiled;
}

/// A world of that story, which counts each flow's checks and wakings.
struct Town {
  explicit Town(std::uint64_t seed) : runtime(seed), world(start(seed % 2 == 0 ? pinned_to(loop) : Pinned{})) {
    for (const char* name : {"lamp", "other_lamp"}) world.set(name, world.registry<Lamps>().mint({}).get()).get();
  }

  World start(const Pinned& pinned) {
    return runtime.world(story())
        .kind(Timer{})
        .kind(Lamps{}, pinned)
        .pure("checked", [this](Call& call) { ++checks[call.flow()]; })
        .action("turn_up", [](Lamp& lamp) { ++lamp.brightness; })
        .query("brightness", [](const Lamp& lamp) { return lamp.brightness; })
        .on_event([this](const Event& event) {
          const auto* turn = std::get_if<Turn>(&event.what);
          if (turn != nullptr && turn->text() == "Awake.\n") ++wakings[turn->id.flow];
        })
        .start();
  }

  void run(const std::string& function) {
    world.spawn().call(function);
    runtime.settle();
  }

  std::map<FlowId, int> checks;
  std::map<FlowId, int> wakings;
  TestRuntime runtime;
  FrameLoop loop;
  World world;
};

/// The conditions only ever turn true, so a model of the levels says who must be awake once all is quiet.
class Night {
public:
  explicit Night(std::uint64_t seed) : dice_(seed), town_(seed) {
    if (seed % 2 == 0) town_.runtime.allow_shortcuts();
  }

  void act() {
    const std::string subject = dice_.among(subjects);
    if (dice_.one_in(2)) {
      add_sleeper(subject);
    } else if (subject == "time") {
      pass_time();
    } else if (subject != "all") {
      town_.world.spawn().call("raise_" + subject);
      ++levels_[subject];
    }
    for (int count = dice_.below(6); count > 0; --count)
      dice_.one_in(4) ? void(town_.loop.pump(0ns)) : void(town_.runtime.step());
  }

  void check() {
    town_.runtime.settle();
    levels_["all"] = std::min({levels_["left"], levels_["lamp"], levels_["right"]});
    for (const Sleeper& sleeper : sleepers_) {
      const int expected = levels_[sleeper.subject] >= sleeper.level ? 1 : 0;
      const int wakings = town_.wakings[sleeper.flow];
      if (wakings != expected)
        FAIL("waiting for " << sleeper.subject << " at " << sleeper.level << ", a flow woke " << wakings << " times");
    }
    REQUIRE(town_.runtime.errors().empty());
  }

private:
  static constexpr std::array subjects = {"left", "right", "lamp", "all", "time"};

  struct Sleeper {
    FlowId flow;
    std::string subject;
    int level;
  };

  void add_sleeper(const std::string& subject) {
    const int level = levels_[subject == "all" ? "right" : subject] + dice_.below(3);
    const Closure condition{subject + "_at", {level}};
    std::optional<Flow> flow;
    if (subject == "time") {
      flow = town_.world.spawn("nap", {level - levels_["time"]});
      naps_.push_back(flow->advance());
    } else if (dice_.one_in(4)) {
      flow = town_.world.spawn({.knot = "awake", .asleep_until = WakeCondition{condition}});
    } else if (dice_.one_in(3)) {
      flow = town_.world.spawn();
      flow->sleep_until({condition, "awake", WakePolicy::EveryTime});
    } else {
      flow =
          town_.world.spawn(dice_.one_in(2) ? "sleep" : "write_then_sleep", {DivertTarget{condition.function}, level});
      flow->advance();
    }
    sleepers_.push_back({flow->id(), subject, level});
  }

  /// The model needs each timer to have started, but not its flow to have told the world yet.
  void pass_time() {
    while (town_.world.retention().at("Timer").minted < naps_.size()) town_.runtime.step();
    town_.runtime.advance_clock(1s);
    ++levels_["time"];
  }

  Dice dice_;
  Town town_;
  std::map<std::string, int> levels_;
  std::vector<Sleeper> sleepers_;
  std::vector<Future<Turn>> naps_;
};

TEST_CASE("no wake-up is missed, early or doubled", "[wakes]") {
  for_each_seed(400, [](std::uint64_t seed) {
    Night night(seed);
    for (int round = 0; round < 4; ++round) {
      for (int count = 0; count < 10; ++count) night.act();
      night.check();
    }
  });
}

TEST_CASE("a condition is checked again only when something that it read has changed", "[wakes]") {
  for_each_seed(20, [](std::uint64_t seed) {
    Town town(seed);
    const Flow flow = town.world.spawn("sleep", {DivertTarget{"all_at"}, 1});
    flow.advance();
    const auto checks_after = [&](const std::string& function) {
      town.run(function);
      return std::exchange(town.checks[flow.id()], 0);
    };
    CHECK(checks_after("raise_noise") == 1);
    CHECK(checks_after("raise_lamp") == 0);
    CHECK(checks_after("raise_left") == 1);
    CHECK(checks_after("raise_other_lamp") == 0);
    CHECK(checks_after("raise_lamp") == 1);

    town.world.set("left", 1);
    town.world.registry<Lamps>().mint({});
    town.world.collect();
    town.runtime.advance_clock(1h);
    flow.call("raise_noise");
    CHECK(checks_after("raise_noise") == 0);

    // From here it waits for something else, and what it read before is of no interest.
    flow.jump("sleep", {DivertTarget{"own_at"}, 1}).get();
    CHECK(checks_after("raise_noise") == 1);
    CHECK(checks_after("raise_left") == 0);
    CHECK(checks_after("raise_lamp") == 0);
    flow.call("raise_own");
    CHECK(checks_after("raise_noise") == 1);
    CHECK(town.wakings[flow.id()] == 1);
  });
}

TEST_CASE("a sleep after a pick does not wait on the choice's condition", "[wakes]") {
  Town town(1);
  const Flow flow = town.world.spawn("browse");
  flow.choose(pick(flow.advance().get(), "wait")).get();
  town.world.set("gold", 5);
  town.runtime.settle();
  CHECK(town.checks[flow.id()] == 1);
}

TEST_CASE("buyers who race for the last of the gold never overspend it", "[picks]") {
  for_each_seed(200, [](std::uint64_t seed) {
    Dice dice(seed);
    Town town(seed);
    const int affordable = 1 + dice.below(4);
    town.world.set("gold", affordable * 10).get();
    std::vector<Flow> buyers;
    std::vector<Pick> picks;
    for (int round = 0; round < 2; ++round) {
      for (const char* knot : {"shop_with_exit", "shop_with_fallback", "shop"})
        picks.push_back(pick(buyers.emplace_back(town.world.spawn(knot)).advance().get(), "buy"));
    }
    std::vector<Future<Turn>> turns;
    for (std::size_t index = 0; index < buyers.size(); ++index) {
      turns.push_back(buyers[index].choose(picks[index]));
      for (int count = dice.below(4); count > 0; --count) town.runtime.step();
    }

    int bought = 0;
    std::vector<Flow> waiting;
    for (std::size_t index = 0; index < buyers.size(); ++index) {
      const Turn turn = turns[index].get();
      if (!turn.pick_refused) {
        REQUIRE_THAT(turn, says("Bought") && !says("leaving -"));
        ++bought;
      } else if (index % 3 == 0) {
        REQUIRE_THAT(turn, offers_exactly({"leave"}));
      } else if (index % 3 == 1) {
        REQUIRE_THAT(turn, says_exactly({"Sold out."}));
      } else {
        REQUIRE_THAT(turn, has_status(Status::Sleeping));
        waiting.push_back(buyers[index]);
      }
    }
    REQUIRE(bought == affordable);

    town.world.set("gold", 10);
    town.runtime.settle();
    for (const Flow& flow : waiting) REQUIRE_THAT(flow.last_turn().get(), offers_exactly({"buy"}));
  });
}

}  // namespace simulation::wakes
