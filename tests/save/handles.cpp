// Resources across saves and loads.

#include <cmath>
#include <random>

#include "support.hpp"

namespace saves {
using namespace std::chrono_literals;

/// A prop's name says how it behaves in a save.
struct Prop {
  static constexpr std::string_view KIND = "Prop";
  using Resource = std::string;
  using SaveKey = std::string;

  static std::optional<SaveKey> save_key(const HostContext& /*context*/, const Resource& name) {
    if (name == "unsavable") throw std::runtime_error("no recipe");
    return name == "ephemeral" ? std::nullopt : std::optional(name);
  }

  static std::optional<Resource> resolve(LoadContext& context, const SaveKey& name) {
    if (name == "broken") throw std::runtime_error("no parts");
    context.remap().insert(context.remap().size(), 100);
    return name == "vanished" ? std::nullopt : std::optional(name);
  }
};

/// It resolves to the number of entities that the load has mapped so far.
struct Tally {
  static constexpr std::string_view KIND = "Tally";
  using Resource = std::size_t;
  using SaveKey = int;

  static std::optional<SaveKey> save_key(const HostContext& /*context*/, const Resource& /*count*/) { return 0; }
  static std::optional<Resource> resolve(LoadContext& context, const SaveKey& /*key*/) {
    return context.remap().size();
  }
};

const Story& prop_room() {
  static const Story story = story_of("VAR shelf = 0\n#@local\nVAR hand = 0\n* [Go] -> END");
  return story;
}

using Handles = std::vector<Handle>;

TEST_CASE("each token of a save is reported once, however nested, and keeps its id") {
  testing::TestRuntime runtime;
  const auto start = [&] { return runtime.world(prop_room()).kind(Prop{}).kind(Tally{}).start(); };
  const World before = start();
  std::map<std::string, Handle> props;
  Array all;
  for (const std::string name : {"lamp", "ephemeral", "vanished", "broken", "unsavable"})
    all.emplace_back(props.emplace(name, before.registry<Prop>().mint(name).get()).first->second);
  const Handle unreachable = before.registry<Prop>().mint("spare").get();
  const Handle tally = before.registry<Tally>().mint(0).get();
  before.set("shelf", Map{{"deep", Record{"Box", {{"in", all}}}}}).get();
  before.spawn({.locals = {{"hand", Array{tally, props.at("lamp")}}}});
  const Save save = before.save().get();
  CHECK(save.tokens.size() == 6);
  REQUIRE(save.failures.size() == 1);
  CHECK(save.failures[0].token == props.at("unsavable"));
  CHECK_THAT(save.json, !Catch::Contains("spare"));

  const World after = start();
  for (int load = 0; load < 2; ++load) {
    const RehydrationReport report = after.load(save.json).get().rehydration;
    CHECK(report.rebound == Handles{props.at("lamp"), tally});
    CHECK(report.dead_by_resolve == Handles{props.at("vanished"), props.at("broken")});
    CHECK(report.dead_ephemeral == Handles{props.at("ephemeral"), props.at("unsavable")});
    CHECK_THAT(report.failures.at(0).message, Catch::Contains("no parts"));
    CHECK(after.registry<Prop>().get(props.at("lamp")).get() == "lamp");
    CHECK(after.registry<Tally>().get(tally).get() == 2);
    CHECK(after.collect().get().at("Prop").live == 1);
  }
  CHECK(code_of([&] { before.recipes({props.at("unsavable")}).get(); }) == ErrorCode::BadBinding);
}

TEST_CASE("a deploy that lacks a kind loses nothing, unless it is strict") {
  DirectWorld first = direct(prop_room()).kind(Prop{}).start();
  const Handle lamp = first.with_registry<Prop>([](Registry<Prop>& props) { return props.mint("lamp"); });
  first.set("shelf", lamp);
  const std::string save = first.save().json;

  testing::TestRuntime runtime;
  const World lacking = runtime.world(prop_room()).start();
  CHECK(code_of([&] { lacking.load(save, {.policy = RehydrationPolicy::StrictKinds}).get(); }) ==
        ErrorCode::UnknownName);
  CHECK(lacking.get("shelf").get() == Value(0));
  CHECK(lacking.load(save).get().rehydration.dead_by_unregistered_kind == Handles{lamp});
  CHECK(lacking.save().get().json == save);
  lacking.set("shelf", 0).get();
  CHECK_THAT(lacking.save().get().json, !Catch::Contains("lamp"));

  DirectWorld also_lacking = direct(prop_room()).start();
  also_lacking.load(save);
  CHECK(also_lacking.save().json == save);
  DirectWorld mended = direct(prop_room()).kind(Prop{}).start();
  CHECK(mended.load(save).loaded.rehydration.rebound == Handles{lamp});
  CHECK(mended.collect().at("Prop").live == 1);
}

TEST_CASE("loading one flow leaves the world, and rebuilds only what is dead") {
  testing::TestRuntime runtime;
  const World world = runtime.world(prop_room()).kind(Prop{}).start();
  const RegistryRef<Prop> props = world.registry<Prop>();
  const Flow flow = world.spawn();
  const Handle kept = props.mint("kept").get();
  flow.set("hand", Array{kept, props.mint("dropped").get()}).get();
  const Save save = flow.save_flow_state().get();
  flow.set("hand", 0).get();
  world.set("shelf", 9).get();
  props.with([&](Registry<Prop>& registry) { *registry.get(kept) = "polished"; }).get();
  CHECK(world.collect().get().at("Prop").live == 1);

  CHECK(flow.load_flow_state(save.json).get().rehydration.rebound == save.tokens);
  CHECK(world.collect().get().at("Prop").live == 2);
  CHECK(props.get(kept).get() == "polished");
  CHECK(props.get(save.tokens[1]).get() == "dropped");
  CHECK(world.get("shelf").get() == Value(9));
}

/// Its recipe is the number that it holds.
struct Gauge {
  static constexpr std::string_view KIND = "Gauge";
  using Resource = double;
  using SaveKey = double;

