#include "store/committer.hpp"

#include <algorithm>

#include "log.hpp"
#include "refusal.hpp"

namespace troupe::server {
namespace {

/// A part of so many flows or events takes a commit some ten milliseconds.
constexpr std::size_t full_part = 512;
constexpr std::chrono::seconds longest_healthy_commit{3};

}  // namespace

void ChangeQueue::Part::end(bool was_written) {
  written = was_written;
  ended.notify();
}

Changes& ChangeQueue::changes() {
  if (parts_.empty()) begin_part();
  offer();
  return parts_.back()->changes;
}

void ChangeQueue::begin_part() { parts_.emplace_back(std::make_shared<Part>()); }

void ChangeQueue::offer() {
  if (abandoned_ || parts_.empty() || parts_.front()->held || std::exchange(offered_, true)) return;
  committer_.offered_.push_back(shared_from_this());
  committer_.start();
}

void ChangeQueue::end_part_if_full() {
  if (parts_.empty() || parts_.back()->held) return;
  const Changes& last = parts_.back()->changes;
  if (std::max(last.flows.size(), last.history.size()) >= full_part) begin_part();
}

void ChangeQueue::hold() {
  begin_part();
  parts_.back()->held = true;
}

void ChangeQueue::release() {
  if (parts_.empty()) return;
  parts_.back()->held = false;
  offer();
}

void ChangeQueue::retain(const Token& token) {
  for (const auto& part : parts_) part->changes.released.erase(token);
}

void ChangeQueue::abandon() {
  abandoned_ = true;
  for (const auto& part : std::exchange(parts_, {})) part->end(false);
}

Task<> ChangeQueue::synced() {
  if (abandoned_) throw_failure();
  const std::shared_ptr<Part> last = parts_.empty() ? committing_ : parts_.back();
  if (!last) co_return;
  co_await last->ended.wait();
  if (!last->written) throw_failure();
}

void ChangeQueue::throw_failure() const { throw lease_ && lease_->in_doubt ? outcome_unknown() : storage_failed(); }

Task<> Committer::commit(Changes changes, LeasePtr lease) {
  if (lease && lease->ended()) throw storage_failed();
  const auto queue = std::make_shared<ChangeQueue>(*this, 0, std::move(lease));
  queue->changes() = std::move(changes);
  co_await queue->synced();
}

void Committer::start() {
  if (!std::exchange(running_, true)) loop_.spawn(run());
}

Task<> Committer::run() {
  // Whoever started it has yet to make their changes.
  co_await asio::post(loop_.executor(), use_task);
  while (!offered_.empty() || upkeep_) co_await commit_fronts();
  running_ = false;
}

Task<> Committer::commit_fronts() {
  std::vector<std::shared_ptr<ChangeQueue>> queues = std::exchange(offered_, {});
  std::erase_if(queues, [](const auto& queue) { return queue->abandoned_; });
  std::vector<const Changes*> batch;
  for (const auto& queue : queues) {
    queue->committing_ = std::move(queue->parts_.front());
    queue->parts_.pop_front();
    Changes& changes = queue->committing_->changes;
    changes.world = queue->world_;
    if (queue->lease_) {
      changes.epoch = queue->lease_->epoch;
      queue->lease_->in_doubt = true;
    }
    batch.push_back(&changes);
    queue->offered_ = false;
    queue->offer();
  }

  std::optional<Committed> committed;
  bool in_doubt = false;
  const Moment began = began_.emplace(std::chrono::steady_clock::now());
  try {
    committed = co_await store_.commit(std::move(batch));
  } catch (const std::exception& error) {
    log(Level::Error, "commit_failed", {{"message", error.what()}});
    in_doubt = dynamic_cast<const OutcomeUnknown*>(&error) != nullptr;
  }
  began_.reset();
  commits += committed && !queues.empty() ? 1 : 0;
  failed_commits += committed ? 0 : 1;
  failing_ |= !committed;
  upkeep_ = committed && committed->upkeep;
  erasing_ = committed && committed->erasing;
  if (committed) totals = committed->totals;

  for (const auto& queue : queues) {
    const std::shared_ptr<ChangeQueue::Part> part = std::move(queue->committing_);
    const bool written = committed && !committed->refused.contains(part->changes.epoch);
    if (const LeasePtr& lease = queue->lease_) {
      lease->in_doubt = in_doubt;
      if (written) lease->confirmed = std::max(lease->confirmed, lease->committed = began);
      if (!written) lease->failed = std::chrono::steady_clock::now();
      if (in_doubt || (committed && !written)) lease->end();
    }
    if (written) {
      listener_(part->changes);
    } else {
      queue->abandon();  // Its later parts build on this one.
      if (queue->on_failure) queue->on_failure();
    }
    part->end(written);
  }
  ended_.notify();
}

Task<> Committer::tend() {
  if (failing_) {
    const std::uint64_t failures = failed_commits;
    co_await store_.probe();
    failing_ = failed_commits != failures;
  }
  upkeep_ = true;
  start();
}

Task<> Committer::erased() {
  while (erasing_) co_await ended_.wait();
}

bool Committer::healthy() const {
  return !failing_ && (!began_ || std::chrono::steady_clock::now() - *began_ < longest_healthy_commit);
}

}  // namespace troupe::server
