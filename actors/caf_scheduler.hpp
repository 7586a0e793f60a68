#pragma once

#include <optional>
#include <utility>

#include <caf/actor_system.hpp>
#include <caf/logger.hpp>
#include <caf/policy/unprofiled.hpp>

// CAF's worker labels its log with each job's actor, which takes a lock that all workers share. Troupe logs nothing
// there.
#undef CAF_PUSH_AID_FROM_PTR
#define CAF_PUSH_AID_FROM_PTR(actor) static_cast<void>(0)

// clang-format off
#include <caf/scheduler/coordinator.hpp>
// clang-format on

#include <troupe/detail/host_scope.hpp>

#include "actors/run_queue.hpp"

namespace troupe::actors {

/// A CAF scheduler policy over a `RunQueue`. CAF's work stealing starves actors and burns an idle core,
/// and its work sharing has one lane.
///
/// A worker holds back the last job that it scheduled until its own job is over. A chain of hops then
/// stays on one core and wakes nobody, and each job costs one lock.
class LanePolicy : public caf::policy::unprofiled {
public:
  // NOLINTBEGIN(readability-identifier-naming): CAF names these.
  struct coordinator_data {
    explicit coordinator_data(caf::scheduler::abstract_coordinator* /*coordinator*/) {}
    RunQueue* queue = nullptr;
  };
  struct worker_data {
    explicit worker_data(caf::scheduler::abstract_coordinator* /*coordinator*/) {}
  };
  // NOLINTEND(readability-identifier-naming)

  static void schedule(RunQueue& queue, const RunQueue::Job& job) {
    if (serving != &queue) return queue.push(job);
    release_held();
    held = job;
    detail::release_kept_work = &release_held;
  }

  /// The running actor goes on to another message, so what it has scheduled should not wait for it.
  static void carry_on() {
    release_held();
    if (serving != nullptr) serving->note_progress(worker_id);
  }

  static void release_held() {
    if (held) serving->push(worker_id, *std::exchange(held, std::nullopt));
  }

  static void central_enqueue(auto* coordinator, caf::resumable* job) { coordinator->data().queue->push({job}); }
  static void external_enqueue(auto* worker, caf::resumable* job) { central_enqueue(worker->parent(), job); }
  static void internal_enqueue(auto* worker, caf::resumable* job) { central_enqueue(worker->parent(), job); }
  static void resume_job_later(auto* worker, caf::resumable* job) { central_enqueue(worker->parent(), job); }

  static caf::resumable* dequeue(auto* worker) {
    serving = worker->parent()->data().queue;
    worker_id = worker->id();
    return static_cast<caf::resumable*>(serving->exchange(worker_id, std::exchange(held, std::nullopt)));
  }

  static void foreach_resumable(auto* /*worker*/, auto /*visit*/) {}
  static void foreach_central_resumable(auto* coordinator, auto visit) {
    while (void* job = coordinator->data().queue->try_pop()) visit(static_cast<caf::resumable*>(job));
  }

private:
  static inline thread_local constinit RunQueue* serving = nullptr;
  static inline thread_local constinit std::size_t worker_id = 0;
  static inline thread_local constinit std::optional<RunQueue::Job> held;
};

}  // namespace troupe::actors
