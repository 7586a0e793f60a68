#include "actors/kept_request.hpp"

#include <array>
#include <atomic>
#include <span>
#include <thread>
#include <utility>

#include "actors/workers.hpp"
#include "core/insist.hpp"

namespace troupe::actors {
namespace {

/// Whoever moves `ticket` on from an odd number has the job.
struct KeptJob {
  bool take(std::uint64_t seen) { return ticket.compare_exchange_strong(seen, seen + 1); }

  std::atomic<std::uint64_t> ticket{0};
  std::atomic<void*> actor{nullptr};

  // Only the thread that keeps it uses these.
  std::uint64_t own_ticket = 0;                // Odd while it may have the job.
  const detail::Rendezvous* answer = nullptr;  // Until the thread waits for it, or gives it up. It may dangle.
  Affinity* affinity = nullptr;
  Lane lane{};
};

struct alignas(128) KeptSlot {
  std::atomic<const RunQueue*> queue{nullptr};  // All its jobs are of one.
  std::atomic<std::size_t> jobs_used{0};        // The most that it has had.
  std::atomic<bool> owned{false};
  std::atomic<bool> in_queue{false};  // Its thread may be using the queue, with a job that another can finish.
  std::array<KeptJob, 256> jobs;
};

// They outlive every runtime, since a thread may look at its own after its runtime has gone.
constinit std::array<KeptSlot, 256> kept_slots;
constinit std::atomic<std::size_t> kept_slots_used{0};

/// A thread's own side of its slot.
class Keeper {
public:
  void begin_asking(detail::Rendezvous& answer, bool is_brief) {
    if ((last_asked_ != nullptr || unanswered_ > 0) && !(is_brief && all_brief_)) release();
    all_brief_ = is_brief;
    last_asked_ = asking_ = &answer;
  }

  void end_asking() {
    // The request made no job, so it may be waiting behind one that is kept.
    if (std::exchange(asking_, nullptr) != nullptr && unanswered_ > 0) release();
  }

  bool keep(Workers& workers, const RunQueue::Job& job) {
    // The actor that the thread is running may need another turn, as a long step does.
    const bool goes_on = running_ != nullptr && running_->own_ticket % 2 == 0 &&
                         job.actor == running_->actor.load(std::memory_order_relaxed);
    KeptJob* const kept = goes_on ? running_ : add(workers, job.actor);
    if (kept == nullptr) return false;
    kept->lane = job.lane;
    kept->affinity = job.affinity;
    kept->ticket = ++kept->own_ticket;
    workers.queue().watch_kept_jobs();
    return true;
  }

  void run(const detail::Rendezvous& answer) {
    if (KeptJob* const kept = find(answer)) {
      kept->answer = nullptr;
      if (--unanswered_ == 0) count_ = 0;
      running_ = kept;
      const auto run_one_message = [&] { workers_->run_one_message(kept->actor.load(std::memory_order_relaxed)); };
      bool ran_it = false;
      while (!answer.ready() && take_own(*kept, run_one_message)) ran_it = true;
      if (!ran_it) waits_to_skip_ = waits_after_coming_late;
      running_ = nullptr;
      give_to_workers(*kept);
    }
    if (!answer.ready()) give_all_to_workers();
    if (last_asked_ != &answer) return;
    last_asked_ = nullptr;
    waits_ = waits_to_skip_ == 0;
    if (!waits_) --waits_to_skip_;
  }

  /// The thread has done something other than wait.
  void release() {
    waits_ = false;
    give_all_to_workers();
  }
  [[nodiscard]] bool has_jobs() const { return unanswered_ > 0; }

  [[nodiscard]] KeptJob* find(const detail::Rendezvous& answer) const {
    return answer.kept_at < count_ && slot_->jobs[answer.kept_at].answer == &answer ? &slot_->jobs[answer.kept_at]
                                                                                    : nullptr;
  }

  void end() {
    release();
    ended_ = true;
    if (slot_ != nullptr) std::exchange(slot_, nullptr)->owned = false;
  }

private:
  /// A thread that waited only after a worker had taken its job has just delayed it, and is likely to again.
  static constexpr std::uint8_t waits_after_coming_late = 32;

  /// Gives a place for the job of the request that the thread is sending, if it is to keep that.
  KeptJob* add(Workers& workers, void* actor) {
    detail::Rendezvous* const answer = std::exchange(asking_, nullptr);
    if (answer == nullptr || !waits_ || (slot_ == nullptr && !find_slot())) return nullptr;
    if (count_ == slot_->jobs.size() || (count_ > 0 && workers_ != &workers)) return nullptr;
    workers_ = &workers;
    slot_->queue.store(&workers.queue(), std::memory_order_relaxed);
    answer->kept_at = count_++;
    ++unanswered_;
    if (count_ > slot_->jobs_used.load(std::memory_order_relaxed)) slot_->jobs_used = count_;
    KeptJob& kept = slot_->jobs[answer->kept_at];
    kept.answer = answer;
    kept.actor.store(actor, std::memory_order_relaxed);
    return &kept;
  }

