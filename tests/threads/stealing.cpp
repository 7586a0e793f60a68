// Workers on real threads. Only a failing test reaches a timeout.

#include <atomic>
#include <chrono>
#include <cstddef>
#include <deque>
#include <functional>
#include <future>
#include <thread>
#include <vector>

#include <catch2/catch.hpp>

#include "actors/workers.hpp"

namespace stealing {

using namespace troupe::actors;
using Task = std::function<void()>;

void run_task(void* task, std::size_t /*most_messages*/) { (*static_cast<Task*>(task))(); }

/// Is set by the last of so many calls of `count`.
class Countdown {
public:
  explicit Countdown(int calls) : left_(calls) {}

  void count() {
    if (--left_ == 0) done_.set_value();
  }
  [[nodiscard]] bool wait() const { return future_.wait_for(std::chrono::seconds(60)) == std::future_status::ready; }

private:
  std::atomic<int> left_;
  std::promise<void> done_;
  std::shared_future<void> future_ = done_.get_future();
};

TEST_CASE("the jobs of a worker that is stuck are stolen from every lane, by an idle worker or a busy one") {
  const Lane lane = GENERATE(Lane::InFlight, Lane::Writers, Lane::Readers);
  Affinity contended(0);
  Affinity* affinity = GENERATE(false, true) ? &contended : nullptr;
  const bool thief_is_busy = GENERATE(false, true);
  constexpr int jobs = 1000;

  Workers workers(2);
  Countdown stolen(jobs);
  Countdown finished(1);
  std::atomic<bool> over = false;
  bool all_stolen = false;
  Task counted = [&] { stolen.count(); };
  Task endless = [&] {
    if (!over) workers.schedule({.actor = &endless});
  };
  Task stuck = [&] {
    for (int count = 0; count < jobs; ++count)
      workers.schedule({.actor = &counted, .lane = lane, .affinity = affinity});
    Workers::release_held();
    all_stolen = stolen.wait();
    over = true;
    finished.count();
  };
  workers.start(run_task);
  if (thief_is_busy) workers.push({.actor = &endless});
  workers.push({.actor = &stuck, .affinity = affinity});
  CHECK(finished.wait());
  workers.stop();
  CHECK(all_stolen);
}

TEST_CASE("each job runs once, and sees what its sender did, while workers steal from each other") {
  constexpr std::size_t senders = 3;
  constexpr std::size_t chains = 300;
  constexpr int links = 100;

  Workers workers(GENERATE(1, 2, 5));
  std::deque<Affinity> affinities;
  for (std::size_t affinity = 0; affinity < 3; ++affinity) affinities.emplace_back(affinity);
  Countdown finished(chains);
  std::vector<int> runs(chains);  // Not atomic, so that the thread sanitizer checks each handover.
  std::vector<Task> tasks(chains);
  const auto job_of = [&](std::size_t chain) {
    return RunQueue::Job{.actor = &tasks[chain],
                         .lane = static_cast<Lane>((chain + runs[chain]) % 3),
                         .affinity = chain % 2 == 0 ? &affinities[chain % affinities.size()] : nullptr};
  };
  for (std::size_t chain = 0; chain < chains; ++chain) {
    tasks[chain] = [&, chain] {
      if (++runs[chain] == links) return finished.count();
      // A pause makes the others take this worker for slow, and lets them fall asleep near the end.
      if (runs[chain] == static_cast<int>(chain)) std::this_thread::sleep_for(std::chrono::milliseconds(1));
      workers.schedule(job_of(chain));
    };
  }
  workers.start(run_task);
  {
    std::vector<std::jthread> threads;
    threads.reserve(senders);
    for (std::size_t first = 0; first < senders; ++first) {
      threads.emplace_back([&, first] {
        for (std::size_t chain = first; chain < chains; chain += senders) workers.schedule(job_of(chain));
      });
    }
  }
  CHECK(finished.wait());
  workers.stop();
  CHECK(runs == std::vector<int>(chains, links));
}

TEST_CASE("a job wakes a worker, whether it spins, is falling asleep or sleeps") {
  Workers workers(GENERATE(1, 3));
  std::deque<Countdown> ran;
  std::deque<Task> tasks;
  workers.start(run_task);
  bool woke = true;
  for (int pause = 0; pause < 300 && woke; ++pause) {
    const auto until = std::chrono::steady_clock::now() + std::chrono::microseconds(pause % 100);
    while (std::chrono::steady_clock::now() < until) {
    }
    Countdown& done = ran.emplace_back(1);
    workers.push({.actor = &tasks.emplace_back([&done] { done.count(); }), .lane = static_cast<Lane>(pause % 3)});
    woke = done.wait();
  }
  workers.stop();
  CHECK(woke);
}

TEST_CASE("stopping runs the jobs that are left") {
  Workers workers(2);
  std::atomic<int> runs = 0;
  Task second = [&] { ++runs; };
  Task first = [&] { workers.schedule({.actor = &second}); };
  workers.start(run_task);
  for (int count = 0; count < 1000; ++count) workers.push({.actor = &first});
  workers.stop();
  CHECK(runs == 1000);
}

}  // namespace stealing
