// Saves, loads and reloads at random moments of a busy world. Every save must be one consistent moment.

#include <random>

#include <fmt/core.h>

#include "support.hpp"

namespace saves::busy {

/// Coins move between the vault and the purses, and lamps between the hook and the hands. A lamp's
/// registry knows how often it was lit, and so does the story. A villager's own lamp is tied to a cord, and that
/// to a spare lamp that is tied back to the cord. Only those resources hold the two.
Story guild(int edition) {
  return story_of(fmt::format(R"(
INCLUDE troupe.ink
EXTERNAL make_lamp()
EXTERNAL light(lamp)
EXTERNAL make_cord(lamp)
EXTERNAL tie(lamp, cord)
EXTERNAL is_valid(handle)
EXTERNAL knock()
VAR vault = 0
VAR lent = 0
VAR hook = 0
VAR lost = 0
#@local
VAR purse = 0
#@local
VAR lit = 0
#@local
VAR own = 0
~ own = make_lamp()
~ rig(own)
~ temp held = make_lamp()
- (hall) Edition {0}.
{{ held != 0 and not is_valid(held):
  ~ lost++
}}
+ [Borrow]
  ~ vault--
  ~ light(own)
  ~ lit++
  ~ purse++
  ~ lent++
+ [Swap]
  ~ temp taken = hook
  ~ hook = held
  ~ held = taken
  -> porch(held) ->
+ [Renew]
  ~ held = make_lamp()
  ~ rig(own)
+ [Nap] -> wait_until(-> even_day) ->
{1}
+ [Leave] -> DONE
- -> hall
=== porch(lamp)
~ knock()
{{ lamp != 0 and not is_valid(lamp):
  ~ lost++
}}
->->
=== function rig(lamp)
~ temp spare = make_lamp()
~ temp cord = make_cord(spare)
~ tie(spare, cord)
~ tie(lamp, cord)
=== function even_day
~ return lent % 2 == 0
)",
                              edition, edition % 2 == 0 ? "" : "+ [Look about]"));
}

struct Lamp {
  static constexpr std::string_view KIND = "Lamp";
  struct Resource {
    int lit;
    std::optional<Handle> cord = {};
  };
  using SaveKey = std::pair<int, std::optional<Handle>>;

  static void handles(const Resource& lamp, HandleVisitor& visit) { visit(lamp.cord); }
  static std::optional<SaveKey> save_key(const HostContext& /*context*/, const Resource& lamp) {
    return SaveKey{lamp.lit, lamp.cord};
  }
  static std::optional<Resource> resolve(LoadContext& /*context*/, const SaveKey& key) {
    return Resource{key.first, key.second};
  }
};

struct Cord {
  static constexpr std::string_view KIND = "Cord";
  struct Resource {
    Handle lamp;
  };
  using SaveKey = std::uint64_t;

  static void handles(const Resource& cord, HandleVisitor& visit) { visit(cord.lamp); }
  static std::optional<SaveKey> save_key(const HostContext& /*context*/, const Resource& cord) {
    return cord.lamp.id();
  }
  static std::optional<Resource> resolve(LoadContext& /*context*/, SaveKey id) { return Resource{{"Lamp", id}}; }
};

auto furnished(auto builder) {
  return builder.kind(Cord{})
      .kind(Lamp{})
      .action("make_lamp", [](Registry<Lamp>& lamps) { return lamps.mint({0}); })
      .action("light", [](Lamp::Resource& lamp) { ++lamp.lit; })
      .action("make_cord", [](Registry<Cord>& cords, Handle lamp) { return cords.mint({std::move(lamp)}); })
      .action("tie", [](Lamp::Resource& lamp, Handle cord) { lamp.cord = std::move(cord); })
      .async("knock")
      .start();
}

/// Whether a lamp leads to a cord, and that to a lamp that leads back to it.
bool is_rigged(DirectWorld& world, const Handle& own) {
  const auto cord_of = [&](const Handle& lamp) {
    return world.with_registry<Lamp>(
        [&](Registry<Lamp>& lamps) { return lamps.contains(lamp) ? lamps.get(lamp)->cord : std::nullopt; });
  };
  const std::optional<Handle> cord = cord_of(own);
  const auto spare = world.with_registry<Cord>([&](Registry<Cord>& cords) {
    return cord && cords.contains(*cord) ? std::optional(cords.get(*cord)->lamp) : std::nullopt;
  });
  return spare && cord_of(*spare) == cord;
}

void check_flow(const Story& story, const Save& save) {
  DirectWorld world = furnished(direct(story));
  DirectFlow flow = world.spawn();
  REQUIRE(flow.load_flow_state(save.json).rehydration.rebound.size() == save.tokens.size());
  world.collect();
  if (flow.get("own").is<Handle>()) REQUIRE(is_rigged(world, flow.get("own").as<Handle>()));
}

void check_moment(const Story& story, const Save& save) {
  DirectWorld world = furnished(direct(story));
  const DirectLoad game = world.load(save.json);
  REQUIRE(game.loaded.rehydration.rebound.size() == save.tokens.size());
  int in_purses = 0;
  for (const DirectFlow& flow : game.flows) {
    in_purses += flow.get("purse").as<int>();
    if (!flow.get("own").is<Handle>()) continue;
    const Handle own = flow.get("own").as<Handle>();
    REQUIRE(world.with_registry<Lamp>([&](Registry<Lamp>& lamps) { return lamps.get(own)->lit; }) ==
            flow.get("lit").as<int>());
    REQUIRE(is_rigged(world, own));
  }
  for (const FlowReport& flow : game.loaded.report.flows) REQUIRE(flow.resumed);
  REQUIRE(world.get("lent").as<int>() == in_purses);
  REQUIRE(world.get("vault").as<int>() == -in_purses);
  REQUIRE(world.get("lost").as<int>() == 0);
}

