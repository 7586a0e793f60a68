#include "actors/collector_actor.hpp"

#include <algorithm>
#include <utility>

#include "actors/registry_actor.hpp"
#include "core/insist.hpp"

namespace troupe::actors {

void Revivals::open() {
  const std::scoped_lock lock(mutex_);
  open_ = true;
  swept_ = nullptr;
}

SweepList Revivals::close(detail::RootCounts& counts, std::uint64_t snapshot) {
  const std::scoped_lock lock(mutex_);
  open_ = false;
  snapshot_ = snapshot;
  for (const detail::Token& token : std::exchange(revived_, {})) counts.spare(token);
  std::vector<detail::Token> unreachable = counts.end_snapshot();
  if (!unreachable.empty())
    detail::insist([&] { swept_ = std::make_shared<std::vector<detail::Token>>(std::move(unreachable)); });
  return swept_;
}

bool Revivals::revive(detail::Token token, std::uint64_t handed_out_at) {
  const std::scoped_lock lock(mutex_);
  if (open_) revived_.push_back(token);
  return !swept_ || handed_out_at >= snapshot_ || !std::ranges::binary_search(*swept_, token);
}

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
  counts_.apply(std::move(report.change));
  wanted_ |= report.collect;
  begin_if_due();
}

void CollectorActor::receive(Collect& collect) {
  if (collect.only_if_wanted && !is_wanted()) return collect.done();
  detail::insist([&] { after_next_.push_back(std::move(collect.done)); });
  begin_if_due();
}

void CollectorActor::begin_if_due() {
  if (collecting_ || (after_next_.empty() && (!is_wanted() || core_->lockstep))) return;
  collecting_ = true;
  wanted_ = false;
  after_this_.swap(after_next_);
  ++snapshots_;
  revivals_.open();
  if (counts_.begin_snapshot()) return core_->admission.gate.cut();
  Quiet nothing_to_wait_for;
  receive(nothing_to_wait_for);
}

void CollectorActor::receive(Quiet& /*quiet*/) {
  const RegistryActor::Sweep sweep{revivals_.close(counts_, snapshots_), snapshots_};
  if (!sweep.unreachable) {
    for (detail::RetentionCounters& counters : core_->retention) counters.last_sweep_drops = 0;
    return end();
  }
  sweeping_ = core_->plan->kinds.size();
  for (std::size_t index = 0; index < sweeping_; ++index) send(*core_->addresses.registry(index), sweep);
}

void CollectorActor::receive(Swept& /*swept*/) {
  if (--sweeping_ == 0) end();
}

void CollectorActor::end() {
  collecting_ = false;
  for (const auto& done : std::exchange(after_this_, {})) detail::contain_errors(done);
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
