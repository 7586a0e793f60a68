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
struct alignas(128) KeptSlot {
  bool take(std::uint64_t seen) { return ticket.compare_exchange_strong(seen, seen + 1); }

  std::atomic<std::uint64_t> ticket{0};
  std::atomic<void*> actor{nullptr};
  std::atomic<const RunQueue*> queue{nullptr};
  std::atomic<bool> owned{false};
  std::atomic<bool> in_queue{false};  // Its thread may be using the queue, with a job that another can finish.
};

// They outlive every runtime, since a thread may look at its own after its runtime has gone.
constinit std::array<KeptSlot, 256> kept_slots;
constinit std::atomic<std::size_t> kept_slots_used{0};

struct Keeper {
  KeptSlot* slot = nullptr;
  std::uint64_t ticket = 0;  // Odd while it may have a job.
  Workers* workers = nullptr;
  RunQueue::Job job = {};
  const detail::Rendezvous* last_asked = nullptr;
  bool waits = false;  // It waited for its last request.
  bool asking = false;
  bool running = false;
  bool ended = false;
};

thread_local constinit Keeper keeper;

/// Calls `use` if the thread still has its job, and returns whether it did.
bool take_own(const auto& use) {
  if (keeper.ticket % 2 == 0) return false;
  KeptSlot& slot = *keeper.slot;
  slot.in_queue.store(true, std::memory_order_relaxed);
  const bool taken = slot.take(keeper.ticket++);
  if (taken) use();
  slot.in_queue.store(false, std::memory_order_release);
  return taken;
}

void give_to_workers() {
  detail::kept_request = nullptr;
  keeper.waits = false;
  take_own([] { keeper.workers->push(keeper.job); });
}

bool find_slot() {
  struct Owner {
    ~Owner() {
      give_to_workers();
      keeper.ended = true;
      if (keeper.slot != nullptr) std::exchange(keeper.slot, nullptr)->owned = false;
    }
  };
  if (keeper.ended) return false;
  thread_local const Owner owner;
  for (std::size_t index = 0; index < kept_slots.size(); ++index) {
    if (kept_slots[index].owned.exchange(true)) continue;
    for (std::size_t used = kept_slots_used;
         used <= index && !kept_slots_used.compare_exchange_weak(used, index + 1);) {
    }
    keeper.slot = &kept_slots[index];
    keeper.ticket = keeper.slot->ticket;
    return true;
  }
  keeper.ended = true;
  return false;
}

}  // namespace

// The host's code that an actor calls cannot wait.
Asking::Asking(const detail::Rendezvous* answer) : answer_(detail::HostScope::active() ? nullptr : answer) {
  if (answer_ == nullptr) return;
  if (keeper.last_asked != nullptr) give_to_workers();
  keeper.last_asked = answer;
  keeper.asking = true;
}

Asking::~Asking() {
  if (answer_ != nullptr) keeper.asking = false;
}

bool keep_job(Workers& workers, const RunQueue::Job& job) {
  // The actor that the thread is running may need another turn, as a long step does.
  if (keeper.running && job.actor == keeper.job.actor && keeper.ticket % 2 == 0) {
    keeper.job = job;
  } else if (std::exchange(keeper.asking, false) && keeper.waits && (keeper.slot != nullptr || find_slot())) {
    keeper.workers = &workers;
    keeper.job = job;
    keeper.slot->actor.store(job.actor, std::memory_order_relaxed);
    keeper.slot->queue.store(&workers.queue(), std::memory_order_relaxed);
  } else {
    return false;
  }
  detail::kept_request = keeper.last_asked;
  keeper.slot->ticket = ++keeper.ticket;
  workers.queue().watch_kept_jobs();
  return true;
}

void run_kept_job(const detail::Rendezvous& answer) {
  if (keeper.last_asked != &answer) {
    if (keeper.last_asked != nullptr) give_to_workers();
    return;
  }
  keeper.running = true;
  const auto run = [] {
    detail::kept_request = nullptr;
    keeper.workers->run_one_message(keeper.job.actor);
  };
  while (!answer.ready() && take_own(run)) continue;
  keeper.running = false;
  give_to_workers();
  keeper.last_asked = nullptr;
  keeper.waits = true;
}

void wait_for_keepers(const RunQueue& queue) {
  for (const KeptSlot& slot : std::span(kept_slots).first(kept_slots_used)) {
    while (slot.queue == &queue && slot.in_queue) std::this_thread::yield();
  }
}

bool take_forgotten_jobs(const RunQueue& queue, std::vector<std::uint64_t>& tickets, std::vector<void*>& forgotten) {
  detail::insist([&] { tickets.resize(kept_slots_used); });
  bool in_use = false;
  for (std::size_t index = 0; index < tickets.size(); ++index) {
    KeptSlot& slot = kept_slots[index];
    const std::uint64_t ticket = slot.ticket;
    const bool moved = std::exchange(tickets[index], ticket) != ticket;
    if (slot.queue.load(std::memory_order_relaxed) != &queue) continue;
    in_use |= moved || ticket % 2 == 1;
    void* const actor = slot.actor.load(std::memory_order_relaxed);
    if (!moved && ticket % 2 == 1 && slot.take(ticket)) detail::insist([&] { forgotten.push_back(actor); });
  }
  return in_use;
}

}  // namespace troupe::actors

void troupe::detail::release_kept_request() noexcept { actors::give_to_workers(); }
