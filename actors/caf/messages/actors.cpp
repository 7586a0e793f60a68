// What a flow, a world and a registry do with each request: one call of the C++ API.

#include <algorithm>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include <boost/json/serialize.hpp>
#include <fmt/core.h>

#include <troupe/caf.hpp>
#include <troupe/json.hpp>

#include "actors/access.hpp"
#include "actors/caf/messages/protocol.hpp"
#include "actors/subscribers.hpp"

namespace troupe {
namespace actors {
namespace {

using Nothing = std::monostate;

/// The sender may be another process, whose choice must not be able to overflow this one's stack.
LoadOptions bounded(LoadOptions options) {
  options.limits.nesting = std::min(options.limits.nesting, save_limits.nesting);
  return options;
}

class FlowHandlers {
public:
  explicit FlowHandlers(Flow flow) : flow_(std::move(flow)) {}

  auto operator()(const msg::Advance& advance) const { return flow_.advance(advance.pace); }
  auto operator()(const msg::Choose& choose) const { return flow_.choose(choose.pick, choose.pace); }
  auto operator()(const msg::Jump& jump) const { return flow_.jump(jump.knot, jump.arguments, jump.pace); }
  auto operator()(const msg::Interrupt& to) const { return flow_.interrupt(to.knot, to.arguments, to.pace); }
  auto operator()(const msg::Resolve& done) const { return flow_.resolve(done.call, done.result, done.pace); }
  auto operator()(const msg::Fail& fail) const { return flow_.fail(fail.call, fail.reason); }
  auto operator()(const msg::Cancel& cancel) const { return flow_.cancel(cancel.call); }
  auto operator()(const msg::LastTurn& /*request*/) const { return flow_.last_turn(); }
  auto operator()(const msg::SetLanguage& set) const { return flow_.set_language(set.tag); }
  auto operator()(const msg::CallFunction& call) const { return flow_.call(call.function, call.arguments); }
  auto operator()(const msg::SleepUntil& sleep) const { return flow_.sleep_until(sleep.wake); }
  auto operator()(const msg::CancelSleep& /*request*/) const { return flow_.cancel_sleep(); }
  auto operator()(const msg::Identify& /*request*/) const { return msg::FlowIdentity{flow_.id(), flow_.key()}; }
  auto operator()(const msg::Get& get) const { return flow_.get(get.variable); }
  auto operator()(const msg::GetVariables& /*request*/) const { return flow_.variables(); }
  auto operator()(const msg::Visits& visits) const { return flow_.visits(visits.knot); }
  auto operator()(const msg::SaveFlow& save) const { return flow_.save_flow_state(save.recipes); }
  auto operator()(const msg::LoadFlow& load) const { return flow_.load_flow_state(load.save, bounded(load.options)); }
  auto operator()(const msg::Checkpoint& /*request*/) const { return flow_.checkpoint(); }
  auto operator()(const msg::Reset& reset) const { return flow_.reset(reset.options); }
  auto operator()(const msg::Despawn& /*request*/) const { return stop(); }

  auto operator()(const msg::Set& set) const { return writer(set.choices).set(set.variable, set.value); }
  auto operator()(const msg::SetAll& set) const { return writer(set.choices).set(set.values); }
  auto operator()(const msg::Add& add) const { return writer(add.choices).add(add.variable, add.amount); }
  auto operator()(const msg::Subtract& take) const { return writer(take.choices).subtract(take.variable, take.amount); }

  [[nodiscard]] Future<void> stop() const { return flow_.despawn(); }

private:
  /// A flow's writes have no such option, so it takes only the default.
  [[nodiscard]] const Flow& writer(StaleChoices choices) const {
    if (choices == msg::Set{}.choices) return flow_;
    throw Error(ErrorCode::InvalidArgument, "a flow's own write leaves choices standing; send this write to the world");
  }

  Flow flow_;
};

class ActorSubscriber final : public Subscribers::Subscriber {
public:
  explicit ActorSubscriber(const caf::actor& actor) : actor_(caf::actor_cast<caf::strong_actor_ptr>(actor)) {}

