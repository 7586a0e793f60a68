#include "core/direct_core.hpp"

#include <algorithm>
#include <string>
#include <utility>

namespace troupe::detail {
namespace {

/// The buffers for one step. They belong to the thread, so that a world need not have any.
class BorrowedStep {
public:
  BorrowedStep() : step_(spare() != nullptr ? std::exchange(spare(), nullptr) : new Step) {}
  BorrowedStep(const BorrowedStep&) = delete;
  BorrowedStep& operator=(const BorrowedStep&) = delete;
  ~BorrowedStep() {
    if (spare() != nullptr || thread_ended() || !step_->machine.worth_keeping()) return;
    thread_local const Keeper keeper;
    spare() = step_.release();
  }

  Step& operator*() const { return *step_; }

private:
  /// A static object's destructor may still take a step after this one has run.
  struct Keeper {
    ~Keeper() {
      delete std::exchange(spare(), nullptr);
      thread_ended() = true;
    }
  };

  static Step*& spare() {
    thread_local Step* step = nullptr;
    return step;
  }
  static bool& thread_ended() {
    thread_local bool ended = false;
    return ended;
  }

  std::unique_ptr<Step> step_;
};

[[noreturn]] void throw_needs_runtime(const std::string& problem) {
  throw Error(ErrorCode::InvalidArgument, problem + "; leave that out, or start the world from a Runtime");
}

void refuse_what_needs_a_runtime(const WorldPlan& plan) {
  if (plan.lockstep) throw_needs_runtime("a direct world has no ticks, so it cannot be lockstep()");
  if (plan.event_pump) throw_needs_runtime("a direct world gives its events to on_event(), and not to events_to()");
  for (std::size_t index = 0; index < plan.kinds.size(); ++index) {
    if (plan.kind(index).pinned)
      throw_needs_runtime("a direct world runs on its caller's thread, so '" + plan.kind(index).name +
                          "' cannot be pinned");
  }
  for (const Binding& binding : plan.bindings) {
    if (binding.pinned)
      throw_needs_runtime("a direct world runs on its caller's thread, so '" + binding.name + "' cannot be pinned");
    if (binding.type == BindingClass::Async && binding.invoke) {
      throw Error(ErrorCode::BadBinding, "a direct world gives async calls only in Turn::call; bind '" + binding.name +
                                             "' without a function");
    }
  }
}

void refuse_wake_condition(const SpawnOptions& options) {
  if (!options.asleep_until) return;
  throw Error(ErrorCode::InvalidArgument,
              "nothing wakes a direct flow; spawn it in a Runtime, or wait with wait_until in the story");
}

}  // namespace

void DirectRoots::report(RootChange&& change, bool collect) {
  if (change.empty() && !collect) return;
  const std::scoped_lock lock(mutex_);
  if (!change.gained.empty()) note_root();
  counts_.apply(change);
  if (collect || counts_.backlog() >= RootCounts::backlog_limit) wanted_ = true;
}

std::vector<Token> DirectRoots::take_snapshot() {
  const std::scoped_lock lock(mutex_);
  wanted_ = false;
  ++snapshots_;
  counts_.begin_snapshot();
  return counts_.end_snapshot();
}

DirectCore::DirectCore(const Story& story, const WorldPlan& plan)
    : Environment(std::make_shared<WorldPlan>(plan), WorldId{}, plan.seed ? *plan.seed : fresh_entropy(),
                  plan.kinds.size() > 0 ? std::make_shared<DirectRoots>() : nullptr),
      setup_(std::make_shared<Setup>(story, this->plan)) {
  refuse_what_needs_a_runtime(plan);
  pipeline::start_world(*this, *setup_, shared_);
  for (std::size_t kind = 0; kind < plan.kinds.size(); ++kind)
    registries_.push_back(std::make_unique<RegistryOwner>(make_store(kind)));
}

void DirectCore::check_idle() const {
  if (busy_)
    throw Error(ErrorCode::WouldDeadlock,
                "a binding or observer cannot use its own direct world; do that after the step returns");
}

auto DirectCore::play(FlowOwner& flow, const Order& order, Pace pace, const auto& finish) {
  return alone([&] {
    const BorrowedStep borrowed;
    Step& step = *borrowed;
    pipeline::begin(step, *this, *setup_, flow, flow.record.request_for(*setup_, order, pace), {});
    step.machine.take_world(shared_.world, false);
    for (Step::Need need = pipeline::run(step); need != Step::Need::Nothing; need = pipeline::run(step)) {
      if (need == Step::Need::Call)
        pipeline::serve(step, step.registry != story::none ? registries_[step.registry].get() : nullptr);
    }
    pipeline::commit(step, shared_);
    recheck_ = step.recheck;
    return finish(step);
  });
}

Turn DirectCore::step(FlowOwner& flow, const Order& order, Pace pace) {
  return play(flow, order, pace, [](Step& step) { return pipeline::finish_turn(step); });
}

CallResult DirectCore::call(FlowOwner& flow, const Order& order) {
  return play(flow, order, Pace::Turn, [](Step& step) { return pipeline::finish_call(step); });
}

void DirectCore::set(FlowOwner* flow, std::string_view variable, const Value& value) {
  change_alone([&] {
    if (flow == nullptr) return pipeline::set_world(*this, *setup_, shared_, variable, value, {});
    const std::uint32_t global = find_variable(setup_->program(), variable);
    if (setup_->rules.scopes[global] == Scope::Local) return pipeline::set_local(*this, *setup_, *flow, global, value);
    pipeline::set_world(*this, *setup_, shared_, variable, value, {.flow = flow->record.id});
  });
}

void DirectCore::spawn(DirectFlowOwner& flow, const SpawnOptions& options) {
  const Busy busy(*this);
  refuse_wake_condition(options);
  if (!options.key.empty() && keys_.contains(options.key)) throw_key_taken(options.key);
  flow.record.id = FlowId{spawned_ + 1};
  flow.record.key = options.key;
  flow.record.era = era_;
  pipeline::spawn(*this, *setup_, flow, options);
  ++spawned_;
  enrol(flow);
}

void DirectCore::reset(FlowOwner& flow, const SpawnOptions& options) {
  refuse_wake_condition(options);
  change_alone([&] { pipeline::reset(*this, *setup_, flow, options); });
}

void DirectCore::enrol(DirectFlowOwner& flow) {
  flows_.emplace_hint(flows_.end(), flow.record.id, &flow);
  if (!flow.record.key.empty()) keys_.insert(flow.record.key);
}

void DirectCore::despawn(DirectFlowOwner& flow) {
  if (std::exchange(flow.despawned, true)) return;
  flows_.erase(flow.record.id);
  if (!flow.record.key.empty()) keys_.erase(flow.record.key);
  const auto let_go = [&] { pipeline::despawn(*this, flow); };
  // A flow may be destroyed from a callback. Whatever called that back sweeps when it ends.
  busy_ ? let_go() : change_alone(let_go);
}

Resources& DirectCore::begin_visit(std::string_view name, std::type_index kind) {
  check_idle();
  ResourceStore& store = *registries_[setup_->registry_named(name, kind)]->store;
  ++visits_;
  return store;
}

void DirectCore::end_visit() {
  const Busy settles_open_visits(*this);
  --visits_;
}

void DirectCore::settle_registries() {
  for (const auto& registry : registries_) pipeline::settle(*this, *registry);
}

void DirectCore::collect() {
  change_alone([&] { sweep(); });
}

void DirectCore::sweep_if_wanted() {
  if (roots && static_cast<DirectRoots&>(*roots).wants_collection()) sweep();
}

void DirectCore::sweep() {
  if (!roots) return;
  const std::vector<Token> unreachable = static_cast<DirectRoots&>(*roots).take_snapshot();
  for (const auto& registry : registries_) pipeline::sweep(*this, *registry, unreachable, roots->snapshots());
}

}  // namespace troupe::detail
