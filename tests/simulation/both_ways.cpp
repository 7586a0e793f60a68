// Plays the same requests on a direct world and on actors, and compares everything that the host hears.

#include <algorithm>
#include <cctype>
#include <map>
#include <optional>
#include <random>
#include <set>
#include <stdexcept>
#include <string>
#include <vector>

#include <catch2/catch.hpp>
#include <fmt/format.h>

#include <troupe/testing.hpp>
#include <troupe/troupe.hpp>

namespace both_ways {

using namespace troupe;
using Lines = std::vector<std::string>;

struct Blades {
  static constexpr std::string_view KIND = "Blade";
  struct Resource {
    std::string name;
  };
  using SaveKey = std::string;

  static std::optional<SaveKey> save_key(const HostContext& /*context*/, const Resource& blade) { return blade.name; }
  static std::optional<Resource> resolve(LoadContext& /*context*/, const SaveKey& name) { return Resource{name}; }

  static void install(auto& builder) {
    builder.action("forge", [](Registry<Blades>& blades, std::string name) { return blades.mint({std::move(name)}); });
    builder.action("melt", [](Registry<Blades>& blades, const std::optional<Handle>& blade) {
      if (blade) blades.remove(*blade);
    });
    builder.action("hone", [](Resource& blade) { blade.name += "!"; });
    builder.query("edge", [](const Resource& blade) { return blade.name; }, if_dead("none"));
  }
};

/// What a host has heard, as text. Token ids are random, so each is replaced by its place in order of appearance.
class Log {
public:
  void add(const std::string& line) { lines_.push_back(renamed(line)); }
  Lines take() { return std::exchange(lines_, {}); }

  void add(const Event& event) {
    if (const auto* turn = std::get_if<Turn>(&event.what)) return add("event: " + describe(*turn));
    const auto& dead = std::get<DeadHandleDeref>(event.what);
    add(fmt::format("dead handle: {} {} in flow {}", dead.kind, dead.id, number(dead.flow)));
  }

  void add(const JournalRecord& record) {
    // Nothing wakes a direct flow, so only actors check a condition unasked. This story's never holds.
    if (record.flow && record.flow->waking) return;
    std::string text = fmt::format("record {}:", record.commit);
    if (const auto& flow = record.flow) {
      text += fmt::format(" {} {} {}", flow->key, describe(flow->turn), flow->save ? flow->save->json : "no save");
      if (flow->awaited) text += fmt::format(" awaits {}", fmt::join(flow->awaited->entries, ","));
    }
    for (const auto& [name, entry] : record.entries) text += fmt::format(" {}={}", name, entry.json);
    for (const Recipe& recipe : record.recipes) text += fmt::format(" recipe {} {}", recipe.token.id(), *recipe.key);
    if (record.dropped.empty()) return add(text);
    add(text + " dropped " + list(record.dropped));
  }

  static std::uint64_t number(FlowId flow) { return static_cast<std::uint64_t>(flow); }

  std::string describe(const Turn& turn) {
    if (!first_era_) first_era_ = turn.id.era;
    return fmt::format("flow {} turn {} era {}{} {}", number(turn.id.flow), turn.id.number, turn.id.era - *first_era_,
                       turn.call && turn.call->resumed ? " resumed" : "", testing::describe(turn));
  }

  /// Tokens come in the order of their random ids.
  std::string list(const std::vector<Handle>& tokens) {
    std::set<std::string> names;
    for (const Handle& token : tokens) names.insert(renamed(std::to_string(token.id())));
    return fmt::format("[{}]", fmt::join(names, ","));
  }

private:
  std::string renamed(const std::string& line) {
    constexpr std::size_t longest_plain_number = 10;
    std::string text;
    for (std::size_t at = 0; at < line.size();) {
      const std::size_t end = std::min(line.find_first_not_of("0123456789", at), line.size());
      const std::string word = line.substr(at, std::max<std::size_t>(end - at, 1));
      at += word.size();
      text += word.size() > longest_plain_number
                  ? fmt::format("<{}>", ids_.try_emplace(word, ids_.size()).first->second)
                  : word;
    }
    return text;
  }

  Lines lines_;
  std::optional<std::uint32_t> first_era_;
  std::map<std::string, std::size_t> ids_;
};

const Story& smithy() {
  static const Story story = Story::load(TROUPE_TESTS_DIR "/simulation/both_ways.ink");
  return story;
}

auto start(auto builder, Log& log, const WorldPolicy& policy) {
  const auto sound = [&log](const Value& what) {
    log.add("cue: " + to_string(what));
    if (what == "crash") throw std::runtime_error("too loud");
  };
  auto world = builder.policy(policy)
                   .seed(7)
                   .kind(Blades{})
                   .cue("sound", sound)
                   .async("ask")
                   .on_event([&log](const Event& event) { log.add(event); })
                   .journal([&log](const JournalRecord& record) { log.add(record); })
                   .start();
  world.observe("", [&log](const VariableChange& change) {
    log.add(fmt::format("observer: {} = {} by {}", change.name, to_string(change.value),
                        Log::number(change.flow.value_or(FlowId{}))));
  });
  return world;
}

/// The few calls in which the two kinds of world differ.
struct Directly {
  Directly(Log& log, const WorldPolicy& policy, std::uint64_t /*seed*/) : world(start(direct(smithy()), log, policy)) {}