  static std::optional<SaveKey> save_key(const HostContext& /*context*/, Resource reading) { return reading; }
  static std::optional<Resource> resolve(LoadContext& /*context*/, SaveKey reading) { return reading; }
};

TEST_CASE("a double in a recipe comes back exactly, and one that JSON cannot hold spoils nothing else") {
  std::mt19937_64 random(1);
  std::vector<double> readings{NAN, INFINITY};
  while (readings.size() < 200)
    readings.push_back(std::ldexp(static_cast<double>(random()), int(random() % 1800) - 900));
  DirectWorld before = direct(prop_room()).kind(Gauge{}).start();
  Array gauges;
  for (const double reading : readings)
    gauges.emplace_back(before.with_registry<Gauge>([&](Registry<Gauge>& all) { return all.mint(reading); }));
  before.set("shelf", gauges);
  const Save save = before.save();
  CHECK(save.failures.size() == 2);

  DirectWorld after = direct(prop_room()).kind(Gauge{}).start();
  CHECK(after.load(save.json).loaded.rehydration.dead_ephemeral.size() == 2);
  for (std::size_t index = 2; index < readings.size(); ++index) {
    const auto read = [&](Registry<Gauge>& all) { return *all.get(gauges[index].as<Handle>()); };
    REQUIRE(after.with_registry<Gauge>(read) == readings[index]);
  }
}

TEST_CASE("a timer resumes with the time that it had left") {
  const Story story =
      story_of("INCLUDE troupe.ink\nEXTERNAL timer_start(seconds)\n-> wait_for_timer(timer_start(60)) ->\nRing.");
  testing::TestRuntime runtime;
  const World before = runtime.world(story).kind(Timer{}).start();
  before.spawn({.key = "cook"}).advance().get();
  runtime.advance_clock(45s);
  const Save save = before.save().get();
  before.stop().get();
  runtime.advance_clock(1h);

  const World after = runtime.world(story).kind(Timer{}).start();
  after.load(save.json).get();
  const auto said_after = [&](Time wait) {
    runtime.advance_clock(wait);
    runtime.settle();
    return after.find("cook")->last_turn().get().text();
  };
  CHECK(said_after(14s).empty());
  CHECK(said_after(1s) == "Ring.\n");
}

}  // namespace saves
