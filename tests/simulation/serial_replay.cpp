// Concurrent steps must say and write what some serial order of them would. Each seed makes up a story,
// plays it on actors, and replays the steps one at a time, in commit order, on a direct world.

#include <array>
#include <deque>
#include <map>
#include <tuple>

#include <fmt/format.h>

#include <troupe/direct.hpp>

#include "actors/access.hpp"
#include "actors/flow_actor.hpp"
#include "actors/world_actor.hpp"
#include "simulation/support.hpp"

namespace simulation::serial_replay {

constexpr std::string_view preamble = R"(
EXTERNAL act(n)
EXTERNAL act_far(n)
EXTERNAL look_far(n)
EXTERNAL chime(n)
EXTERNAL ask(n)
LIST weather = (sun), rain, snow
VAR gold = 3
VAR stock = 5
VAR word = "a"
VAR barks = 0
#@local
VAR mine = 0
=== aside
Aside {aside}, {stock}.
~ stock += act(1)
->->
=== quiet_aside
Quiet {act_far(gold)}.
->->
=== spin(n)
- (again) {n > 0:
  ~ n--
  -> again
}
->->
=== recite(n)
- (again) {n > 0:
  ~ n--
  ~ barks++
  Verse.
  -> again
}
->->
=== extra
Thread {gold}.
+ {gold % 2 == 0} [even] -> k0
=== function bump(ref x)
~ x++
=== function twice(n)
~ return n + gold
)";

constexpr std::array statements = {
    "Gold {gold}, stock {stock}, {word}, {weather}, mine {mine}.",
    "Just a line.",
    "Glued {gold} <>",
    "<> to {stock}. # tag {gold}",
    "~ gold++",
    "~ gold = gold",
    "~ barks++",
    "~ barks -= 3",
    "{stock % 7 == 0:\n~ barks = mine\n}",
    "{stock % 7 == 1:\nBarks {barks}.\n~ barks = barks / 2.0\n}",
    "~ stock = (stock + gold) % 101",
    "~ mine += twice(stock) % 7",
    "~ word = \"w{gold}\"",
    "~ weather = weather(gold % 3 + 1)",
    "~ gold = (gold + act(gold)) % 997",
    "~ stock = (stock + act_far(stock)) % 997",
    "~ mine += act(mine % 5)",
    "~ act_far(2)",
    "~ act(stock)",
    "Far {look_far(3)}.",
    "Far {look_far(gold)}.",
    "~ chime(gold)",
    "~ mine += ask(stock)",
    "Rolled {RANDOM(1, 100)}, {~x|y|z}, {&one|two}.",
    "Visits {k0} {k1} {k2}, turn {TURNS()}, since {TURNS_SINCE(-> k1)}.",
    "{gold % 2 == 0:\n~ stock++\n- else:\nOdd.\n}",
    "{stock % 5 == 0:\nBad {1 / (gold - gold)}.\n}",
    "-> aside ->",
    "-> quiet_aside ->",
    "<- extra",
};
/// These are slow, or make every assignment look like a World write, so few stories have them.
constexpr std::array rare_statements = {"-> spin(9000) ->", "~ bump(gold)", "-> recite(40) ->"};

constexpr int knots = 3;

Story make_story(Dice& dice) {
  std::string source(preamble);
  const auto add_statements = [&](int most) {
    for (int count = dice.below(most + 1); count > 0; --count)
      (source += dice.one_in(100) ? dice.among(rare_statements) : dice.among(statements)) += '\n';
  };
  const bool has_long_steps = dice.one_in(4);  // They get a second try after a conflict.
  for (int knot = 0; knot < knots; ++knot) {
    source += fmt::format("=== k{}\n{}", knot, has_long_steps ? "-> spin(250) ->\n" : "");
    add_statements(5);
    if (knot + 1 < knots && dice.one_in(3)) {
      source += "+ ->\n";
      add_statements(2);
      source += fmt::format("-> k{}\n", knot + 1);
      continue;
    }
    for (const std::string_view choice : {"+ Go {gold}", "* [once]", "+ {stock % 3 != 0} [maybe]"}) {
      (source += choice) += '\n';
      add_statements(3);
      source += dice.one_in(8) ? "-> END\n" : fmt::format("-> k{}\n", dice.below(knots));
    }
  }
  return Story::from_source(source);
}

/// The arguments of each flow's actions. An action's result depends on how many came before it.
using Actions = std::map<FlowId, std::vector<int>>;

auto start(auto builder, const WorldPolicy& policy, Actions& actions) {
  const auto act = [&actions](Call& call, int number) {
    actions[call.flow()].push_back(number);
    return actions[call.flow()].size();
  };
  const auto look = [](int number) { return number * 2; };
  return builder.policy(policy)
      .seed(7)
      .kind(Lamps{})
      .action("act", act)
      .action("act_far", act, OfKind{"Lamp"})
      .query("look_far", look, OfKind{"Lamp"})
      .cue("chime")
      .async("ask")
      .start();
}

/// The step that follows a turn, for a flow of either sort.
auto go_on(auto& flow, const Turn& last, int draw, Pace pace) {
  if (last.ended() || draw % 16 == 0) return flow.jump(fmt::format("k{}", draw % knots), {}, pace);
  if (last.status == Status::Choosing) return flow.choose(last.choices[draw % last.choices.size()], pace);
  if (last.status == Status::Waiting) return flow.resolve(*last.call, draw % 5, pace);
  return flow.advance(pace);
}

