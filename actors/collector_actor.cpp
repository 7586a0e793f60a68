#include "actors/collector_actor.hpp"

#include "actors/registry_actor.hpp"

namespace troupe::actors {

void CollectorSink::report(detail::RootChange&& change, bool collect) {
  if (!change.gained.empty()) note_root();
  send(*collector_, CollectorActor::Report{std::move(change), collect});
}

void CollectorActor::collect(const WorldCore& core, std::function<void()> done, bool only_if_wanted) {
  CollectorActor* collector = core.addresses.collector();
  if (collector == nullptr) return done();
  send(*collector, Collect{std::move(done), only_if_wanted});
}

void CollectorActor::receive(Report& report) {
  counts_.apply(report.change);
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
  const bool has_candidates = counts_.backlog() > 0;
  counts_.begin_snapshot();
  if (has_candidates) return core_->admission.gate.cut();
  Quiet nothing_to_wait_for;
  receive(nothing_to_wait_for);
}

void CollectorActor::receive(Quiet& /*quiet*/) {
  std::vector<detail::Token> unreachable = counts_.end_snapshot();
  if (unreachable.empty()) {
    for (detail::RetentionCounters& counters : core_->retention) counters.last_sweep_drops = 0;
    return end();
  }
  const RegistryActor::Sweep sweep{std::make_shared<std::vector<detail::Token>>(std::move(unreachable)), snapshots_};
  sweeping_ = core_->plan->kinds.size();
  for (std::size_t index = 0; index < sweeping_; ++index) send(*core_->addresses.registry(index), sweep);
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
  counts_ = {};
  core_ = nullptr;
  quit();
}

}  // namespace troupe::actors