class Crowd {
public:
  Crowd(std::uint64_t seed, const std::array<Story, 2>& editions)
      : editions_(editions),
        lockstep_(seed % 3 == 0),
        random_(seed),
        runtime_(seed),
        world_(lockstep_ ? furnished(runtime_.world(editions[0]).lockstep()) : furnished(runtime_.world(editions[0]))) {
    if (seed % 3 == 0) runtime_.allow_shortcuts();
  }

  void run() {
    bustle(250);
    runtime_.settle();
    if (lockstep_) world_.tick().get();
    saves_.push_back(world_.save().get());
    const HandleRetentionMetrics kept = world_.collect().get();
    REQUIRE(kept.at("Lamp").live + kept.at("Cord").live == saves_.back().tokens.size());
    // No load has cost a sleeper its waking.
    if (world_.get("lent").get().as<int>() % 2 == 0)
      for (const Flow& flow : world_.flows()) REQUIRE(flow.last_turn().get().status != Status::Sleeping);

    // Stopping in the middle of it all loses no answer, and tears no save.
    bustle(20);
    world_.stop();
    runtime_.settle();
    REQUIRE(unanswered_ == 0);
    REQUIRE_THAT(runtime_.errors(), Catch::Equals(Texts{}));
    for (const Save& save : saves_) check_moment(editions_[0], save);
    for (const Save& save : flow_saves_) check_flow(editions_[0], save);
  }

private:
  void bustle(int rounds) {
    for (; rounds > 0; --rounds) {
      act();
      for (std::size_t steps = random_() % 16; steps > 0; --steps) runtime_.step();
    }
  }

  template <class T>
  void expect(Future<T> future, const std::function<void(T)>& use = {}) {
    ++unanswered_;
    future.then([this, use](Result<T> result) {
      --unanswered_;
      if (use) use(std::move(result).value());
    });
  }

  void act() {
    const std::vector<Flow> flows = world_.flows();
    const std::size_t draw = random_() % 40;
    if (draw < 3) return expect<Save>(world_.save(), [this](Save save) { saves_.push_back(std::move(save)); });
    const auto loaded = [](const LoadResult& result) {
      if (!result.rehydration.dead_ephemeral.empty()) throw std::runtime_error("a token was dead in a load");
    };
    if (draw == 3 && !saves_.empty())
      return expect<LoadResult>(world_.load(saves_[random_() % saves_.size()].json), loaded);
    if (draw == 4) return expect<LoadResult>(world_.reload(editions_[random_() % 2]), loaded);
    if (draw < 7 || flows.empty()) {
      // A spawn is refused while a load is pending.
      const auto code = code_of([&] { expect(world_.spawn().advance()); });
      REQUIRE(code.value_or(ErrorCode::WrongState) == ErrorCode::WrongState);
      return;
    }
    if (draw < 12 && lockstep_) return expect(world_.tick());
    const Flow& flow = flows[random_() % flows.size()];
    if (draw == 12) {
      ++unanswered_;
      return flow.save_flow_state().then([this](Result<Save> save) {
        --unanswered_;
        if (save) flow_saves_.push_back(std::move(save).value());
      });
    }
    ++unanswered_;
    flow.last_turn().then([this, flow](Result<Turn> turn) {
      --unanswered_;
      if (turn) move(flow, turn.value());
    });
  }

  /// Any of these may find that a load has come first.
  void move(const Flow& flow, const Turn& turn) {
    if (!turn.error.empty()) throw std::runtime_error(turn.error);
    if (turn.call) expect(flow.resolve(*turn.call, 0));
    if (turn.status == Status::Ready) expect(flow.advance());
    if (!turn.choices.empty())
      expect(flow.choose(turn.choices[random_() % 16 == 0 ? turn.choices.size() - 1 : random_() % 4]));
  }

  const std::array<Story, 2>& editions_;
  bool lockstep_;
  std::mt19937_64 random_;
  std::vector<Save> saves_;
  std::vector<Save> flow_saves_;
  int unanswered_ = 0;
  testing::TestRuntime runtime_;
  World world_;
};

TEST_CASE("every save of a busy world is one moment, whatever loads and reloads come between") {
  const std::array editions{guild(0), guild(1)};
  for (const std::uint64_t seed : testing::seeds(40)) {
    INFO(testing::replay_hint(seed));
    Crowd(seed, editions).run();
  }
}

TEST_CASE("a flow that is despawned during a save is in it, and one spawned after its moment is not") {
  for (const std::uint64_t seed : testing::seeds(30)) {
    testing::TestRuntime runtime(seed);
    const World world = furnished(runtime.world(guild(0)));
    for (int count = 0; count < 4; ++count) world.spawn().advance().get();
    Future<Save> first = world.save();
    world.flows().front().despawn();
    Future<Save> second = world.save();
    second.then([&](Result<Save> save) { CHECK(summarize_save(save->json).flows.front().id == FlowId{2}); });
    world.spawn().advance();
    const Save save = first.get();
    CHECK(summarize_save(save.json).flows.size() == 4);
    CHECK(summarize_save(save.json).recipes.at("Lamp") == 12);
    runtime.settle();
  }
}

}  // namespace saves::busy
