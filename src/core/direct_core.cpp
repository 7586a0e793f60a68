#include "core/direct_core.hpp"

#include <troupe/detail/host_scope.hpp>

#include "core/host_calls.hpp"

namespace troupe::detail {
namespace {

/// A machine for one step. Its buffers belong to the thread, so that a world need not have any.
class BorrowedMachine {
public:
  BorrowedMachine() : machine_(spare() != nullptr ? std::exchange(spare(), nullptr) : new vm::Machine) {}
  BorrowedMachine(const BorrowedMachine&) = delete;
  BorrowedMachine& operator=(const BorrowedMachine&) = delete;
  ~BorrowedMachine() {
    if (spare() != nullptr || thread_ended() || !machine_->worth_keeping()) return;
    thread_local const Keeper keeper;
    spare() = machine_.release();
  }

  vm::Machine& operator*() const { return *machine_; }

private:
  /// A static object's destructor may still take a step after this one has run.
  struct Keeper {
    ~Keeper() {
      delete std::exchange(spare(), nullptr);
      thread_ended() = true;
    }
  };

  static vm::Machine*& spare() {
    thread_local vm::Machine* machine = nullptr;
    return machine;
  }
  static bool& thread_ended() {
    thread_local bool ended = false;
    return ended;
  }

  std::unique_ptr<vm::Machine> machine_;
};

}  // namespace

void DirectRoots::report(RootChange change, bool collect) {
  if (change.empty() && !collect) return;
  const std::scoped_lock lock(mutex_);
  if (!change.gained.empty()) note_root();
  ledger_.apply(change);
  if (collect || ledger_.backlog() >= Ledger::backlog_limit) wanted_ = true;
}

std::vector<Token> DirectRoots::take_snapshot() {
  const std::scoped_lock lock(mutex_);
  wanted_ = false;
  ++snapshots_;
  ledger_.begin_snapshot();
  return ledger_.end_snapshot();
}

DirectCore::DirectCore(const Story& story, const WorldPlan& plan)
    : setup(std::make_shared<Setup>(story, std::make_shared<WorldPlan>(plan))),
      seed(plan.seed ? *plan.seed : fresh_entropy()) {
  for (const Binding& binding : plan.bindings) {
    if (binding.type == BindingClass::Async && binding.invoke) {
      throw Error(ErrorCode::BadBinding, "a direct world gives async calls only in Turn::call; bind '" + binding.name +
                                             "' without a function");
    }
  }
  seed_world(*setup, world, seed);
  if (setup->has_kinds()) roots = std::make_shared<DirectRoots>();
  for (std::size_t index = 0; index < plan.kinds.size(); ++index) {
    stores.emplace_back(setup->plan->kind(index), roots, retention.emplace_back(), token_base(fresh_entropy()));
  }
}

void DirectCore::check_idle() const {
  if (busy_)
    throw Error(ErrorCode::WouldDeadlock,
                "a binding or observer cannot use its own direct world; do that after the step returns");
}

void DirectCore::restart(FlowRecord& flow, const SpawnOptions& options) {
  const Busy busy(*this);
  if (options.asleep_until) {
    throw Error(ErrorCode::InvalidArgument,
                "nothing wakes a direct flow; spawn it in a Runtime, or wait with wait_until in the story");
  }
  flow.restart(*setup, options, story_seed(seed + flow.state.answers, flow.id));
  if (roots) roots->report(flow.update_roots(), false);
}

void DirectCore::run(vm::Machine& machine, FlowRecord& flow, const Order& order, Pace pace) {
  machine.begin(setup->rules, flow.state, flow.request_for(*setup, order, pace));
  machine.take_world(world, false);
  if (pace == Pace::Turn && observers.empty()) machine.view().forgo_local_journal();
  recheck.reset();
  // Most steps call no binding, and so need not read the clock.
  std::optional<Caller> lazy_caller;
  const auto caller = [&]() -> const Caller& {
    return lazy_caller ? *lazy_caller : lazy_caller.emplace(Caller{*setup, flow, machine, holder(), now()});
  };
  for (vm::Stop stop = machine.run(); stop != vm::Stop::Finished; stop = machine.run()) {
    if (stop != vm::Stop::Calling) continue;
    const std::uint32_t registry = registry_for(*setup, machine);
    const std::optional<Time> changes_at = serve_call(caller(), registry < stores.size() ? &stores[registry] : nullptr);
    if (changes_at) recheck = std::min(*changes_at, recheck.value_or(*changes_at));
  }
  if (!machine.effects().empty() || machine.status() == Status::Waiting) announce_calls(caller(), nullptr);

  changes_.clear();
  machine.view().add_changes(Scope::World, changes_);
  world.commit(changes_, machine.request().kind != vm::Request::Kind::Call);
  if (roots && !changes_.empty()) roots->report(RootChange::of(changes_), false);
  if (!observers.empty()) machine.view().add_changes(Scope::Local, changes_);
  machine.commit(world.sequence);
  if (setup->plan->on_event) {
    for (DeadHandleDeref& dead : dead_handles_of(machine, flow.id))
      call_host([&] { setup->plan->on_event({.what = std::move(dead)}); });
  }
}

/// Tells the observers and the collector of what has just been committed.
void DirectCore::publish(FlowRecord* flow, bool collect) {
  if (!observers.empty())
    observers.notify(*setup, changes_, flow != nullptr ? std::optional(flow->id) : std::nullopt, holder());
  if (!roots || !roots->ever_rooted()) return;
  roots->report(flow != nullptr ? flow->update_roots() : RootChange{}, collect);
  if (roots->wants_collection()) this->collect();
}

Turn DirectCore::step(FlowRecord& flow, const Order& order, Pace pace) {
  const Busy busy(*this);
  const BorrowedMachine borrowed;
  vm::Machine& machine = *borrowed;
  run(machine, flow, order, pace);
  Turn turn = flow.turn_of(machine, *setup, holder());
  if (setup->plan->on_event) call_host([&] { setup->plan->on_event({.what = turn}); });
  publish(&flow, turn.ended());
  return turn;
}

CallResult DirectCore::call(FlowRecord& flow, const CallOrder& order) {
  const Busy busy(*this);
  const BorrowedMachine borrowed;
  vm::Machine& machine = *borrowed;
  run(machine, flow, order, Pace::Turn);
  // The result must be held before anything is collected, and a fault must not lose the writes before it.
  std::optional<CallResult> result;
  if (machine.status() != Status::Faulted) result = result_of(machine, *setup, holder());
  publish(&flow, false);
  return result ? std::move(*result) : result_of(machine, *setup, holder());
}

void DirectCore::write(FlowRecord* flow, std::uint32_t global, const Value& value) {
  const Busy busy(*this);
  const bool shared = setup->rules.scopes[global] == Scope::World;
  const auto change = write_variable(*setup, shared ? world.state : flow->state.local, global, value);
  if (!change) return;
  changes_.assign(1, *change);
  if (shared) world.commit(changes_, false);
  if (shared && roots) roots->report(RootChange::of(changes_), false);
  publish(flow, false);
}

void DirectCore::spawn(FlowRecord& flow, const SpawnOptions& options) {
  if (!options.key.empty() && keys_.contains(options.key)) {
    throw Error(ErrorCode::InvalidArgument, "a flow with the key '" + options.key + "' exists; despawn it first");
  }
  flow.id = FlowId{spawned_ + 1};
  flow.key = options.key;
  flow.era = eras_;
  restart(flow, options);
  ++spawned_;
  enrol(flow);
}

void DirectCore::enrol(FlowRecord& flow) {
  flows_.emplace_hint(flows_.end(), flow.id, &flow);
  if (!flow.key.empty()) keys_.insert(flow.key);
}

void DirectCore::despawn(FlowRecord& flow) {
  if (flow.despawned) return;
  flows_.erase(flow.id);
  if (!flow.key.empty()) keys_.erase(flow.key);
  if (!roots || !roots->ever_rooted()) return;
  flow.state = {};
  roots->report(flow.update_roots(), true);
  if (busy_) return;
  const Busy busy(*this);
  collect();
}

void DirectCore::collect() {
  if (!roots) return;
  const std::vector<Token> unreachable = roots->take_snapshot();
  for (ResourceStore& store : stores) {
    store.sweep(unreachable, roots->snapshots());
    store.activity().clear();
  }
}

}  // namespace troupe::detail
