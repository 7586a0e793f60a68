#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <utility>
#include <vector>

#include <boost/unordered/unordered_flat_set.hpp>

#include "story/builtins.hpp"
#include "vm/rules.hpp"
#include "vm/state.hpp"
#include "vm/version.hpp"
#include "vm/write_buffer.hpp"

namespace troupe::vm {

using CellSet = boost::unordered_flat_set<Cell>;

/// Hears of each read, and gives what the story is to read instead, if anything. A counter's value is an int.
class ReadObserver {
public:
  virtual const Value* on_read(Cell cell, const Value& value) = 0;

protected:
  ~ReadObserver() = default;
};

/// One step's view of story state, which routes each cell to the flow's Local state or to the world.
///
/// A step starts out sharing the world: it reads one version, notes what it read, and may write only to a buffer.
/// Once it has taken the world it reads and writes the world's own state. All writes can be undone.
class ContextView {
public:
  struct Mark {
    State::Mark local;
    State::Mark world;
    std::size_t buffered = 0;
    bool had_world = false;
  };

  void open(const Rules& rules, State& local);
  /// The version must outlive its use here.
  void share_world(const Version& version) { version_ = &version; }
  /// Until the step takes the world, its World writes go to a buffer, for as long as that has room.
  void buffer_writes() {
    buffering_ = true;
    update_access();
  }
  /// It makes the buffered writes there.
  void take_world(WorldState& world);

  [[nodiscard]] bool has_buffered_writes() const { return !has_world() && !buffer_.empty(); }
  /// Whether it has come to a place where, with no buffer, it would have stopped for the world.
  [[nodiscard]] bool has_tried_writing() const { return was_allowed_[static_cast<std::size_t>(Scope::World)]; }
  /// False if the buffer would leave the version that the step shares as it is.
  [[nodiscard]] bool buffer_changes_version() const;
  /// False if the step has added to a variable that holds something other than an int by now.
  [[nodiscard]] bool buffer_fits(const WorldState& world) const;

  [[nodiscard]] bool has_world() const { return world_ != nullptr; }
  /// The World cells read while sharing.
  [[nodiscard]] const CellSet& reads() const { return reads_; }
  void forget_reads() {
    if (!reads_.empty()) reads_.clear();
  }

  /// While a condition is being checked nothing is writable, and the World cells it reads go to `reads`.
  void begin_condition(CellSet& reads);
  void end_condition();
  /// Null for none. Returns the one before.
  ReadObserver* observe_reads(ReadObserver* observer) {
    if (observer == observer_) return observer;
    std::swap(observer, observer_);
    update_access();
    return observer;
  }

  /// A step that is allowed to counts as a writer, even if it then writes nothing.
  [[nodiscard]] bool ask_to_write(Scope scope) {
    const auto index = static_cast<std::size_t>(scope);
    if (!writable_[index]) return false;
    was_allowed_[index] = true;
    return true;
  }
  [[nodiscard]] bool ask_to_write_variable(std::uint32_t global) { return ask_to_write(scopes_[global]); }
  [[nodiscard]] bool ask_to_write_counter(std::uint32_t counter) {
    return counter == none || ask_to_write(counter_scopes_[counter]);
  }

  [[TROUPE_ALWAYS_INLINE]] const Value& variable(std::uint32_t global) {
    if (read_scopes_[global] == Scope::Local) return local_->variable(global, defaults_);
    return unwatched_world_ != nullptr ? unwatched_world_->variable(global, defaults_) : watched_variable(global);
  }

  [[TROUPE_ALWAYS_INLINE]] std::int32_t counter(std::uint32_t index) {
    return read_counter_scopes_[index] == Scope::Local ? local_->counter(index) : watched_counter(index);
  }

  Value cell(Cell cell) {
    const auto globals = static_cast<Cell>(defaults_.size());
    return cell < globals ? variable(cell) : Value::integer(counter(cell - globals));
  }

  // The cell must be writable.
  [[TROUPE_ALWAYS_INLINE]] Value& edit_variable(std::uint32_t global, const Value& new_value) {
    const bool local = scopes_[global] == Scope::Local;
    if (!local && !has_world()) return buffer_variable(global, new_value);
    State::Variables& variables = (local ? *local_ : world_->state).variables;
    if (new_value.may_hold_tokens()) variables.vetted = false;
    return variables.edit(global, defaults_, &(local ? local_log_ : world_log_).variables);
  }