  bool send(const Event& event) override {
    if (actor_->get()->getf(caf::abstract_actor::is_terminated_flag)) return false;
    version::send(actor_, caf::make_message(event));
    return true;
  }

private:
  caf::strong_actor_ptr actor_;
};

/// Each change goes to every subscriber, so all who ask for a variable share one observer.
class SharedObservers {
public:
  ObserverId add(const World& world, const std::string& variable) {
    const std::scoped_lock lock(mutex_);
    auto found = by_variable_.find(variable);
    if (found == by_variable_.end()) found = by_variable_.emplace(variable, Shared{world.observe(variable)}).first;
    ++found->second.askers;
    return found->second.id;
  }

  void remove(const World& world, ObserverId id) {
    const std::scoped_lock lock(mutex_);
    const auto found = std::ranges::find(by_variable_, id, [](const auto& entry) { return entry.second.id; });
    if (found == by_variable_.end() || --found->second.askers > 0) return;
    world.unobserve(id);
    by_variable_.erase(found);
  }

private:
  struct Shared {
    ObserverId id;
    std::size_t askers = 0;
  };

  std::mutex mutex_;
  std::map<std::string, Shared> by_variable_;
};

class WorldHandlers {
public:
  explicit WorldHandlers(World world) : world_(std::move(world)) {}
  WorldHandlers(const WorldHandlers&) = delete;
  WorldHandlers& operator=(const WorldHandlers&) = delete;
  /// The world has stopped, so a subscriber that only it holds may end.
  ~WorldHandlers() { subscribers_of(world_).clear(); }

  auto operator()(const msg::Spawn& spawn) const { return world_.spawn(spawn.options); }
  auto operator()(const msg::SpawnSaved& load) const {
    return world_.spawn_saved(load.save, load.key, bounded(load.options));
  }
  auto operator()(const msg::FindRegistry& find) const { return as_actor(world_, find.kind); }
  auto operator()(const msg::Get& get) const { return world_.get(get.variable); }
  auto operator()(const msg::Set& set) const { return world_.set(set.variable, set.value, set.choices); }
  auto operator()(const msg::SetAll& set) const { return world_.set(set.values, set.choices); }
  auto operator()(const msg::Add& add) const { return world_.add(add.variable, add.amount, add.choices); }
  auto operator()(const msg::Subtract& take) const { return world_.subtract(take.variable, take.amount, take.choices); }
  auto operator()(const msg::GetVariables& /*request*/) const { return world_.variables(); }
  auto operator()(const msg::Observe& observe) const {
    return msg::Observation{observers_.add(world_, observe.variable)};
  }
  auto operator()(const msg::Collect& /*request*/) const { return world_.collect(); }
  auto operator()(const msg::GetRetention& /*request*/) const { return world_.retention(); }
  auto operator()(const msg::Tick& tick) const { return world_.tick(tick.moves, tick.pace); }
  auto operator()(const msg::SaveWorld& /*request*/) const { return world_.save(); }
  auto operator()(const msg::LoadWorld& load) const { return world_.load(load.save, bounded(load.options)); }
  auto operator()(const msg::SaveEntries& save) const { return world_.save_entries(save.since); }
  auto operator()(const msg::LoadEntries& load) const {
    return world_.load_entries(load.entries, bounded(load.options));
  }
  auto operator()(const msg::GetRecipes& get) const { return world_.recipes(get.tokens); }
  auto operator()(const msg::Restore& restore) const { return world_.restore(restore.recipe); }
  auto operator()(const msg::Journaled& /*request*/) const { return world_.journaled(); }
  auto operator()(const msg::Superseded& asked) const { return world_.superseded(asked.turn); }
  auto operator()(const msg::Stop& /*request*/) const { return stop(); }

  auto operator()(const msg::Identify& /*request*/) const {
    return msg::WorldIdentity{world_.id(), world_.flow_count(), world_.kinds().names()};
  }

  auto operator()(const msg::Reload& reload) const {
    return world_.reload(Story::from_json(reload.story), bounded(reload.options));
  }

  Flow operator()(const msg::Find& find) const {
    if (auto flow = std::visit([&](const auto& name) { return world_.find(name); }, find.flow)) return *flow;
    const auto* key = std::get_if<std::string>(&find.flow);
    const std::string name = key != nullptr
                                 ? fmt::format("key '{}'", *key)
                                 : fmt::format("id {}", static_cast<std::uint64_t>(std::get<FlowId>(find.flow)));
    throw Error(ErrorCode::UnknownName, fmt::format("no flow has the {}; ListFlows gives them all", name));
  }

