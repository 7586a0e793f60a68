#include <troupe/world.hpp>

#include "actors/access.hpp"
#include "actors/collector_actor.hpp"
#include "actors/flow_actor.hpp"
#include "actors/registry_actor.hpp"
#include "actors/tick.hpp"
#include "actors/world_actor.hpp"

namespace troupe {
namespace {

using actors::RuntimeAccess;
using actors::WorldActor;
using actors::WorldCore;
using detail::VariableEdit;

template <class T>
Future<T> ask_world(WorldCore& core, auto message) {
  Future<T> future;
  message.reply = detail::Reply<T>(future);
  const actors::Asking asking(future);
  if (!core.admission.refuses(message.reply))
    core.admission.submit(core.addresses.world(), std::move(message), actors::Lane::InFlight);
  return future;
}

template <class Read, class T = std::invoke_result_t<Read, detail::StateReader&>>
Future<T> read_world(WorldCore& core, Read read) {
  return ask_world<T>(core, WorldActor::Read<T>{.read = std::move(read)});
}

template <class T>
Future<T> edit_world(WorldCore& core, StaleChoices choices, VariableEdit edit) {
  return ask_world<T>(core, WorldActor::Set{.edit = std::move(edit), .choices = choices});
}

std::optional<Flow> flow_if_any(actors::FlowPtr flow) {
  return flow ? std::optional(RuntimeAccess::flow(std::move(flow))) : std::nullopt;
}

}  // namespace

WorldId World::id() const { return core_->id; }
Story World::story() const { return core_->admission.latest_setup()->story; }

Flow World::spawn(const SpawnOptions& options) const { return RuntimeAccess::flow(core_->spawn(options)); }
std::optional<Flow> World::find(std::string_view key) const { return flow_if_any(core_->addresses.flows.find(key)); }
std::optional<Flow> World::find(FlowId id) const { return flow_if_any(core_->addresses.flows.find(id)); }
std::size_t World::flow_count() const { return core_->addresses.flows.size(); }

std::vector<Flow> World::flows() const {
  std::vector<actors::FlowPtr> all = core_->addresses.flows.all();
  std::vector<Flow> flows;
  flows.reserve(all.size());
  for (actors::FlowPtr& flow : all) flows.push_back(RuntimeAccess::flow(std::move(flow)));
  return flows;
}

Future<Value> World::get(std::string variable) const {
  return read_world(*core_,
                    [variable = std::move(variable)](detail::StateReader& state) { return state.variable(variable); });
}

Future<void> World::set(std::string variable, Value value, StaleChoices choices) const {
  return edit_world<void>(*core_, choices, VariableEdit::of(std::move(variable), std::move(value)));
}

Future<void> World::set(std::map<std::string, Value> values, StaleChoices choices) const {
  return edit_world<void>(*core_, choices, VariableEdit::of(std::move(values)));
}

Future<Value> World::add(std::string variable, Value amount, StaleChoices choices) const {
  return edit_world<Value>(*core_, choices,
                           VariableEdit::of(std::move(variable), std::move(amount), VariableEdit::Operation::Add));
}

Future<Value> World::subtract(std::string variable, Value amount, StaleChoices choices) const {
  return edit_world<Value>(*core_, choices,
                           VariableEdit::of(std::move(variable), std::move(amount), VariableEdit::Operation::Subtract));
}

Future<std::map<std::string, Value>> World::variables() const {
  return read_world(*core_, [](detail::StateReader& state) { return state.variables(); });
}

ObserverId World::observe(std::string_view variable, Observer observer) const {
  return core_->observers.add(*core_->admission.latest_setup(), variable, std::move(observer));
}

ObserverId World::observe(std::string_view variable) const {
  if (!core_->has_listener()) {
    throw Error(ErrorCode::WrongState,
                "the world's events go nowhere; give an observer, or build it with on_event or events_to");
  }
  return observe(variable, [core = core_.get()](const VariableChange& change) {
    core->emit(detail::insist([&] { return Event{.what = change}; }));
  });
}

void World::unobserve(ObserverId id) const { core_->observers.remove(id); }

const HandleKinds& World::kinds() const { return core_->plan->kinds; }

void World::visit_registry(std::string_view name, std::type_index kind, std::function<void(detail::Resources&)> work,
                           std::function<void()> answer) const {
  const auto rethrow = [](const std::exception_ptr& error) { std::rethrow_exception(error); };
  core_->admission.refuses(rethrow);
  const auto& registry = core_->addresses.registry(core_->admission.latest_setup()->registry_named(name, kind));
  core_->admission.submit(registry, actors::RegistryActor::Visit{{}, std::move(work), std::move(answer)},
                          actors::Lane::InFlight);
}

HandleRetentionMetrics World::retention() const { return read_retention(core_->plan->kinds, core_->retention); }

Future<HandleRetentionMetrics> World::collect() const {
  Future<HandleRetentionMetrics> future;
  const auto reply = std::make_shared<detail::Reply<HandleRetentionMetrics>>(future);
  if (core_->admission.refuses(*reply)) return future;
  // The lease puts it after every earlier request. Only a lockstep world must stand still for the sweep.
  core_->admission.gate.exclusive([world = *this, reply](actors::Lease lease) {
    const WorldCore& core = *world.core_;
    const auto done = [world, reply, kept = core.lockstep ? std::optional(std::move(lease)) : std::nullopt] {
      reply->with([&] { return world.retention(); });
    };
    detail::insist([&] { actors::CollectorActor::collect(core, done); });
  });
  return future;
}

Future<TickResult> World::tick(std::vector<Move> moves, Pace pace) const {
  Future<TickResult> future;
  detail::Reply<TickResult> reply(future);
  if (!core_->lockstep) {
    core_->admission.refuse(
        reply, std::make_exception_ptr(
                   Error(ErrorCode::WrongState, "only a lockstep world has ticks; build it with lockstep()")));
    return future;
  }
  if (core_->admission.refuses(reply)) return future;
  auto tick = std::make_shared<std::unique_ptr<actors::Tick>>(
      std::make_unique<actors::Tick>(core_, std::move(moves), pace, std::move(reply)));
  core_->admission.gate.exclusive([tick, core = core_](actors::Lease lease) {
    (*tick)->take(std::move(lease));
    send(*core->addresses.world(), WorldActor::StartTick{std::move(*tick)});
  });
  return future;
}

bool World::superseded(const TurnId& turn) const { return core_->superseded(turn); }
Future<void> World::stop() const { return core_->stop(); }

}  // namespace troupe
