// Tokens move through every kind of root, and in and out of resources, while flows finish, fault and despawn. After
// each sweep, a scan that shares no code with the collector stops the world and lists the reachable tokens: all must be
// alive. Whenever the actors have come to rest, one DONE must leave exactly those alive.

#include <array>
#include <deque>
#include <map>
#include <set>

#include <troupe/frame_loop.hpp>

#include "actors/access.hpp"
#include "actors/flow_actor.hpp"
#include "simulation/support.hpp"
#include "vm/collections.hpp"

namespace simulation::collection {

/// The two kinds count their ids from bases far apart, so an id names a token.
using Ids = std::set<std::uint64_t>;

void add_ids(const Value& value, Ids& ids) {
  const auto add_each = [&](const auto& pairs) {
    for (const auto& pair : pairs) add_ids(pair.second, ids);
  };
  if (const auto* handle = value.get_if<Handle>()) ids.insert(handle->id());
  if (const auto* map = value.get_if<Map>()) add_each(*map);
  if (const auto* record = value.get_if<Record>()) add_each(record->fields);
  if (const auto* closure = value.get_if<Closure>()) add_ids(closure->arguments, ids);
  if (const auto* array = value.get_if<Array>()) {
    for (const Value& item : *array) add_ids(item, ids);
  }
}

void add_ids(const vm::Value& value, Ids& ids) {
  if (value.is(vm::Type::Handle)) ids.insert(value.token().id);
  if (!value.is_collection()) return;
  value.object<vm::Collection>().entries.for_each([&](const auto& entry) { add_ids(entry.value, ids); });
}

void add_ids(const vm::SharedStack& stack, Ids& ids) {
  if (!stack) return;
  for (const vm::Temporary& temporary : stack->temporaries) add_ids(temporary.value, ids);
}

void add_ids(const vm::FlowState& flow, Ids& ids) {
  flow.local.variables.for_each([&](std::uint32_t, const vm::Value& value) { add_ids(value, ids); });
  for (const vm::PendingChoice& choice : flow.choices) add_ids(choice.stack, ids);
  if (flow.watch) add_ids(flow.watch->condition, ids);
  if (!flow.position) return;
  add_ids(flow.position->stack, ids);
  for (const vm::Thread& thread : flow.position->threads) add_ids(thread.stack, ids);
  for (const vm::Value& operand : flow.position->operands) add_ids(operand, ids);
}

std::vector<Value> values_in(const Event& event) {
  if (const auto* change = std::get_if<VariableChange>(&event.what)) return {change->value};
  std::vector<Value> values;
  if (const auto* turn = std::get_if<Turn>(&event.what)) {
    for (const Cue& cue : turn->cues) values.push_back(cue.arguments[0]);
    if (turn->call) values.push_back(turn->call->arguments[0]);
  }
  return values;
}

/// What has become of each resource.
struct Census {
  Ids live;
  std::map<std::uint64_t, const Value*> contents;  ///< Of each live resource.
  Ids removed;                                     ///< By the host, so their tokens may rightly outlive them.
  std::uint64_t minted = 0;
  std::uint64_t destroyed = 0;
};

struct Life {
  explicit Life(Census& census) : census(census), serial(++census.minted) {}
  Life(const Life&) = delete;
  Life& operator=(const Life&) = delete;
  ~Life() {
    census.live.erase(id);
    census.contents.erase(id);
    ++census.destroyed;
  }

  Census& census;
  std::uint64_t serial;
  std::uint64_t id = 0;
  Value contents = 0;
};

struct Hollow : Unsaved<std::unique_ptr<Life>> {
  static void handles(const Resource& life, HandleVisitor& visit) { visit(life->contents); }
};

struct Gems : Hollow {
  static constexpr std::string_view KIND = "Gem";
};
struct Keys : Hollow {
  static constexpr std::string_view KIND = "Key";
};

constexpr std::array errands = {"in_variables", "in_variables", "in_temporary",  "in_outer_frame",
                                "in_thread",    "in_operands",  "in_async_call", "in_choice",
                                "in_sleep",     "in_flight",    "in_fault",      "tidy",
                                "in_resource",  "in_resource",  "in_ring",       "from_search"};

class Simulation {
public:
  Simulation(const Story& story, std::uint64_t seed, Census& census)
      : census_(census), dice_(seed), lockstep_(dice_.one_in(5)), runtime_(seed), world_(start(story)) {
    if (dice_.one_in(2)) runtime_.allow_shortcuts();
    if (dice_.one_in(2)) world_.observe("");
    while (flows_.size() < 4) flows_.push_back(spawn());
  }

