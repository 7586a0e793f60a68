#include "actors/workers.hpp"

#include <optional>
#include <utility>

#include <troupe/detail/host_scope.hpp>

#include "actors/kept_request.hpp"

namespace troupe::actors {
namespace {

constexpr std::size_t most_messages = 1000;

struct ThisWorker {
  RunQueue* queue = nullptr;
  std::size_t index = 0;
  std::optional<RunQueue::Job> held;
};

thread_local constinit ThisWorker this_worker;

}  // namespace

void Workers::start(Run run) {
  run_ = std::move(run);
  for (std::size_t worker = 0; worker < count_; ++worker) threads_.emplace_back(&Workers::work, this, worker);
}

void Workers::stop() {
  queue_.close();
  for (std::thread& thread : std::exchange(threads_, {})) thread.join();
  while (void* actor = queue_.try_pop()) run_(actor, most_messages);
  wait_for_keepers(queue_);
}

void Workers::work(std::size_t worker) {
  this_worker = {.queue = &queue_, .index = worker};
  detail::release_kept_work = &release_held;
  while (void* actor = queue_.exchange(worker, std::exchange(this_worker.held, std::nullopt)))
    run_(actor, most_messages);
  this_worker = {};
}

void Workers::schedule(const RunQueue::Job& job) {
  if (this_worker.queue != &queue_) {
    if (!keep_job(*this, job)) push(job);
    return;
  }
  release_held();
  this_worker.held = job;
}

void Workers::release_held() {
  if (this_worker.held) this_worker.queue->push(this_worker.index, *std::exchange(this_worker.held, std::nullopt));
}

void Workers::note_next_message() {
  release_held();
  if (this_worker.queue != nullptr) this_worker.queue->note_progress(this_worker.index);
}

}  // namespace troupe::actors
