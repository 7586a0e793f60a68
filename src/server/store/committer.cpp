#include "store/committer.hpp"

#include "log.hpp"
#include "refusal.hpp"

namespace troupe::server {

Committer::Committer(Loop& loop, Store& store, WallTime history_length, Listener listener)
    : loop_(loop),
      store_(store),
      history_length_(history_length),
      listener_(std::move(listener)),
      thread_([this](const std::stop_token& stop) { write(stop); }) {}

Batch& Committer::batch() {
  if (!gathering_) {
    gathering_ = std::make_shared<Group>();
    if (!writing_) loop_.post([this] { hand_over(); });
  }
  return gathering_->batch;
}

void Committer::retain(const InWorld<Token>& token) {
  if (gathering_) gathering_->batch.released.erase(token);
}

void Committer::set_edition(std::string digest) {
  edition_ = std::move(digest);
  batch();
}

Task<> Committer::synced() {
  const std::shared_ptr<Group> group = gathering_ ? gathering_ : writing_;
  if (!group) co_return;
  co_await group->done.wait();
  if (group->failed) throw storage_failed();
}

void Committer::hand_over() {
  if (writing_ || !gathering_) return;
  writing_ = std::move(gathering_);
  writing_->batch.edition = edition_;
  writing_->batch.forget_before = wall_now() - history_length_;
  {
    const std::scoped_lock lock(mutex_);
    to_write_ = &writing_->batch;
  }
  wanted_.notify_one();
}

void Committer::write(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (wanted_.wait(lock, stop, [&] { return to_write_ != nullptr; })) {
    std::string failure;
    try {
      store_.commit(*std::exchange(to_write_, nullptr));
    } catch (const std::exception& error) {
      failure = error.what();
    }
    loop_.post([this, failure] { finish(failure); });
  }
}

void Committer::finish(const std::string& failure) {
  const std::shared_ptr<Group> written = std::move(writing_);
  written->failed = !failure.empty();
  if (written->failed) {
    log(Level::Error, "commit_failed", {{"message", failure}});
    // It builds on what was lost.
    if (const std::shared_ptr<Group> later = std::move(gathering_)) {
      later->failed = true;
      later->done.notify();
    }
  }
  hand_over();
  listener_(written->batch, written->failed);
  written->done.notify();
}

}  // namespace troupe::server