struct Played {
  /// The world's commit once it was over; whether it had no part in making that commit; and a tie-break.
  std::tuple<std::uint64_t, bool, std::size_t> place;
  std::optional<std::size_t> flow;  ///< Empty for the host's write of `draw` to `gold`.
  int draw = 0;
  Pace pace = Pace::Turn;
  std::string said = {};
};

struct Outcome {
  std::vector<std::map<std::string, Value>> variables;
  Actions actions;
};

class Performance {
public:
  static constexpr std::size_t flow_count = 4;

  Performance(const Story& story, const WorldPolicy& policy, std::uint64_t seed)
      : shares_gold_(policy.variables == Scope::World),
        dice_(~seed),
        runtime_(seed),
        world_(start(runtime_.world(story).journal([this](const JournalRecord& record) { note(record); }), policy,
                     outcome.actions)) {
    if (dice_.one_in(2)) runtime_.allow_shortcuts();
    while (players_.size() < flow_count) players_.push_back({world_.spawn("k0")});
  }

  void play(int steps, bool by_line) {
    while (steps > 0) {
      if (shares_gold_ && dice_.one_in(40)) write_as_host();
      const std::size_t index = dice_.below(flow_count);
      if (!players_[index].busy) {
        ask(index, by_line && !dice_.one_in(8) ? Pace::Line : Pace::Turn);
        --steps;
      }
      for (int count = dice_.below(3); count > 0; --count) deliver();
    }
    while (deliver()) {
    }
    for (const Player& player : players_) outcome.variables.push_back(player.flow.variables().get());
    REQUIRE(runtime_.errors().empty());
    put_in_order();
  }

  Outcome outcome;
  std::vector<Played> played;

private:
  struct Player {
    Flow flow;
    Turn last = {};
    bool busy = false;
  };

  [[nodiscard]] std::uint64_t sequence() const { return actors::RuntimeAccess::core(world_)->version.get()->sequence; }

  bool deliver() { return runtime_.step().has_value(); }

  void note(const JournalRecord& record) {
    commits_[record.flow ? record.flow->turn.id.flow : FlowId{}].emplace_back(record.commit, record.entries.empty());
  }

  /// The journal has had one record for each step and each write, in the order that each flow or the host made them.
  void put_in_order() {
    for (Played& step : played) {
      auto& [commit, only_read, tie_break] = step.place;
      std::deque<std::pair<std::uint64_t, bool>>& commits =
          commits_[step.flow ? players_[*step.flow].flow.id() : FlowId{}];
      REQUIRE_FALSE(commits.empty());
      const std::uint64_t asked_at = commit;
      std::tie(commit, only_read) = commits.front();
      commits.pop_front();
      REQUIRE(commit >= asked_at);
    }
    std::ranges::sort(played, {}, &Played::place);
  }

  /// Of the steps that end at one commit, one made it. The others only read it, in any order.
  void ask(std::size_t index, Pace pace) {
    Player& player = players_[index];
    const int draw = dice_.below(1000);
    player.busy = true;
    go_on(player.flow, player.last, draw, pace).then([=, this, &player, asked_at = sequence()](Result<Turn> turn) {
      player.last = std::move(turn).value();
      player.busy = false;
      played.push_back({{asked_at, false, played.size()}, index, draw, pace, describe(player.last)});
    });
  }

  void write_as_host() {
    const int value = -1'000'000 - 1000 * static_cast<int>(played.size());  // So that it is a change.
    played.push_back({{sequence(), false, 0}, {}, value});
    world_.set("gold", value);
  }

  bool shares_gold_;
  Dice dice_;
  std::vector<Player> players_;
  // For each flow, and for the host as flow 0: each commit that it ended at, and whether it only read that.
  std::map<FlowId, std::deque<std::pair<std::uint64_t, bool>>> commits_;
  TestRuntime runtime_;
  World world_;
};

Outcome replay(const Story& story, const WorldPolicy& policy, const std::vector<Played>& played) {
  Outcome outcome;
  DirectWorld world = start(direct(story), policy, outcome.actions);
  std::vector<DirectFlow> flows;
  while (flows.size() < Performance::flow_count) flows.push_back(world.spawn("k0"));
  std::vector<Turn> turns(flows.size());
  for (const Played& step : played) {
    if (!step.flow) {
      world.set("gold", step.draw);
      continue;
    }
    Turn& turn = turns[*step.flow];
    turn = go_on(flows[*step.flow], turn, step.draw, step.pace);
    if (const std::string said = describe(turn); said != step.said) REQUIRE(step.said == said);
  }
  for (const DirectFlow& flow : flows) outcome.variables.push_back(flow.variables());
  return outcome;
}

TEST_CASE("concurrent steps match their serial replay", "[replay]") {
  const std::map<std::string, WorldPolicy> presets = {
      {"globals", WorldPolicy::globals()}, {"shared", WorldPolicy::shared()}, {"isolated", WorldPolicy::isolated()}};
  for_each_seed(150, [&](std::uint64_t seed) {
    Dice dice(seed);
    const Story story = make_story(dice);
    for (const auto& [preset, policy] : presets) {
      for (const bool by_line : {false, true}) {
        CAPTURE(preset, by_line);
        constexpr int steps = 60;
        Performance performance(story, policy, seed);
        performance.play(steps, by_line);
        REQUIRE(std::ranges::count_if(performance.played, [](const Played& step) { return step.flow.has_value(); }) ==
                steps);
        const Outcome serial = replay(story, policy, performance.played);
        REQUIRE(performance.outcome.variables == serial.variables);
        REQUIRE(performance.outcome.actions == serial.actions);
      }
    }
  });
}

}  // namespace simulation::serial_replay
