#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <list>
#include <mutex>
#include <span>
#include <utility>

#include <troupe/journal.hpp>

#include "vm/state.hpp"

namespace troupe::detail {

class Environment;
class ResourceStore;
class Setup;
struct FlowRecord;
struct Step;

/// Makes a world's records, and gives them to the host's journal in order. Without a journal it does nothing.
/// Any thread may use it.
///
/// A step's record is whole only when the step is back with its flow, and by then other steps may have seen its
/// commit. So the commit reserves the record's place before it is published, and later records wait behind that.
class JournalWriter {
public:
  struct Place {
    JournalRecord record;
    bool filled = false;
    std::function<void()> barrier = {};  ///< If set, the place has no record.
  };

  explicit JournalWriter(const Journal& journal) : journal_(journal), wanted_(journal != nullptr) {}

  /// Reserves a commit's record, for `write_step` or `release`. Null without a journal.
  Place* reserve_commit(const Setup& setup, std::uint64_t commit, std::span<const vm::Change> changes) {
    return wanted_ ? &place_commit(setup, commit, changes) : nullptr;
  }
  /// The reserved record, if there is one, is whole.
  void release(Place* place);

  /// A flow, as its step has just left it.
  void write_step(const Step& step) {
    if (wanted_) write(step);
  }
  /// A flow, between its steps. It joins the record of a commit, if it has `reserved` one.
  void write_flow(const Environment& world, const Setup& setup, const FlowRecord& flow, Place* reserved = nullptr);
  /// What a store's activity minted, changed and dropped.
  void write_activity(const Environment& world, ResourceStore& store) { write_activity(world, std::array{&store}); }
  /// The same for the stores of one call, in one record.
  void write_activity(const Environment& world, std::span<ResourceStore* const> stores) {
    if (wanted_) write(world, stores);
  }

  /// Calls `done` once the journal has had every record that is reserved or written by now.
  void when_written(std::function<void()> done);

private:
  Place& reserve(JournalRecord record);
  Place& place_commit(const Setup& setup, std::uint64_t commit, std::span<const vm::Change> changes);
  void write(JournalRecord record) { release(&reserve(std::move(record))); }
  void write(const Step& step);
  void write(const Environment& world, std::span<ResourceStore* const> stores);

  const Journal& journal_;
  const bool wanted_;
  std::mutex mutex_;
  std::list<Place> places_;
};

}  // namespace troupe::detail
