// Running out of memory in a save, in a registry, in the collector, or while a load rebuilds resources.

#include <chrono>
#include <cstdlib>
#include <functional>
#include <new>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <catch2/catch.hpp>

#include <troupe/troupe.hpp>

#include "support.hpp"

namespace allocation::resources {

using namespace troupe;
using namespace std::chrono_literals;

template <int number>
struct Crate {
  static constexpr std::string_view KIND = number == 0 ? "Crate" : "Sack";
  using Resource = std::vector<Handle>;
  using SaveKey = std::vector<Handle>;

  static void handles(const Resource& held, HandleVisitor& visit) { visit(held); }
  static std::optional<SaveKey> save_key(const HostContext& /*context*/, const Resource& held) { return held; }
  static std::optional<Resource> resolve(LoadContext& /*context*/, const SaveKey& held) { return held; }
};

const Story& cellar() {
  static const Story story = Story::from_source("VAR shelf = 0\n#@local\nVAR hand = 0\n* [Go] -> END");
  return story;
}

auto furnished(auto builder) { return builder.seed(1).kind(Crate<0>{}).kind(Crate<1>{}); }

std::uint64_t alive(const HandleRetentionMetrics& metrics) {
  return metrics.at("Crate").live + metrics.at("Sack").live;
}

/// Two saves of one world. In the first its flow holds a ring of a crate, a sack and a crate; in the second, nothing.
struct Saves {
  Saves() {
    DirectWorld world = furnished(direct(cellar())).start();
    const auto crate = [&](std::vector<Handle> held) {
      return world.with_registry<Crate<0>>([&](Registry<Crate<0>>& all) { return all.mint(held); });
    };
    const Handle last = crate({});
    const Handle first =
        crate({world.with_registry<Crate<1>>([&](Registry<Crate<1>>& all) { return all.mint({last}); })});
    world.with_registry<Crate<0>>([&](Registry<Crate<0>>& all) { all.get(last)->push_back(first); });
    DirectFlow holder = world.spawn({.locals = {{"hand", first}}});
    head = Handle(first.kind(), first.id());
    full = world.save().json;
    flow = holder.save_flow_state().json;
    holder.set("hand", 0);
    empty = world.save().json;
  }

  Handle head{"", 0};
  std::string full;
  std::string flow;
  std::string empty;
};

/// Gives each failure a world that has loaded a save, and stops it afterwards.
void for_each_world(const std::string& save, const std::function<void(Failure&, const World&)>& body) {
  Runtime runtime({.threads = 1});
  const auto builder = furnished(runtime.world(cellar())).journal([](const JournalRecord& /*record*/) {});
  for_each_failure([&](Failure& failure) {
    const World world = builder.start();
    world.load(save).get();
    body(failure, world);
    world.flows().at(0).set("hand", 0).get();
    REQUIRE(alive(world.collect().get()) == 0);
    world.stop().get();
  });
}

TEST_CASE("a save that runs out of memory fails, or is whole") {
  const Saves saves;
  const bool whole = GENERATE(true, false);
  for_each_world(saves.full, [&](Failure& failure, const World& world) {
    const Flow flow = world.flows().at(0);
    const auto save = [&] { return whole ? world.save() : flow.save_flow_state(); };
    const std::string& expected = whole ? saves.full : saves.flow;
    if (const auto result = try_request(failure, save)) REQUIRE(result->value().json == expected);
    REQUIRE(save().get().json == expected);
  });
}

TEST_CASE("a collection that runs out of memory drops all that is unreachable, and nothing else") {
  const Saves saves;
  for_each_world(saves.full, [&](Failure& failure, const World& world) {
    const Handle sack = world.registry<Crate<0>>().get(saves.head).get().value().at(0);
    world.registry<Crate<1>>().with([&](Registry<Crate<1>>& sacks) { sacks.get(sack)->clear(); }).get();
    world.flows().at(0).set("hand", 0).get();
    if (const auto metrics = try_request(failure, [&] { return world.collect(); }))
      REQUIRE(alive(metrics->value()) == 1);
    REQUIRE(alive(world.collect().get()) == 1);
  });
}

TEST_CASE("a registry that runs out of memory keeps track of the handles that move") {
  const Saves saves;
  for_each_world(saves.full, [&](Failure& failure, const World& world) {
    const RegistryRef<Crate<0>> crates = world.registry<Crate<0>>();
    std::optional<Handle> taken;
    try_request(failure, [&] {
      return crates.with([&](Registry<Crate<0>>& all) {
        Handle wrapped = all.mint({all.find([](const auto& /*held*/) { return true; }).value()});
        taken = std::exchange(all.get(saves.head)->at(0), std::move(wrapped));
      });
    });
    REQUIRE(alive(world.collect().get()) == (taken ? 4 : 3));
  });
}

TEST_CASE("a load that runs out of memory rebuilds every resource, or changes nothing") {
  const Saves saves;
  const bool whole = GENERATE(true, false);
  for_each_world(saves.empty, [&](Failure& failure, const World& world) {
    const Flow flow = world.flows().at(0);
    const auto loaded =
        try_request(failure, [&] { return whole ? world.load(saves.full) : flow.load_flow_state(saves.flow); });
    if (loaded) REQUIRE(loaded->value().rehydration.rebound.size() == 3);
    REQUIRE(alive(world.collect().get()) == (loaded ? 3 : 0));
    REQUIRE(world.save().get().json == (loaded ? saves.full : saves.empty));
  });
}

TEST_CASE("a world that runs out of memory as it stops still does") {
  const Saves saves;
  Runtime runtime({.threads = 1});
  for_each_failure([&](Failure& failure) {
    const World world = furnished(runtime.world(cellar())).start();
    world.load(saves.full).get();
    if (!try_request(failure, [&] { return world.stop(); })) world.stop().get();
    REQUIRE(world.save().result().error().code() == ErrorCode::Gone);
  });
}

TEST_CASE("a direct world that runs out of memory in a save or a load stays whole") {
  const Saves saves;
  const auto builder = furnished(direct(cellar()));
  for_each_failure([&](Failure& failure) {
    DirectWorld world = builder.start();
    const std::string before = world.save().json;
    std::optional<DirectLoad> game;
    std::optional<Save> save;
    try {
      failure.during([&] {
        game.emplace(world.load(saves.full));
        save = world.save();
      });
    } catch (const std::bad_alloc&) {
      REQUIRE(failure.happened());
    }
    if (save) REQUIRE(save->json == saves.full);
    REQUIRE(alive(world.collect()) == (game ? 3 : 0));
    REQUIRE(world.save().json == (game ? saves.full : before));
  });
}

}  // namespace allocation::resources