  static auto answer(const auto& request) { return request(); }
  static void settle() {}
  Handle mint() {
    return world.with_registry<Blades>([](Registry<Blades>& blades) { return blades.mint({"gift"}); });
  }
  void despawn(FlowId flow) { flows.erase(flow); }
  LoadResult load(const std::string& save) {
    DirectLoad loaded = world.load(save);
    std::erase_if(flows, [&](const auto& held) {
      return std::ranges::none_of(loaded.loaded.report.flows, [&](const FlowReport& saved) {
        return saved.flow == held.first && saved.key == held.second.key();
      });
    });
    for (DirectFlow& flow : loaded.flows) flows.emplace(flow.id(), std::move(flow));
    return std::move(loaded.loaded);
  }

  DirectWorld world;
  std::map<FlowId, DirectFlow> flows;
};

struct OnActors {
  OnActors(Log& log, const WorldPolicy& policy, std::uint64_t seed)
      : runtime(seed), world(start(runtime.world(smithy()), log, policy)) {
    if (seed % 2 == 0) runtime.allow_shortcuts();
  }

  auto answer(const auto& request) {
    auto future = request();
    runtime.settle();
    return future.get();
  }
  void settle() { runtime.settle(); }
  Handle mint() {
    return answer([&] { return world.registry<Blades>().mint({"gift"}); });
  }
  void despawn(FlowId flow) {
    answer([&] { return flows.extract(flow).mapped().despawn(); });
  }
  LoadResult load(const std::string& save) {
    LoadResult loaded = answer([&] { return world.load(save); });
    flows.clear();
    for (const Flow& flow : world.flows()) flows.emplace(flow.id(), flow);
    return loaded;
  }

  testing::TestRuntime runtime;
  World world;
  std::map<FlowId, Flow> flows;
};

/// Makes seeded requests, some of them wrong, of either kind of world.
template <class Way>
class Host {
public:
  Host(const WorldPolicy& policy, std::uint64_t seed) : way_(log_, policy, seed), random_(seed) {}

  /// Makes one request, and gives all that it led to.
  Lines act() {
    bool loaded_world = false;
    try {
      if (way_.flows.empty() || below(5) == 0)
        loaded_world = act_on_world();
      else
        act_on(std::next(way_.flows.begin(), below(static_cast<int>(way_.flows.size())))->second);
    } catch (const Error& error) {
      log_.add(fmt::format("error: {} {}", to_string(error.code()), error.what()));
    }
    way_.settle();
    log_.add(fmt::format("live: {}", way_.world.retention().at("Blade").live));
    Lines heard = log_.take();
    if (!loaded_world) return heard;
    // Actors install flows in parallel, and may sweep for one that they despawn before the load's own sweep.
    std::erase_if(heard, [](const std::string& line) { return line.find(" dropped ") != std::string::npos; });
    std::ranges::sort(heard);
    return heard;
  }

private:
  int below(int count) { return static_cast<int>(random_() % static_cast<std::uint64_t>(count)); }

  void step(const auto& request) { log_.add("turn: " + log_.describe(way_.answer(request))); }

  void note(const LoadResult& loaded) {
    log_.add(fmt::format("loaded: {} flows, rebound {}, dead {}, lost {}", loaded.report.flows.size(),
                         log_.list(loaded.rehydration.rebound), log_.list(loaded.rehydration.dead_ephemeral),
                         loaded.losses().size()));
  }

  /// Returns whether it loaded the world.
  bool act_on_world() {
    auto& world = way_.world;
    switch (way_.flows.size() < 2 ? 0 : below(9)) {
    case 0:
    case 1: {
      auto flow = world.spawn({.knot = below(8) == 0 ? "nowhere" : "smithy", .key = std::to_string(below(6))});
      way_.flows.emplace(flow.id(), std::move(flow));
      return false;
    }
    case 2: way_.answer([&] { return world.set(below(4) == 0 ? "mood" : "gold", 2); }); return false;
    case 3: way_.answer([&, gift = way_.mint()] { return world.set("rack", gift); }); return false;
    case 4: way_.answer([&] { return world.collect(); }); return false;
    case 5:
    case 6:
      world_save_ = way_.answer([&] { return world.save(); }).json;
      log_.add("saved: " + world_save_);
      return false;
    case 7: note(way_.load(world_save_)); return true;
    default: note(way_.answer([&] { return world.reload(smithy()); })); return true;
    }
  }