  void run() {
    for (int round = 0; round < 3; ++round) {
      for (int count = 0; count < 25; ++count) {
        act();
        for (int messages = dice_.below(9); messages > 0; --messages) deliver();
      }
      check_for_leaks();
    }
    for (int count = 0; count < 5; ++count) act();  // These are in flight when the world stops.
  }

  [[nodiscard]] int sweeps() const { return sweeps_; }

private:
  template <class K>
  Handle mint(Registry<K>& registry) {
    Handle handle = registry.mint(std::make_unique<Life>(census_));
    Life& life = **registry.get(handle);
    census_.live.insert(life.id = handle.id());
    census_.contents[life.id] = &life.contents;
    return handle;
  }

  /// Moves a value into a resource, and the old one out. What is no such resource gives the value back.
  template <class K>
  static Value swap_contents(Registry<K>& registry, const Value& holder, Value value) {
    auto* life = holder.is<Handle>() ? registry.get(holder.as<Handle>()) : nullptr;
    return life != nullptr ? std::exchange((*life)->contents, std::move(value)) : value;
  }

  World start(const Story& story) {
    auto builder = runtime_.world(story);
    if (lockstep_) builder.lockstep();
    return builder.kind(Gems{})
        .kind(Keys{}, dice_.one_in(3) ? pinned_to(loop_) : Pinned{})
        .action("mint_gem", [this](Registry<Gems>& gems) { return mint(gems); })
        .action("mint_key", [this](Registry<Keys>& keys) { return mint(keys); })
        .query("find_gem",
               [](const Registry<Gems>& gems, unsigned draw) {
                 const auto found = gems.find([&](const auto& life) { return life->serial % draw == 0; });
                 return found ? Value(*found) : Value(0);
               })
        .action("swap_in_gem", swap_contents<Gems>)
        .action("swap_in_key", swap_contents<Keys>)
        .query(
            "look_in_gem", [](const Gems::Resource& life) { return life->contents; }, OfKind{"Gem"}, if_dead(0))
        .query("hop", [](const Registry<Keys>&) {})
        .pure("inspect", [this](const Value& value) { add_ids(value, seen_alive_); })
        .cue("show")
        .async("wait")
        .events_to(loop_)
        .on_event([this](const Event& event) { add_ids(values_in(event), undelivered_.emplace_back()); })
        .start();
  }

  void add_contents(Ids& ids) const {
    for (std::size_t before = 0; std::exchange(before, ids.size()) != ids.size();) {
      for (const auto& [id, contents] : census_.contents) {
        if (ids.contains(id)) add_ids(*contents, ids);
      }
    }
  }

  Ids scan() const {
    Ids ids;
    for (const Flow& flow : world_.flows()) add_ids(actors::RuntimeAccess::actor(flow)->record.state, ids);
    const actors::VersionPtr version = actors::RuntimeAccess::core(world_)->version.get();
    for (vm::Cell cell = 0; cell < actors::RuntimeAccess::core(world_)->admission.latest_setup()->rules.globals;
         ++cell) {
      if (const auto* entry = version->find(cell)) add_ids(entry->value, ids);
    }
    for (const Value& value : held_) add_ids(value, ids);
    for (const Ids& moves : in_moves_) ids.insert(moves.begin(), moves.end());
    for (const Ids& event : undelivered_) ids.insert(event.begin(), event.end());
    for (const auto& request : in_transit_) ids.insert(request.second.begin(), request.second.end());
    add_contents(ids);
    std::erase_if(ids, [&](std::uint64_t id) { return census_.removed.contains(id); });
    return ids;
  }

