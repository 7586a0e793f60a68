#include "vm/context_view.hpp"

namespace troupe::vm {

void ContextView::open(const Rules& rules, State& local) {
  scopes_ = rules.scopes.data();
  counter_scopes_ = scopes_ + rules.globals;
  all_world_ = rules.all_world.data();
  observer_ = nullptr;
  defaults_ = rules.script.defaults;
  local_ = &local;
  world_ = nullptr;
  version_ = nullptr;
  condition_reads_ = nullptr;
  local_log_.record(true);
  close();
  update_access();
}

void ContextView::take_world(WorldState& world) {
  world_ = &world;
  update_access();
}

void ContextView::begin_condition(CellSet& reads) {
  condition_reads_ = &reads;
  update_access();
}

void ContextView::end_condition() {
  condition_reads_ = nullptr;
  update_access();
}

void ContextView::update_access() {
  const bool checking = condition_reads_ != nullptr;
  writable_[static_cast<std::size_t>(Scope::Local)] = !checking;
  writable_[static_cast<std::size_t>(Scope::World)] = !checking && has_world();
  unwatched_world_ = !checking && has_world() && observer_ == nullptr ? &world_->state : nullptr;
  read_scopes_ = observer_ != nullptr ? all_world_ : scopes_;
  read_counter_scopes_ = read_scopes_ + defaults_.size();
}

const Version::Entry* ContextView::note_read(Cell cell) {
  if (condition_reads_ != nullptr) condition_reads_->insert(cell);
  if (has_world()) return nullptr;
  reads_.insert(cell);
  return version_->find(cell);
}

const Value& ContextView::watched_variable(std::uint32_t global) {
  if (observer_ == nullptr) return world_variable(global);
  return observer_->on_read(
      global, scopes_[global] == Scope::Local ? local_->variable(global, defaults_) : world_variable(global));
}

std::int32_t ContextView::watched_counter(std::uint32_t index) {
  if (observer_ == nullptr) return world_counter(index);
  const Value count =
      Value::integer(counter_scopes_[index] == Scope::Local ? local_->counter(index) : world_counter(index));
  return observer_->on_read(static_cast<Cell>(defaults_.size()) + index, count).as_int();
}

const Value& ContextView::world_variable(std::uint32_t global) {
  if (const Version::Entry* entry = note_read(global)) return entry->value;
  return has_world() ? world_->state.variable(global, defaults_) : defaults_[global];
}

std::int32_t ContextView::world_counter(std::uint32_t index) {
  if (const Version::Entry* entry = note_read(static_cast<Cell>(defaults_.size()) + index))
    return entry->value.as_int();
  return has_world() ? world_->state.counter(index) : 0;
}

std::uint64_t ContextView::sequence() const { return has_world() ? world_->sequence : version_->sequence; }

std::uint64_t ContextView::last_flow_write() const {
  return has_world() ? world_->last_flow_write : version_->last_flow_write;
}

std::uint64_t ContextView::last_flow_write(Cell cell) const {
  if (has_world()) return world_->stamp(cell);
  const Version::Entry* entry = version_->find(cell);
  return entry != nullptr ? entry->stamp : 0;
}

void ContextView::undo(Mark mark) {
  local_->undo(local_log_, mark.local);
  if (has_world()) world_->state.undo(world_log_, mark.world);
}

void ContextView::add_changes(Scope scope, std::vector<Change>& changes) {
  if (scope == Scope::World && !has_world()) return;
  State& state = scope == Scope::World ? world_->state : *local_;
  const State::UndoLog& log = scope == Scope::World ? world_log_ : local_log_;
  state.variables.for_each_touched(log.variables, [&](Cell cell, const Value& before, const Value& after) {
    if (differs(before, after)) changes.push_back({cell, before, after});
  });
  state.counters.for_each_touched(log.counters, [&](std::uint32_t index, std::int32_t before, std::int32_t after) {
    if (before != after)
      changes.push_back({static_cast<Cell>(defaults_.size()) + index, Value::integer(before), Value::integer(after)});
  });
}

}  // namespace troupe::vm
