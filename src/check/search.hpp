#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "check/corpus.hpp"

namespace troupe::checker {

/// A fault, and the shortest play so far that shows it.
struct Candidate {
  Fault fault;
  Play play;
  bool swept = false;  ///< A sweep of whole states from the start found it, so no play with its seed is shorter.
};

/// What the threads of one check share.
struct Search {
  explicit Search(const Model& model);

  /// Keeps it, if no other of its cause is shorter.
  void offer(Candidate candidate);
  /// Whether a flow, or one that starts as it does, has been seen to end.
  [[nodiscard]] bool can_end(std::uint32_t flow) const { return (ending_starts >> model.first_alike[flow] & 1) != 0; }
  /// A story that has no ending is no trap.
  [[nodiscard]] bool is_fault(const Fault& fault) const {
    return fault.cause.kind != Cause::Kind::Trap || can_end(fault.flow);
  }
  [[nodiscard]] double seconds() const { return std::chrono::duration<double>(Clock::now() - started).count(); }
  /// So much of the check's time from now.
  [[nodiscard]] Clock::time_point after(double share) const;
  /// By passage.
  [[nodiscard]] std::vector<bool> reached() const;

  const Model& model;
  const Clock::time_point started = Clock::now();
  Coverage coverage;
  Corpus corpus;
  std::atomic<std::uint64_t> steps{0};
  std::atomic<bool> stopped{false};
  std::atomic<bool> interrupted{false};  ///< By the host.
  std::atomic<unsigned> doubts{0};
  std::atomic<FlowSet> ending_starts{0};

  std::mutex mutex;  ///< For the rest.
  std::map<Cause, Candidate> candidates;
  std::map<Address, Ending> endings;
  std::set<std::string> unanswered;
  std::vector<std::uint64_t> passage_plays;
  CheckReport::Plays plays;
};

}  // namespace troupe::checker
