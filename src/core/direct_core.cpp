#include "core/direct_core.hpp"

#include <algorithm>
#include <string>
#include <utility>

#include "core/insist.hpp"
#include "core/per_thread.hpp"
#include "core/recipe_search.hpp"
#include "save/cues.hpp"

namespace troupe::detail {
namespace {

/// The buffers for one step. They belong to the thread, so that a world need not have any.
class BorrowedStep {
public:
  BorrowedStep() : step_(spare_ != nullptr && *spare_ ? std::move(*spare_) : make()) {}
  BorrowedStep(const BorrowedStep&) = delete;
  BorrowedStep& operator=(const BorrowedStep&) = delete;
  ~BorrowedStep() {
    if (spare_ != nullptr && step_->machine.worth_keeping()) spare_->swap(step_);
    if (step_) discard();
  }

  Step& operator*() const { return *step_; }

private:
  [[TROUPE_NOINLINE]] static std::unique_ptr<Step> make() { return std::make_unique<Step>(); }
  [[TROUPE_NOINLINE]] void discard() { step_.reset(); }

  std::unique_ptr<Step>* spare_ = PerThread<std::unique_ptr<Step>>::get();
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
  counts_.apply(std::move(change));
  if (collect || counts_.backlog() >= RootCounts::backlog_limit) wanted_ = true;
}

std::vector<Token> DirectRoots::take_snapshot() {
  const std::scoped_lock lock(mutex_);
  wanted_ = false;
  ++snapshots_;
  counts_.begin_snapshot();
  return counts_.end_snapshot();
}

DirectCore::DirectCore(const Story& story, const WorldPlan& plan) : DirectCore(Setup::for_world(story, plan)) {
  refuse_what_needs_a_runtime(plan);
}

DirectCore::DirectCore(std::shared_ptr<const Setup> setup)
    : Environment(setup->plan, WorldId{}, setup->plan->seed ? *setup->plan->seed : fresh_entropy(),
                  setup->has_kinds() ? std::make_shared<DirectRoots>() : nullptr),
      setup_(std::move(setup)) {
  pipeline::start_world(*this, *setup_, shared_);
  for (std::size_t kind = 0; kind < plan->kinds.size(); ++kind)
    registries_.push_back(std::make_unique<RegistryOwner>(make_store(kind)));
}

std::shared_ptr<const vm::Version> DirectCore::last_version() const {
  return std::make_shared<vm::Version>(vm::Version::of(shared_.world, setup_->rules));
}

void DirectCore::check_idle() const {
  if (busy_)
    throw Error(ErrorCode::WouldDeadlock,
                "a binding or observer cannot change its own direct world; do that after the step returns");
}

[[TROUPE_NOINLINE]] void DirectCore::serve(Step& step) {
  if (step.registry == story::none) return pipeline::serve(step, {});
  boost::container::small_vector<RegistryOwner*, 4> owners;
  for (const std::uint32_t index : setup_->routes[step.machine.called()].registries)
    insist([&] { owners.push_back(registries_[index].get()); });
  if (owners.empty()) owners.push_back(registries_[step.registry].get());
  pipeline::serve(step, {owners.data(), owners.size()});
}

void DirectCore::play(FlowOwner& flow, const Order& order, std::optional<Pace> pace, const auto& finish) {
  change_alone([&] {
    const BorrowedStep borrowed;
    Step& step = *borrowed;
    pipeline::begin(step, *this, *setup_, flow, flow.record.request_for(*setup_, order, pace), {});
    if (probe != nullptr) step.machine.attach(*probe);
    step.machine.take_world(shared_.world, false);
    for (Step::Need need = pipeline::run(step); need != Step::Need::Nothing; need = pipeline::run(step)) {
      if (need == Step::Need::Call) serve(step);
    }
    pipeline::commit(step, shared_);
    finish(step);
  });
}

Turn DirectCore::step(FlowOwner& flow, const Order& order, std::optional<Pace> pace) {
  Turn turn;
  step(flow, order, pace, turn);
  return turn;
}

[[TROUPE_FLATTEN]] void DirectCore::step(FlowOwner& flow, const Order& order, std::optional<Pace> pace, Turn& turn) {
  play(flow, order, pace, [&](Step& step) { pipeline::finish_turn(step, turn); });
}

CallResult DirectCore::call(FlowOwner& flow, const Order& order) {
  CallResult result;
  play(flow, order, Pace::Turn, [&](Step& step) { result = pipeline::finish_call(step); });
  return result;
}

Value DirectCore::set(FlowOwner* flow, VariableEdit edit) {
  change_alone([&] {
    if (flow == nullptr) return pipeline::set_world(*this, *setup_, shared_, edit, {});
    if (pipeline::begin_set(*setup_, *flow, edit))
      pipeline::set_world_for_flow(*this, *setup_, shared_, edit, {&flow->record});
    pipeline::finish_set(*this, *setup_, *flow, edit);
  });
  return std::move(edit.result);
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
  insist([&] { flows_.emplace_hint(flows_.end(), flow.record.id, &flow); });
  if (!flow.record.key.empty()) insist([&] { keys_.insert(flow.record.key); });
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

[[TROUPE_NOINLINE]] void DirectCore::settle_registries() {
  for (const auto& registry : registries_) pipeline::settle(*this, *registry);
}

void DirectCore::collect() {
  change_alone([&] { sweep(); });
}

void DirectCore::sweep_if_wanted() {
  if (roots && static_cast<DirectRoots&>(*roots).wants_collection()) sweep();
}

[[TROUPE_NOINLINE]] void DirectCore::sweep() {
  if (!roots) return;
  const std::vector<Token> unreachable = static_cast<DirectRoots&>(*roots).take_snapshot();
  for (const auto& registry : registries_) pipeline::sweep(*this, *registry, unreachable, roots->snapshots());
}

// Saves and loads. Nothing is in flight, so neither needs a protocol.

Save DirectCore::finish_save(save::Piece piece, Recipes recipes, save::Purpose purpose) {
  save::RecipeBook book;
  if (recipes == Recipes::Include && !piece.tokens.empty()) {
    RecipeSearch search(*setup_, *orphans_, piece.tokens);
    while (const auto registry = search.next()) search.visit(*registries_[*registry]->store, context());
    book = search.finish();
  }
  return save::finish(StoryAccess::data(setup_->story).identities(), std::move(piece), book, purpose);
}

save::Piece DirectCore::write_world() const {
  const save::Stage stage = stage_of(*setup_);
  save::WorldWriter writer(stage);
  for (const auto& [id, flow] : flows_)
    writer.add(id, save::write_flow_of_world(stage, {id, flow->record.key, flow->record.state},
                                             shared_.world.last_flow_write));
  return writer.write(shared_.world.state, spawned_);
}

Save DirectCore::save_world() {
  const Busy busy(*this);
  save::Piece piece = write_world();
  save::add_cues(piece, outbox.cues());
  return finish_save(std::move(piece), Recipes::Include);
}

Save DirectCore::save_flow(const FlowRecord& flow, Recipes recipes) {
  const Busy busy(*this);
  save::Piece piece = save::write_flow(stage_of(*setup_), {flow.id, flow.key, flow.state});
  save::add_cues(piece, outbox.cues(flow.id));
  return finish_save(std::move(piece), recipes);
}

LoadResult DirectCore::load_flow(FlowOwner& flow, std::string_view text, const LoadOptions& options) {
  return alone([&] {
    return carry_out({LoadInto::Flow, setup_, options, text, {}, flow.record.id, flow.record.key}, &flow, nullptr);
  });
}

LoadResult DirectCore::load_world(std::string_view text, const LoadOptions& options, NewFlows& added) {
  return alone([&] { return carry_out({LoadInto::World, setup_, options, text}, nullptr, &added); });
}

LoadResult DirectCore::reload(const Story& story, const LoadOptions& options) {
  return alone([&] {
    auto next = std::make_shared<Setup>(story, plan);
    const Save saved = finish_save(write_world(), Recipes::Omit, save::Purpose::Reloading);
    return carry_out({LoadInto::Story, std::move(next), options, saved.json}, nullptr, nullptr);
  });
}

LoadResult DirectCore::carry_out(LoadRequest request, FlowOwner* target, NewFlows* added) {
  const std::shared_ptr<const Setup> replaced = setup_;  // Flows point into its story until they have their new state.
  LoadPlan load(*this, std::move(request), orphans_);
  while (const std::optional<LoadPlan::Phase> phase = load.next()) {
    switch (*phase) {
    case LoadPlan::Phase::DespawnOthers: despawn_others(load); break;
    case LoadPlan::Phase::Rebind: load.rebind(*registries_[load.registry()]); break;
    case LoadPlan::Phase::InstallWorld:
      setup_ = load.setup();
      orphans_ = load.orphans();
      spawned_ = static_cast<std::uint64_t>(load.last_flow());
      load.install_world(shared_);
      break;
    case LoadPlan::Phase::InstallFlows:
      target != nullptr ? install_one_flow(load, *target) : install_flows(load, added);
      break;
    case LoadPlan::Phase::Collect: sweep(); break;
    }
  }
  return load.finish();
}

void DirectCore::despawn_others(const LoadPlan& load) {
  if (load.begins_era()) era_ = eras_.begin();
  for (auto entry = flows_.begin(); entry != flows_.end();) {
    DirectFlowOwner& flow = *(entry++)->second;
    if (!load.keeps(flow.record.id, flow.record.key)) despawn(flow);
  }
}

void DirectCore::install_flows(LoadPlan& load, NewFlows* added) {
  load.restore_world_cues(era_);
  for (save::LoadedFlow& saved : load.flows()) {
    if (!flows_.contains(saved.id)) {
      if (added == nullptr) continue;  // A callback has destroyed it in the course of a reload.
      insist([&] { added->push_back(std::make_unique<DirectFlowOwner>()); });
      DirectFlowOwner& flow = *added->back();
      flow.record.id = saved.id;
      flow.record.key = std::move(saved.key);
      enrol(flow);
    }
    FlowOwner& flow = *flows_.at(saved.id);
    pipeline::install(*this, *setup_, flow, load.take_state(saved), load.begins_era() ? era_ : flow.record.era);
  }
}

void DirectCore::install_one_flow(LoadPlan& load, FlowOwner& flow) {
  load.note_target(flow.record.id, flow.record.key);
  const std::uint32_t era = eras_.begin();
  load.restore_flow_cues(flow.record, era);
  pipeline::install(*this, *setup_, flow, load.take_state(load.flows().front()), era);
}

}  // namespace troupe::detail
