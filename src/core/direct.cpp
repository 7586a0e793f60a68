#include <algorithm>
#include <thread>

#include "core/direct_core.hpp"
#include "core/insist.hpp"

namespace troupe {

using detail::VariableEdit;

WorldBuilder<DirectWorld> direct(Story story) {
  return {std::move(story),
          [](const Story& loaded, const detail::WorldPlan& plan) { return DirectWorld(loaded, plan); }};
}

DirectWorld::DirectWorld(const Story& story, const detail::WorldPlan& plan)
    : core_(std::make_shared<detail::DirectCore>(story, plan)) {}

DirectFlow DirectWorld::spawn(const SpawnOptions& options) { return {core_, options}; }

Value DirectWorld::get(std::string_view variable) const { return core_->reader(nullptr).variable(variable); }

void DirectWorld::set(std::string_view variable, const Value& value) {
  core_->set(nullptr, VariableEdit::of(std::string(variable), value));
}

void DirectWorld::set(std::map<std::string, Value> values) { core_->set(nullptr, VariableEdit::of(std::move(values))); }

Value DirectWorld::add(std::string_view variable, const Value& amount) {
  return core_->set(nullptr, VariableEdit::of(std::string(variable), amount, VariableEdit::Operation::Add));
}

Value DirectWorld::subtract(std::string_view variable, const Value& amount) {
  return core_->set(nullptr, VariableEdit::of(std::string(variable), amount, VariableEdit::Operation::Subtract));
}

std::map<std::string, Value> DirectWorld::variables() const { return core_->reader(nullptr).variables(); }

ObserverId DirectWorld::observe(std::string_view variable, Observer observer) {
  return core_->observers.add(core_->setup(), variable, std::move(observer));
}

void DirectWorld::unobserve(ObserverId id) { core_->observers.remove(id); }

DirectWorld::Visit::Visit(detail::DirectCore& core, std::string_view name, std::type_index kind)
    : core_(core), resources_(core.begin_visit(name, kind)) {}

DirectWorld::Visit::~Visit() { core_.end_visit(); }

Save DirectWorld::save() const { return core_->save_world(); }

DirectLoad DirectWorld::load(std::string_view save, const LoadOptions& options) {
  detail::DirectCore::NewFlows added;
  DirectLoad result{core_->load_world(save, options, added)};
  detail::insist([&] { result.flows.reserve(added.size()); });  // The world has these flows already.
  for (auto& owner : added) result.flows.push_back(DirectFlow(core_, std::move(owner)));
  return result;
}

LoadResult DirectWorld::reload(const Story& story, const LoadOptions& options) { return core_->reload(story, options); }

HandleRetentionMetrics DirectWorld::collect() {
  core_->collect();
  return retention();
}

HandleRetentionMetrics DirectWorld::retention() const {
  return detail::read_retention(core_->plan->kinds, core_->retention);
}

DirectFlow::DirectFlow(const Story& story, const SpawnOptions& options)
    : DirectFlow(direct(story).policy(WorldPolicy::isolated()).fallback().start().spawn(options)) {}

DirectFlow::DirectFlow(std::shared_ptr<detail::DirectCore> world, const SpawnOptions& options)
    : world_(std::move(world)), owner_(std::make_unique<detail::DirectFlowOwner>()) {
  world_->spawn(*owner_, options);
}

DirectFlow::DirectFlow(std::shared_ptr<detail::DirectCore> world, std::unique_ptr<detail::DirectFlowOwner> owner)
    : world_(std::move(world)), owner_(std::move(owner)) {}

detail::DirectFlowOwner& DirectFlow::living() const {
  if (owner_->despawned)
    throw Error(ErrorCode::Gone, "a load despawned this flow, since the save does not have it; use those that it gave");
  return *owner_;
}

DirectFlow::DirectFlow(DirectFlow&& other) noexcept = default;

DirectFlow& DirectFlow::operator=(DirectFlow other) noexcept {
  std::swap(world_, other.world_);
  std::swap(owner_, other.owner_);
  return *this;
}

DirectFlow::~DirectFlow() {
  if (owner_) world_->despawn(*owner_);
}

FlowId DirectFlow::id() const { return owner_->record.id; }
const std::string& DirectFlow::key() const { return owner_->record.key; }
Status DirectFlow::status() const { return living().record.state.status; }

Turn DirectFlow::advance(std::optional<Pace> pace) { return world_->step(living(), detail::AdvanceOrder{}, pace); }

Turn DirectFlow::wait(std::optional<Pace> pace) {
  for (const TurnId asleep_at = owner_->record.turn_id();;) {
    Turn turn = advance(pace);
    const std::optional<Time> delay = next_wake();
    if (turn.id != asleep_at || !delay) return turn;
    std::this_thread::sleep_for(*delay);
  }
}

std::optional<Time> DirectFlow::next_wake() const {
  const std::optional<Time> at = living().recheck;
  return at ? std::optional(std::max(*at - world_->now(), Time{})) : std::nullopt;
}

Turn DirectFlow::choose(const Pick& pick, Pace pace) { return world_->step(living(), detail::ChooseOrder{pick}, pace); }
Turn DirectFlow::choose(std::size_t index, Pace pace) { return choose(Pick{owner_->record.turn_id(), index}, pace); }

void DirectFlow::advance_into(Turn& turn, std::optional<Pace> pace) {
  world_->step(living(), detail::AdvanceOrder{}, pace, turn);
}

void DirectFlow::choose_into(Turn& turn, const Pick& pick, Pace pace) {
  world_->step(living(), detail::ChooseOrder{pick}, pace, turn);
}

void DirectFlow::choose_into(Turn& turn, std::size_t index, Pace pace) {
  choose_into(turn, Pick{owner_->record.turn_id(), index}, pace);
}

Turn DirectFlow::jump(std::string_view knot, std::vector<Value> arguments, Pace pace) {
  return world_->step(living(), detail::JumpOrder{std::string(knot), std::move(arguments)}, pace);
}

Turn DirectFlow::interrupt(std::string_view knot, std::vector<Value> arguments, Pace pace) {
  return world_->step(living(), detail::InterruptOrder{std::string(knot), std::move(arguments)}, pace);
}

CallResult DirectFlow::call(std::string_view function, std::vector<Value> arguments) {
  return world_->call(living(), detail::CallOrder{std::string(function), std::move(arguments)});
}

Turn DirectFlow::resolve(const AsyncCall& call, Value result, std::optional<Pace> pace) {
  return world_->step(living(), detail::AnswerOrder{call.turn, vm::Request::Kind::Resolve, std::move(result)}, pace);
}

Turn DirectFlow::fail(const AsyncCall& call, std::string reason) {
  return world_->step(living(), detail::AnswerOrder{call.turn, vm::Request::Kind::Fail, std::move(reason)}, Pace::Turn);
}

Turn DirectFlow::cancel(const AsyncCall& call) {
  return world_->step(living(), detail::AnswerOrder{call.turn, vm::Request::Kind::Cancel, {}}, Pace::Turn);
}

Turn DirectFlow::last_turn() const { return living().record.last_turn(world_->setup(), world_->holder()); }

Turn DirectFlow::set_language(std::string_view tag) {
  living().record.set_language(world_->setup(), tag);
  return last_turn();
}

std::string DirectFlow::language() const { return living().record.language_tag(world_->setup()); }
Value DirectFlow::get(std::string_view variable) const { return world_->reader(&living()).variable(variable); }

void DirectFlow::set(std::string_view variable, const Value& value) {
  world_->set(&living(), VariableEdit::of(std::string(variable), value));
}

void DirectFlow::set(std::map<std::string, Value> values) {
  world_->set(&living(), VariableEdit::of(std::move(values)));
}

Value DirectFlow::add(std::string_view variable, const Value& amount) {
  return world_->set(&living(), VariableEdit::of(std::string(variable), amount, VariableEdit::Operation::Add));
}

Value DirectFlow::subtract(std::string_view variable, const Value& amount) {
  return world_->set(&living(), VariableEdit::of(std::string(variable), amount, VariableEdit::Operation::Subtract));
}

std::map<std::string, Value> DirectFlow::variables() const { return world_->reader(&living()).variables(); }
std::int32_t DirectFlow::visits(std::string_view knot) const { return world_->reader(&living()).visits(knot); }
void DirectFlow::reset(const SpawnOptions& options) { world_->reset(living(), options); }

Save DirectFlow::save_flow_state(Recipes recipes) const { return world_->save_flow(living().record, recipes); }

LoadResult DirectFlow::load_flow_state(std::string_view save, const LoadOptions& options) {
  return world_->load_flow(living(), save, options);
}

}  // namespace troupe