  /// Calls `use` if the thread still has the job, and returns whether it did.
  bool take_own(KeptJob& kept, const auto& use) {
    if (kept.own_ticket % 2 == 0) return false;
    // The host's code in one job may have the others given away.
    const bool was_in_queue = slot_->in_queue.load(std::memory_order_relaxed);
    slot_->in_queue.store(true, std::memory_order_relaxed);
    const bool taken = kept.take(kept.own_ticket++);
    if (taken) use();
    slot_->in_queue.store(was_in_queue, std::memory_order_release);
    return taken;
  }

  void give_to_workers(KeptJob& kept) {
    take_own(kept, [&] { workers_->push({kept.actor.load(std::memory_order_relaxed), {}, kept.lane, kept.affinity}); });
  }

  void give_all_to_workers() {
    for (std::size_t index = 0; index < count_; ++index) give_to_workers(slot_->jobs[index]);
    count_ = unanswered_ = 0;
  }

  bool find_slot();

  KeptSlot* slot_ = nullptr;
  Workers* workers_ = nullptr;
  detail::Rendezvous* asking_ = nullptr;  // Until its request has made a job.
  const detail::Rendezvous* last_asked_ = nullptr;
  KeptJob* running_ = nullptr;
  std::uint16_t count_ = 0;       // Of the slot's jobs, the first so many are in use,
  std::uint16_t unanswered_ = 0;  // and it has yet to wait for so many of those.
  std::uint8_t waits_to_skip_ = 0;
  bool waits_ = false;  // It waited for its last request.
  bool all_brief_ = false;
  bool ended_ = false;
};

thread_local constinit Keeper keeper;

bool Keeper::find_slot() {
  struct Owner {
    ~Owner() { keeper.end(); }
  };
  if (ended_) return false;
  thread_local const Owner owner;
  for (std::size_t index = 0; index < kept_slots.size(); ++index) {
    if (kept_slots[index].owned.exchange(true)) continue;
    for (std::size_t used = kept_slots_used;
         used <= index && !kept_slots_used.compare_exchange_weak(used, index + 1);) {
    }
    slot_ = &kept_slots[index];
    return true;
  }
  ended_ = true;
  return false;
}

}  // namespace

// The host's code that an actor calls cannot wait.
Asking::Asking(detail::Rendezvous* answer, bool is_brief) : may_keep_(!detail::HostScope::active()) {
  if (may_keep_) keeper.begin_asking(*answer, is_brief);
}

Asking::~Asking() {
  if (may_keep_) keeper.end_asking();
}

bool keep_job(Workers& workers, const RunQueue::Job& job) { return keeper.keep(workers, job); }
void run_kept_job(const detail::Rendezvous& answer) { keeper.run(answer); }

void release_kept_jobs() {
  if (keeper.has_jobs()) keeper.release();
}

void wait_for_keepers(const RunQueue& queue) {
  for (const KeptSlot& slot : std::span(kept_slots).first(kept_slots_used)) {
    while (slot.queue == &queue && slot.in_queue) std::this_thread::yield();
  }
}

bool take_forgotten_jobs(const RunQueue& queue, std::vector<std::vector<std::uint64_t>>& tickets,
                         std::vector<void*>& forgotten) {
  detail::insist([&] { tickets.resize(kept_slots_used); });
  bool in_use = false;
  for (std::size_t thread = 0; thread < tickets.size(); ++thread) {
    KeptSlot& slot = kept_slots[thread];
    detail::insist([&] { tickets[thread].resize(slot.jobs_used); });
    for (std::size_t index = 0; index < tickets[thread].size(); ++index) {
      KeptJob& kept = slot.jobs[index];
      const std::uint64_t ticket = kept.ticket;
      const bool moved = std::exchange(tickets[thread][index], ticket) != ticket;
      if (slot.queue.load(std::memory_order_relaxed) != &queue) continue;
      in_use |= moved || ticket % 2 == 1;
      void* const actor = kept.actor.load(std::memory_order_relaxed);
      if (!moved && ticket % 2 == 1 && kept.take(ticket)) detail::insist([&] { forgotten.push_back(actor); });
    }
  }
  return in_use;
}

}  // namespace troupe::actors

void troupe::detail::Rendezvous::release_if_kept() const noexcept {
  if (actors::keeper.find(*this) != nullptr) actors::keeper.release();
}