  [[TROUPE_ALWAYS_INLINE]] void set_counter(std::uint32_t index, std::int32_t count) {
    const bool local = counter_scopes_[index] == Scope::Local;
    if (!local && !has_world()) return buffer_counter(index, count, false);
    edit_counter(index, local) = count;
  }

  // These do not read the cell, so steps that only add to it do not conflict.

  [[TROUPE_ALWAYS_INLINE]] void count_one_more(std::uint32_t index) {
    const bool local = counter_scopes_[index] == Scope::Local;
    if (!local && !has_world()) return buffer_counter(index, 1, true);
    std::int32_t& count = edit_counter(index, local);
    count = added_to_count(index, count, 1);
  }

  /// Returns false, having done nothing, unless it is an int in the buffer that it adds to.
  [[TROUPE_ALWAYS_INLINE]] bool add_in_buffer(std::uint32_t global, std::int32_t amount) {
    return buffering_ && !has_world() && scopes_[global] == Scope::World && buffer_addition(global, amount);
  }

  /// The commit that the step sees, and the last one in which a flow changed any cell, or this cell.
  [[nodiscard]] std::uint64_t sequence() const;
  [[nodiscard]] std::uint64_t last_flow_write() const;
  [[nodiscard]] std::uint64_t last_flow_write(Cell cell) const;

  Mark mark() { return {local_log_.mark(), world_log_.mark(), buffer_.mark(), has_world()}; }
  void undo(Mark mark);
  [[nodiscard]] std::size_t undo_bytes() const { return local_log_.bytes() + world_log_.bytes(); }
  /// For a step that will not go back, and whose Local changes nobody will ask for.
  void forgo_local_undo() { local_log_.record(false); }

  [[nodiscard]] bool wrote_to_world() const { return !world_log_.variables.empty() || !world_log_.counters.empty(); }
  /// Appends what the step changed in one scope. It can no longer be undone.
  void add_changes(Scope scope, std::vector<Change>& changes);
  /// Lets go of the values that the logs hold.
  void close() {
    local_log_.clear();
    world_log_.clear();
    buffer_.truncate(0);
    forget_reads();
    closed_ = true;
  }

private:
  /// Counts stop short of wrapping round. A turn's stamp is one more than the turn.
  static std::int32_t added_to_count(std::uint32_t index, std::int32_t count, std::int32_t amount) {
    if (amount == 1 && count < INT32_MAX - 1) [[likely]]
      return count + 1;
    const std::int64_t most = index == story::TurnCounter ? INT32_MAX - 1 : INT32_MAX;
    return count >= most ? count : static_cast<std::int32_t>(std::min(std::int64_t{count} + amount, most));
  }

  [[TROUPE_ALWAYS_INLINE]] std::int32_t& edit_counter(std::uint32_t index, bool local) {
    if (local) return local_->counters.edit(index, {}, &local_log_.counters);
    return world_->state.counters.edit(index, {}, &world_log_.counters);
  }

  [[nodiscard]] Value in_version(Cell cell) const;
  WriteBuffer::Write& buffer(Cell cell);
  Value& buffer_variable(std::uint32_t global, const Value& new_value);
  void buffer_counter(std::uint32_t index, std::int32_t number, bool relative);
  bool buffer_addition(std::uint32_t global, std::int32_t amount);
  void apply_buffer();

  const Value& watched_variable(std::uint32_t global);
  const Value& world_variable(std::uint32_t global);
  std::int32_t watched_counter(std::uint32_t index);
  std::int32_t world_counter(std::uint32_t index);
  const Value* note_read(Cell cell);
  void update_access();

  const Scope* scopes_ = nullptr;
  const Scope* counter_scopes_ = nullptr;
  const Scope* read_scopes_ = nullptr;  // The same two, unless there is an observer.
  const Scope* read_counter_scopes_ = nullptr;
  const Scope* all_world_ = nullptr;
  std::span<const Value> defaults_;
  State* local_ = nullptr;
  const State* unwatched_world_ = nullptr;  // The world's state, when reading it need not be noted.
  WorldState* world_ = nullptr;
  const Version* version_ = nullptr;
  std::array<bool, 2> writable_{};
  std::array<bool, 2> was_allowed_{};
  State::UndoLog local_log_;
  State::UndoLog world_log_;
  bool closed_ = true;
  bool buffering_ = false;
  WriteBuffer buffer_;
  CellSet reads_;
  CellSet* condition_reads_ = nullptr;
  ReadObserver* observer_ = nullptr;
};

}  // namespace troupe::vm