  void require_alive(const Ids& ids) const {
    for (const std::uint64_t id : ids) {
      if (!census_.live.contains(id) && !census_.removed.contains(id)) FAIL("a reachable resource was dropped: " << id);
    }
  }

  bool step() {
    const std::optional<Delivery> delivery = runtime_.step();
    if (delivery && delivery->message == "StartTick") in_moves_.pop_front();
    return delivery.has_value();
  }

  bool deliver() {
    const std::uint64_t destroyed = census_.destroyed;
    // A budget of nothing runs one message.
    const bool ran = (dice_.one_in(4) && loop_.pump(0ns) > 0) || step() || loop_.pump(0ns) > 0;
    if (!seen_alive_.empty()) require_alive(std::exchange(seen_alive_, {}));
    if (census_.destroyed == destroyed) return ran;
    ++sweeps_;
    require_alive(scan());
    return ran;
  }

  void check_for_leaks() {
    const auto come_to_rest = [&] {
      while (deliver()) {
      }
    };
    come_to_rest();
    const Flow flow = world_.spawn("idle");
    flow.advance();
    if (lockstep_) tick({}, {}, Pace::Turn);
    come_to_rest();
    REQUIRE(census_.live == scan());
    const HandleRetentionMetrics metrics = world_.retention();
    REQUIRE(metrics.at("Gem").dropped + metrics.at("Key").dropped == census_.destroyed);
    // Many of its requests are stale on purpose, and it drops their futures.
    for (const std::string& error : runtime_.errors()) {
      if (error.find("whose future was dropped") == std::string::npos) FAIL(error);
    }
    flow.despawn();
  }

  /// A value that the host gives up, or 0.
  Value give() {
    if (held_.empty() || dice_.one_in(2)) return 0;
    std::swap(dice_.among(held_), held_.back());
    Value given = std::move(held_.back());
    held_.pop_back();
    return given;
  }

  void keep(Value value) {
    add_ids(value, seen_alive_);
    if (value != Value(0) && dice_.one_in(2)) held_.push_back(std::move(value));
  }

  /// Sends a request with a value that nothing else need hold, which counts as reachable until the answer.
  template <class Send>
  void send_with_value(const Send& send) {
    Value value = give();
    const int request = ++requests_;
    add_ids(value, in_transit_[request]);
    send(std::move(value)).then([this, request](const auto& answer) {
      in_transit_.erase(request);
      if constexpr (requires { answer->value; }) {
        if (answer) keep(answer->value);
      }
    });
  }

  /// A tick sweeps before it answers, so the value in its moves counts as reachable only until it starts.
  void tick(std::vector<Move> moves, const Value& value, Pace pace) {
    add_ids(value, in_moves_.emplace_back());
    world_.tick(std::move(moves), pace);
  }

  Flow spawn() { return world_.spawn(options_with(give())); }

  SpawnOptions options_with(Value value) {
    if (dice_.one_in(2)) return {.knot = dice_.among(errands), .arguments = {std::move(value)}};
    if (dice_.one_in(2)) return {.knot = "idle", .locals = {{"pocket", std::move(value)}}};
    return {.knot = "idle", .asleep_until = WakeCondition{{"is_open", {std::move(value)}}}};
  }

  /// Moves a flow on from the turn that it is at now. Requests already on their way may make that stale.
  void go_on(const Flow& flow) {
    const detail::FlowRecord& record = actors::RuntimeAccess::actor(flow)->record;
    const Pace pace = dice_.one_in(3) ? Pace::Line : Pace::Turn;
    const TurnId turn = record.turn_id();
    const Status status = record.state.status;
    const std::string errand = dice_.among(errands);
    if (lockstep_) {
      if (status == Status::Choosing) return tick({Pick{turn, 0}}, {}, pace);
      const Value value = give();
      if (status == Status::Waiting) return tick({ResolveMove{turn, value}}, value, pace);
      return tick({JumpMove{flow.id(), errand, {value}}}, value, pace);
    }
    if (status == Status::Ready) return void(flow.advance(pace));
    if (status == Status::Choosing)
      return void(flow.choose(Pick{turn, static_cast<std::size_t>(dice_.below(3))}, pace));
    if (status == Status::Waiting && dice_.one_in(10)) return void(flow.cancel({.turn = turn}));
    send_with_value([&](Value value) {
      return status == Status::Waiting ? flow.resolve({.turn = turn}, std::move(value), pace)
                                       : flow.jump(errand, {std::move(value)}, pace);
    });
  }

