#pragma once

#include <troupe/journal.hpp>
#include <troupe/runtime.hpp>

#include "house/residents.hpp"
#include "metrics.hpp"
#include "store/committer.hpp"

namespace troupe::server {

/// A journal record whose turn has been written out. A worker makes it, to spare the server's one thread.
struct Record : JournalRecord {
  explicit Record(JournalRecord record);

  std::string events;  ///< As JSON. They replace the turn's lines and choices.
  std::size_t choices = 0;
};

/// Turns what worlds and flows do into changes to the store.
class Recorder {
public:
  Recorder(Committer& committer, Metrics& metrics, const Runtime& runtime)
      : committer_(committer), metrics_(metrics), runtime_(runtime) {}

  /// `flow` is the record's flow, unless it has none or that has been deleted.
  void record(ResidentWorld& world, ResidentFlow* flow, Record record);

  /// With no save, the entry is deleted.
  void put_entry(ResidentWorld& world, const std::string& name, std::optional<Saved> saved, std::uint64_t commit);
  void put_recipes(const ResidentWorld& world, const std::vector<Recipe>& recipes);
  /// A flow that is not sleeping has its alarm cleared instead.
  void put_alarm(const ResidentFlow& flow, WallTime time, std::vector<std::string> entries = {});
  void delete_flow(ResidentFlow& flow);

private:
  void put_flow(ResidentFlow& flow, Record& record);
  void begin_turn(ResidentFlow& flow, const Record& record);
  void put_wait(const ResidentFlow& flow, std::optional<Awaited> awaited, std::uint64_t seen);
  /// One owner's stored tokens become `now`.
  void replace_tokens(const ResidentWorld& world, std::vector<Token>& held, const std::vector<Token>& now);

  Committer& committer_;
  Metrics& metrics_;
  const Runtime& runtime_;
};

}  // namespace troupe::server
