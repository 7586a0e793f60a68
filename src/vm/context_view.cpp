#include "vm/context_view.hpp"

#include "vm/operators.hpp"

namespace troupe::vm {

void ContextView::open(const Rules& rules, State& local) {
  scopes_ = rules.scopes.data();
  counter_scopes_ = scopes_ + rules.globals;
  all_world_ = rules.all_world.data();
  observer_ = nullptr;
  buffering_ = false;
  was_allowed_ = {};
  defaults_ = rules.script.defaults;
  local_ = &local;
  world_ = nullptr;
  version_ = nullptr;
  condition_reads_ = nullptr;
  local_log_.record(true);
  if (!closed_) close();
  closed_ = false;
  update_access();
}

void ContextView::take_world(WorldState& world) {
  world_ = &world;
  if (!buffer_.empty()) {
    world.state.undo(world_log_, {});  // An earlier try may have run out of memory half way.
    apply_buffer();
  }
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
  writable_[static_cast<std::size_t>(Scope::World)] = !checking && (has_world() || (buffering_ && buffer_.has_room()));
  unwatched_world_ = !checking && has_world() && observer_ == nullptr ? &world_->state : nullptr;
  read_scopes_ = observer_ != nullptr ? all_world_ : scopes_;
  read_counter_scopes_ = read_scopes_ + defaults_.size();
}

/// Gives the cell's value, if the step shares the world and that is not the default.
const Value* ContextView::note_read(Cell cell) {
  if (condition_reads_ != nullptr) condition_reads_->insert(cell);
  if (has_world()) return nullptr;
  const WriteBuffer::Write* own = buffer_.find(cell);
  if (own == nullptr || own->relative) reads_.insert(cell);
  if (own != nullptr) return &own->value;
  const Version::Entry* entry = version_->find(cell);
  return entry != nullptr ? &entry->value : nullptr;
}

const Value& ContextView::watched_variable(std::uint32_t global) {
  if (observer_ == nullptr) return world_variable(global);
  const Value& value = scopes_[global] == Scope::Local ? local_->variable(global, defaults_) : world_variable(global);
  const Value* instead = observer_->on_read(global, value);
  return instead != nullptr ? *instead : value;
}

std::int32_t ContextView::watched_counter(std::uint32_t index) {
  if (observer_ == nullptr) return world_counter(index);
  const Value count =
      Value::integer(counter_scopes_[index] == Scope::Local ? local_->counter(index) : world_counter(index));
  const Value* instead = observer_->on_read(static_cast<Cell>(defaults_.size()) + index, count);
  return (instead != nullptr ? *instead : count).as_int();
}

const Value& ContextView::world_variable(std::uint32_t global) {
  if (const Value* value = note_read(global)) return *value;
  return has_world() ? world_->state.variable(global, defaults_) : defaults_[global];
}

std::int32_t ContextView::world_counter(std::uint32_t index) {
  if (const Value* count = note_read(static_cast<Cell>(defaults_.size()) + index)) return count->as_int();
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

// Buffered writes.

Value ContextView::in_version(Cell cell) const {
  if (const Version::Entry* entry = version_->find(cell)) return entry->value;
  return cell < defaults_.size() ? defaults_[cell] : Value::integer(0);
}

WriteBuffer::Write& ContextView::buffer(Cell cell) {
  WriteBuffer::Write& write = buffer_.edit(cell, [&] { return WriteBuffer::Write{cell, true, 0, in_version(cell)}; });
  if (!buffer_.has_room()) update_access();
  return write;
}

Value& ContextView::buffer_variable(std::uint32_t global, const Value& new_value) {
  if (new_value.is_list()) note_read(global);  // An empty list keeps the origin of the one that it replaces.
  WriteBuffer::Write& write = buffer(global);
  write.relative = false;
  return write.value;
}

void ContextView::buffer_counter(std::uint32_t index, std::int32_t number, bool relative) {
  WriteBuffer::Write& write = buffer(static_cast<Cell>(defaults_.size()) + index);
  write.value = Value::integer(relative ? added_to_count(index, write.value.as_int(), number) : number);
  write.amount += relative ? number : 0;
  write.relative &= relative;
}

bool ContextView::buffer_addition(std::uint32_t global, std::int32_t amount) {
  const WriteBuffer::Write* own = buffer_.find(global);
  if (observer_ != nullptr || !(own != nullptr ? own->value : in_version(global)).is(Type::Int)) return false;
  WriteBuffer::Write& write = buffer(global);
  write.value = apply_to_numbers(Operator::Add, write.value.as_int(), amount);
  write.amount = apply_to_numbers(Operator::Add, write.amount, amount).as_int();
  return true;
}

bool ContextView::buffer_changes_version() const {
  return std::ranges::any_of(
      buffer_.all(), [&](const WriteBuffer::Write& write) { return differs(write.value, in_version(write.cell)); });
}

bool ContextView::buffer_fits(const WorldState& world) const {
  return std::ranges::all_of(buffer_.all(), [&](const WriteBuffer::Write& write) {
    return !write.relative || write.cell >= defaults_.size() ||
           world.state.variable(write.cell, defaults_).is(Type::Int);
  });
}

[[TROUPE_NOINLINE]] void ContextView::apply_buffer() {
  for (const WriteBuffer::Write& write : buffer_.all()) {
    if (&write != buffer_.find(write.cell)) continue;
    if (write.cell < defaults_.size()) {
      Value& variable = edit_variable(write.cell, write.value);
      variable = write.relative ? apply_to_numbers(Operator::Add, variable.as_int(), write.amount) : write.value;
    } else {
      const auto index = static_cast<std::uint32_t>(write.cell - defaults_.size());
      std::int32_t& count = edit_counter(index, false);
      count = write.relative ? added_to_count(index, count, write.amount) : write.value.as_int();
    }
  }
}

void ContextView::undo(Mark mark) {
  local_->undo(local_log_, mark.local);
  if (has_world()) world_->state.undo(world_log_, mark.world);
  if (mark.had_world) return;
  buffer_.truncate(mark.buffered);
  if (has_world()) apply_buffer();
  update_access();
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
