#pragma once

#include <troupe/journal.hpp>
#include <troupe/runtime.hpp>

#include "committer.hpp"
#include "metrics.hpp"
#include "residents.hpp"

namespace troupe::server {

/// Turns what worlds and flows do into changes to the store.
class Recorder {
public:
  Recorder(Committer& committer, Metrics& metrics, const Runtime& runtime)
      : committer_(committer), metrics_(metrics), runtime_(runtime) {}

  /// `flow` is the record's flow, unless it has none or that has been deleted.
  void record(ResidentWorld& world, ResidentFlow* flow, JournalRecord record);

  /// With no save, the entry is deleted.
  void put_entry(ResidentWorld& world, const std::string& name, std::optional<Saved> saved, std::uint64_t commit);
  void put_recipes(const ResidentWorld& world, const std::vector<Recipe>& recipes);
  void put_alarm(const ResidentFlow& flow, std::optional<WallTime> time, std::vector<std::string> entries = {});
  void delete_flow(ResidentFlow& flow);

private:
  void put_flow(ResidentFlow& flow, const Turn& turn, Save save);
  void put_wait(const ResidentFlow& flow, std::optional<Awaited> awaited, std::uint64_t seen);
  /// One owner's stored tokens become `now`.
  void replace_tokens(const ResidentWorld& world, std::vector<Token>& held, const std::vector<Token>& now);

  Committer& committer_;
  Metrics& metrics_;
  const Runtime& runtime_;
};

}  // namespace troupe::server
