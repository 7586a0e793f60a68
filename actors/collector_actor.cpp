#include "actors/collector_actor.hpp"

#include "actors/registry_actor.hpp"

namespace troupe::actors {

class CollectorActor::Sink final : public detail::RootSink {
public:
  Sink(std::shared_ptr<CollectorActor> collector, std::shared_ptr<RuntimeCore> runtime)
      : runtime_(std::move(runtime)), collector_(std::move(collector)) {}

  void report(detail::RootChange change, bool collect) override {
    if (!change.gained.empty()) note_root();

    send(*collector_, Report{std::move(change), collect});
  }
  [[nodiscard]] std::uint64_t snapshots() const override { return collector_->snapshots_; }

private:
  std::shared_ptr<RuntimeCore> runtime_;  // A send may touch its run queue.
  std::shared_ptr<CollectorActor> collector_;
};

std::shared_ptr<detail::RootSink> CollectorActor::sink(std::shared_ptr<CollectorActor> collector,
                                                       std::shared_ptr<RuntimeCore> runtime) {
  return std::make_shared<Sink>(std::move(collector), std::move(runtime));
}

void CollectorActor::receive(Report& report) {
  ledger_.apply(report.change);
  wanted_ |= report.collect;
  begin_if_due();
}

void CollectorActor::receive(Collect& collect) {
  if (collect.only_if_wanted && !is_wanted()) return collect.done();
  after_next_.push_back(std::move(collect.done));
  begin_if_due();
}

void CollectorActor::begin_if_due() {
  if (collecting_ || (after_next_.empty() && (!is_wanted() || core_->lockstep))) return;
  collecting_ = true;
  wanted_ = false;
  after_this_.swap(after_next_);
  ++snapshots_;
  const bool has_candidates = ledger_.backlog() > 0;
  ledger_.begin_snapshot();
  if (has_candidates) return core_->gate.cut();
  Quiet nothing_to_wait_for;
  receive(nothing_to_wait_for);
}

void CollectorActor::receive(Quiet& /*quiet*/) {
  std::vector<detail::Token> unreachable = ledger_.end_snapshot();
  if (unreachable.empty()) {
    for (detail::RetentionCounters& counters : core_->retention) counters.last_sweep_drops = 0;
    return end();
  }
  const RegistryActor::Sweep sweep{std::make_shared<std::vector<detail::Token>>(std::move(unreachable)), snapshots_};
  sweeping_ = core_->plan->kinds.size();
  for (std::size_t index = 0; index < sweeping_; ++index) send(*core_->registries[index], sweep);
}

void CollectorActor::receive(Swept& /*swept*/) {
  if (--sweeping_ == 0) end();
}

void CollectorActor::end() {
  collecting_ = false;
  for (const auto& done : std::exchange(after_this_, {})) done();
  begin_if_due();
}

void CollectorActor::receive(Quit& /*last*/) {
  after_this_.clear();
  after_next_.clear();
  ledger_ = {};
  core_ = nullptr;
  quit();
}

}  // namespace troupe::actors
