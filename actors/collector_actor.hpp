#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "actors/world_core.hpp"
#include "core/root_counts.hpp"

namespace troupe::actors {

using SweepList = std::shared_ptr<const std::vector<detail::Token>>;

/// A search can hand out a candidate at any time, and the report of that may come too late to spare what the candidate
/// holds in other registries. So the registry and the collector settle here which of them was first.
class Revivals {
public:
  /// A snapshot begins.
  void open();
  /// Spares those that were revived, and ends the snapshot. Gives null if there is nothing to sweep.
  SweepList close(detail::RootCounts& counts, std::uint64_t snapshot);
  /// As `RootSink::revive`, from any thread.
  bool revive(detail::Token token, std::uint64_t handed_out_at);

private:
  std::mutex mutex_;
  bool open_ = false;
  std::vector<detail::Token> revived_;
  SweepList swept_;  // By the last snapshot, whose number follows.
  std::uint64_t snapshot_ = 0;
};

/// Knows which tokens are reachable, from what their holders report, and has the registries sweep the rest.
///
/// A snapshot fixes its candidates, cuts the gate, and waits until the requests then in flight have
/// reported, since one of them may have read a candidate from an older version of the world. Requests
/// for a collection that arrive meanwhile share the next snapshot.
class CollectorActor final : public Actor {
public:
  struct Report {
    detail::RootChange change;
    bool collect;
  };
  struct Collect {
    std::function<void()> done;
    bool only_if_wanted = false;  ///< As at the end of a tick.
  };
  /// The requests that were in flight when the snapshot began have all finished.
  struct Quiet {};
  struct Swept {};

  explicit CollectorActor(std::shared_ptr<WorldCore> core) : Actor(256), core_(std::move(core)) {}

  /// Calls `done` when what is unreachable now has been swept; at once, in a world without kinds.
  static void collect(const WorldCore& core, std::function<void()> done, bool only_if_wanted = false);

  [[nodiscard]] std::string name() const override { return "collector"; }
  [[nodiscard]] Affinity* affinity() const override { return core_->affinity.if_contended(); }
  /// How many have begun. Any thread may call it.
  [[nodiscard]] std::uint64_t snapshots() const { return snapshots_; }
  [[nodiscard]] Revivals& revivals() { return revivals_; }

  void receive(Report& report);
  void receive(Collect& collect);
  void receive(Quiet& quiet);
  void receive(Swept& swept);
  void receive(Quit& last);

private:
  /// Only the backlog as it is now counts: how high it rose in the course of a tick depends on timing.
  [[nodiscard]] bool is_wanted() const { return wanted_ || counts_.backlog() >= detail::RootCounts::backlog_limit; }
  void begin_if_due();
  void end();

  std::shared_ptr<WorldCore> core_;
  detail::RootCounts counts_;
  Revivals revivals_;
  std::atomic<std::uint64_t> snapshots_{0};
  bool collecting_ = false;
  bool wanted_ = false;
  std::size_t sweeping_ = 0;                       // Registries that have yet to answer.
  std::vector<std::function<void()>> after_this_;  // Who waits for this snapshot, and for the next.
  std::vector<std::function<void()>> after_next_;
};

/// The way to a world's collector for root changes. It is safe to use after the runtime has gone.
class CollectorSink final : public detail::RootSink {
public:
  explicit CollectorSink(std::shared_ptr<RuntimeCore> runtime) : runtime_(std::move(runtime)) {}

  /// When the world is launched, and before any report.
  void connect(std::shared_ptr<CollectorActor> collector) { collector_ = std::move(collector); }

  void report(detail::RootChange&& change, bool collect) override;
  [[nodiscard]] std::uint64_t snapshots() const override { return collector_->snapshots(); }
  bool revive(detail::Token token, std::uint64_t handed_out_at) override {
    return collector_->revivals().revive(token, handed_out_at);
  }

private:
  std::shared_ptr<RuntimeCore> runtime_;  // A send may touch its run queue.
  std::shared_ptr<CollectorActor> collector_;
};

}  // namespace troupe::actors