  auto operator()(const msg::ListFlows& /*request*/) const {
    std::vector<caf::actor> actors;
    for (const Flow& flow : world_.flows()) actors.push_back(as_actor(flow));
    return actors;
  }

  Nothing operator()(const msg::Unobserve& unobserve) const {
    observers_.remove(world_, unobserve.id);
    return {};
  }

  Nothing operator()(const msg::Subscribe& subscribe) const {
    const caf::actor& actor = subscribe.subscriber;
    if (!actor) throw Error(ErrorCode::InvalidArgument, "Subscribe names no actor; set its subscriber");
    subscribers_of(world_).add(key_of(actor), std::make_shared<ActorSubscriber>(actor));
    return {};
  }

  Nothing operator()(const msg::Unsubscribe& unsubscribe) const {
    subscribers_of(world_).remove(key_of(unsubscribe.subscriber));
    return {};
  }

  [[nodiscard]] Future<void> stop() const { return world_.stop(); }

private:
  static const void* key_of(const caf::actor& actor) { return caf::actor_cast<caf::actor_control_block*>(actor); }

  World world_;
  mutable SharedObservers observers_;
};

class RegistryHandlers {
  using Resources = detail::Resources;
  using Kind = detail::ErasedKind;

public:
  RegistryHandlers(World world, std::size_t kind)
      : world_(std::move(world)), kind_(detail::KindsAccess::at(world_.kinds(), kind)) {}

  Future<Value> operator()(const msg::Mint& mint) const {
    return visit<Value>([world = world_, &kind = kind_, key = parse_json(mint.key)](Resources& resources) {
      HandleEntityRemap remap;
      LoadContext context(host_context_of(world), remap);
      auto resource = kind.resolve(context, key);
      return resource ? Value(resources.mint(std::move(*resource))) : Value();
    });
  }

  Future<msg::Resource> operator()(const msg::GetResource& get) const {
    return visit<msg::Resource>([world = world_, &kind = kind_, get](Resources& resources) {
      const void* resource = resources.get(get.handle, Resources::Access::Read, false);
      if (resource == nullptr) return msg::Resource{};
      const auto key = kind.save_key(host_context_of(world), resource);
      return msg::Resource{true, key ? std::optional(boost::json::serialize(*key)) : std::nullopt};
    });
  }

  Future<bool> operator()(const msg::Contains& asked) const {
    return visit<bool>([asked](Resources& resources) {
      return resources.get(asked.handle, Resources::Access::Read, false) != nullptr;
    });
  }

  Future<bool> operator()(const msg::Remove& remove) const {
    return visit<bool>([remove](Resources& resources) { return resources.remove(remove.handle).has_value(); });
  }

  Future<std::uint64_t> operator()(const msg::Count& /*request*/) const {
    return visit<std::uint64_t>([](Resources& resources) { return resources.size(); });
  }

  /// A world cannot go on without one of its registries.
  [[nodiscard]] Future<void> stop() const { return world_.stop(); }

private:
  template <class T>
  Future<T> visit(std::function<T(Resources&)> function) const {
    return RuntimeAccess::with_resources<T>(world_, kind_, std::move(function));
  }

  World world_;
  const Kind& kind_;
};

template <class Handlers>
caf::actor handle_of(Actor& actor, const auto&... parts) {
  return actor.mailbox().handle([&] { return std::make_shared<ProtocolOf<Handlers>>(actor, parts...); });
}

}  // namespace
}  // namespace actors

caf::actor as_actor(const Flow& flow) { return actors::handle_of<actors::FlowHandlers>(actors::actor_of(flow), flow); }

caf::actor as_actor(const World& world) {
  return actors::handle_of<actors::WorldHandlers>(actors::actor_of(world), world);
}

caf::actor as_actor(const World& world, std::string_view kind) {
  const std::optional<std::size_t> index = world.kinds().find(kind);
  if (!index) {
    throw Error(ErrorCode::UnknownName,
                fmt::format("the world has no kind '{}'; register it with WorldBuilder::kind", kind));
  }
  return actors::handle_of<actors::RegistryHandlers>(actors::registry_of(world, *index), world, *index);
}

}  // namespace troupe
