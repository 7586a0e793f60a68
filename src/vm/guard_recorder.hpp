#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <span>

#include <boost/unordered/unordered_flat_map.hpp>
#include <boost/unordered/unordered_flat_set.hpp>

#include "vm/context_view.hpp"
#include "vm/guard_log.hpp"

namespace troupe::vm {

/// Keeps the guard log of the step that is running.
class GuardRecorder final : public ReadObserver {
public:
  /// What a step can go back to.
  struct Progress {
    GuardLog log;
    std::uint32_t first_open = 0;  ///< The log's `decided` when the step began,
    std::uint32_t first_new = 0;   ///< and how many inputs it had.
    bool resumed = false;          ///< An earlier step began the log.
  };

  /// For a new offer.
  void clear() {
    progress_.log.clear();
    progress_.first_open = progress_.first_new = 0;
    progress_.resumed = false;
    open_ = false;
    if (!dropped_sites_.empty()) dropped_sites_.clear();
  }
  /// For one that earlier steps began.
  void resume(const GuardLog* log);
  /// Goes on from the end of one of the log's guards, whose inputs count as read in this step.
  void resume_after(std::size_t guard);
  void restore(const Progress& progress);
  /// It leaves out a guard that is open.
  [[nodiscard]] Progress checkpoint() const;
  [[nodiscard]] bool is_resumed() const { return progress_.resumed; }
  [[nodiscard]] GuardLog& log() { return progress_.log; }
  [[nodiscard]] bool is_open() const { return open_; }

  /// From here to `close`, it is to hear all that a guard reads.
  void open(const Rules& rules);
  const Value* on_read(Cell cell, const Value& value) override;
  /// A query's answer, or else a random number.
  void on_answer(const Value& answer, bool of_query, std::span<const Value> arguments = {});
  /// The guard that is open, if one is, does something that cannot be done again.
  void settle() { settled_ = true; }
  /// Ends the guard that is open, or makes one with no inputs. Gives it, to be filled in, unless it is of no interest.
  Guard* close(std::span<const Value> results, std::size_t choices_before);
  /// Forgets the guard that is open.
  void discard();

  void fall_to(const story::Program& program, const PendingChoice& fallback) {
    progress_.log.fall_to(program, fallback);
    progress_.first_open = 0;
  }
  /// A choice point has been passed.
  void decide(ContextView& view, std::size_t choices);
  void note_depth(std::size_t depth) {
    progress_.log.least_depth =
        std::min(progress_.log.least_depth, progress_.log.base_depth + static_cast<std::uint32_t>(depth));
  }
  void note_own_changes(std::span<const Change> changes) {
    progress_.log.note_own_changes(changes, progress_.first_open, progress_.first_new);
  }
  /// Keeps a flow that loops from logging without end.
  void bound(std::size_t choices);
  /// Whether `bound` has dropped guards of this site, from this offer. It would only drop more, so they are not logged.
  [[nodiscard]] bool has_dropped(std::uint32_t site) const {
    return !dropped_sites_.empty() && dropped_sites_.contains(site);
  }

  // A flow has a log for some offers and not for others, so one that it is done with serves the next that needs one.
  void copy_log_to(std::unique_ptr<GuardLog>& kept);
  void take_back(std::unique_ptr<GuardLog> log);

  SharedStack stack_before;  ///< For an open guard that sets temporaries.

private:
  void drop_idle_guards();

  Progress progress_;
  std::unique_ptr<GuardLog> spare_;
  boost::unordered_flat_set<std::uint32_t> dropped_sites_;

  // The guard that is open.
  bool open_ = false;
  bool live_ = false;
  bool settled_ = false;
  const Scope* scopes_ = nullptr;
  std::uint32_t first_input_ = 0;
  boost::unordered_flat_map<Cell, std::uint32_t> many_cells_;  // Where each is, once there are too many to search.
};

}  // namespace troupe::vm