  void act_on(auto& flow) {
    const int amount = below(3);
    switch (below(27)) {
    case 0: return way_.answer([&] { return flow.set(amount == 0 ? "gold" : "mood", amount); });
    case 1: {
      const CallResult result = way_.answer([&] { return flow.call("tip", {amount}); });
      return log_.add(fmt::format("result: {}, {} cues", to_string(result.value), result.cues.size()));
    }
    case 2: return way_.answer([&] { return flow.reset({.knot = "smithy"}); });
    case 3: return way_.despawn(flow.id());
    case 4:
      flow_save_ = way_.answer([&] { return flow.save_flow_state(); }).json;
      return log_.add("saved: " + flow_save_);
    case 5: return note(way_.answer([&] { return flow.load_flow_state(flow_save_); }));
    case 6: return step([&] { return flow.advance(); });
    case 7:
      return log_.add("sum: " + to_string(way_.answer([&] { return flow.add(amount == 0 ? "gold" : "mood", 1); })));
    case 8: return way_.answer([&] { return flow.set({{"gold", amount}, {amount == 0 ? "mod" : "mood", amount}}); });
    case 9: return step([&] { return flow.interrupt("aside", {amount}); });
    default: return go_on(flow, amount == 0 ? Pace::Line : Pace::Turn);
    }
  }

  void go_on(auto& flow, Pace pace) {
    const Turn last = way_.answer([&] { return flow.last_turn(); });
    const int luck = below(9);
    step([&] {
      if (last.call) {
        return luck == 0   ? flow.fail(*last.call, "no answer")
               : luck == 1 ? flow.cancel(*last.call)
                           : flow.resolve(*last.call, luck, pace);
      }
      if (!last.choices.empty()) return flow.choose(last.choices[luck % last.choices.size()], pace);
      return last.ended() || (last.status == Status::Sleeping && luck < 4) ? flow.jump("smithy", {}, pace)
                                                                           : flow.advance(pace);
    });
  }

  Log log_;
  Way way_;
  std::mt19937_64 random_;
  std::string world_save_ = "not a save";
  std::string flow_save_ = "not a save";
};

TEST_CASE("a host hears the same from a direct world as from actors", "[both-ways]") {
  constexpr std::uint64_t usual_seeds = 18;
  const std::vector policies{WorldPolicy::shared(), WorldPolicy::globals(), WorldPolicy::isolated()};
  std::string all_heard;
  const std::vector<std::uint64_t> seeds = testing::seeds(usual_seeds);
  for (const std::uint64_t seed : seeds) {
    INFO(testing::replay_hint(seed));
    Host<Directly> directly(policies[seed % policies.size()], seed);
    Host<OnActors> on_actors(policies[seed % policies.size()], seed);
    for (int request = 0; request < 200; ++request) {
      const Lines heard = directly.act();
      REQUIRE(on_actors.act() == heard);
      if (seed <= usual_seeds) all_heard += fmt::format("{}\n", fmt::join(heard, "\n"));
    }
  }
  if (seeds.size() < usual_seeds) return;
  for (const char* sign :
       {"event: ", "dead handle: ", "observer: gold", "observer: mood", "cue: ", " recipe ", " dropped ", " awaits ",
        "no save", " resumed", "pick refused", "too loud", "result: ", "loaded: ", "error: "}) {
    INFO("the requests must lead to: " << sign);
    CHECK(all_heard.find(sign) != std::string::npos);
  }
}

TEST_CASE("advancing a flow that sleeps on is no event, either way", "[both-ways]") {
  const Story story =
      Story::from_source("INCLUDE troupe.ink\n-> wait_until(-> no) -> END\n== function no\n~ return false");
  const auto events_in = [](auto builder, const auto& answer) {
    int events = 0;
    auto world = builder.on_event([&](const Event& /*event*/) { ++events; }).start();
    auto flow = world.spawn();
    for (int advance = 0; advance < 3; ++advance) CHECK(answer(flow.advance()).status == Status::Sleeping);
    return events;
  };
  testing::TestRuntime runtime;
  CHECK(events_in(runtime.world(story), [](Future<Turn> turn) { return turn.get(); }) == 1);
  CHECK(events_in(direct(story), [](Turn turn) { return turn; }) == 1);
}

TEST_CASE("a direct world journals what the host mints before a record that holds it", "[both-ways]") {
  Log log;
  DirectWorld world = start(direct(smithy()), log, WorldPolicy::shared());
  world.with_registry<Blades>([&](Registry<Blades>& blades) { world.set("rack", blades.mint({"gift"})); });
  const Lines heard = log.take();
  REQUIRE(heard.size() == 3);
  CHECK(heard.front() == R"(record 0: recipe <0> "gift")");
  CHECK_THAT(heard.back(), Catch::StartsWith("record 1: globals/rack="));
}

TEST_CASE("a direct world refuses what needs a runtime", "[both-ways]") {
  const FrameLoop loop;
  const Story story = Story::from_source("Hello.");
  CHECK_THROWS_WITH(direct(story).lockstep().start(), Catch::Contains("lockstep()"));
  CHECK_THROWS_WITH(direct(story).events_to(loop).start(), Catch::Contains("events_to()"));
  CHECK_THROWS_WITH(direct(story).kind(Blades{}, pinned_to(loop)).start(), Catch::Contains("'Blade' cannot be pinned"));
  CHECK_THROWS_WITH(
      direct(story).action("draw", [] {}, pinned_to(loop)).start(), Catch::Contains("'draw' cannot be pinned"));
}

}  // namespace both_ways
