#pragma once

// A thread that asks an idle actor for something and waits for the answer does better to run the actor itself, than to
// wake a worker and be woken by it. But it has not begun to wait when it asks. So a thread that waited for its last
// request *keeps* the job of its next one, in a slot of its own. It runs the job if it waits for that answer, and gives
// it to the workers if it does anything else with the future. Should it do neither, a worker takes it from the slot.
//
// It also gives the job away when it makes another request, so that the two run side by side. The exception is a run of
// *brief* requests, each of which costs less to run than to move to another core and back. It keeps those together.

#include <cstdint>
#include <vector>

#include <troupe/future.hpp>

#include "actors/run_queue.hpp"

namespace troupe::actors {

class Workers;

/// While one of these exists, the thread is sending the request that `answer` is for.
class Asking {
public:
  template <class T>
  explicit Asking(const Future<T>& answer, bool is_brief = false) : Asking(answer.answer_.get(), is_brief) {}
  Asking(const Asking&) = delete;
  Asking& operator=(const Asking&) = delete;
  ~Asking();

private:
  Asking(detail::Rendezvous* answer, bool is_brief);

  bool may_keep_;
};

/// On a thread that is no worker. Returns false if the job is for the workers after all.
bool keep_job(Workers& workers, const RunQueue::Job& job);

/// For a thread that has nothing else to do until `answer` comes. It may not have come when this returns.
void run_kept_job(const detail::Rendezvous& answer);

/// Gives the workers every job that this thread has kept.
void release_kept_jobs();

/// Before a queue is destroyed, once its jobs have all run.
void wait_for_keepers(const RunQueue& queue);

/// Looks through every thread's slot for the jobs of one queue, and takes each that has been there since the last look,
/// which `tickets` remembers. Returns whether any thread has kept such a job since then.
bool take_forgotten_jobs(const RunQueue& queue, std::vector<std::vector<std::uint64_t>>& tickets,
                         std::vector<void*>& forgotten);

}  // namespace troupe::actors