  void drain_one() {
    const std::uint64_t destroyed = census_.destroyed;
    loop_.drain(
        [&](const Event& event) {
          for (Value& value : values_in(event)) keep(std::move(value));
          undelivered_.pop_front();
        },
        0ns);
    if (census_.destroyed != destroyed) require_alive(scan());
  }

  void remove_one() {
    const Value value = give();
    const Handle* handle = value.get_if<Handle>();
    if (handle == nullptr || handle->kind() != Gems::KIND) return;
    world_.registry<Gems>().with([this, gem = *handle](Registry<Gems>& gems) {
      if (gems.remove(gem)) census_.removed.insert(gem.id());
    });
  }

  void act() {
    while (loop_.queued_events() > 0 && !dice_.one_in(4)) drain_one();
    Flow& flow = dice_.among(flows_);
    const auto keep_answer = [this](Result<Value> answer) {
      if (answer) keep(std::move(answer).value());
    };
    const std::string variable = dice_.one_in(2) ? "shelf" : "pocket";
    switch (dice_.below(24)) {
    case 0: std::exchange(flow, spawn()).despawn(); break;
    case 1: send_with_value([&](Value value) { return flow.reset(options_with(std::move(value))); }); break;
    case 2: send_with_value([&](Value value) { return flow.call("fetch", {std::move(value)}); }); break;
    case 3: send_with_value([&](Value value) { return flow.set(variable, std::move(value)); }); break;
    case 4: send_with_value([&](Value value) { return world_.set("shelf", std::move(value)); }); break;
    case 5:
      send_with_value([&](Value value) { return flow.sleep_until({{"is_open", {std::move(value)}}, "idle"}); });
      break;
    case 6: flow.get(variable).then(keep_answer); break;
    case 7:
      world_.registry<Gems>().with([this](Registry<Gems>& gems) { return Value(mint(gems)); }).then(keep_answer);
      break;
    case 11:
      world_.registry<Gems>()
          .with([draw = 1 + dice_.below(3), value = give()](Registry<Gems>& gems) {
            const auto found = gems.find([&](const auto& life) { return life->serial % draw == 0; });
            return swap_contents(gems, found ? Value(*found) : Value(0), value);
          })
          .then(keep_answer);
      break;
    case 8: world_.set("open", dice_.one_in(2)); break;
    case 9: dice_.one_in(2) ? remove_one() : void(world_.collect()); break;
    case 10: dice_.one_in(2) ? void(give()) : void(flow.cancel_sleep()); break;
    default: go_on(flow);
    }
  }

  Census& census_;
  Dice dice_;
  bool lockstep_;
  std::vector<Value> held_;
  std::deque<Ids> undelivered_;
  std::deque<Ids> in_moves_;
  std::map<int, Ids> in_transit_;
  Ids seen_alive_;  // Given to a binding or to the host during this delivery.
  int requests_ = 0;
  int sweeps_ = 0;
  TestRuntime runtime_;
  FrameLoop loop_;
  World world_;
  std::vector<Flow> flows_;
};

TEST_CASE("every sweep agrees with a stop-the-world scan", "[collection]") {
  const Story story = Story::load(TROUPE_TESTS_DIR "/simulation/collection.ink");
  std::uint64_t sweeps = 0;
  for_each_seed(2000, [&](std::uint64_t seed) {
    Census census;
    {
      Simulation simulation(story, seed, census);
      simulation.run();
      sweeps += simulation.sweeps();
    }
    REQUIRE(census.live.empty());
    REQUIRE(census.destroyed == census.minted);
  });
  CHECK(sweeps >= seeds(2000).size());
}

}  // namespace simulation::collection
