// The gate by itself, on real threads. Catch2's checks are for one thread, so the others count.

#include "actors/gate.hpp"

#include <algorithm>
#include <atomic>
#include <functional>
#include <memory>
#include <optional>
#include <thread>
#include <vector>

#include <catch2/catch.hpp>

#include "threads/support.hpp"

namespace gate_tests {

using stress::eventually;
using stress::on_threads;
using troupe::actors::Gate;
using troupe::actors::Lease;
using troupe::actors::Pass;

void with_pass(Gate& gate, const std::function<void(Pass)>& work) {
  if (Pass pass = gate.try_enter()) return work(std::move(pass));
  gate.enter_later(work);
}

TEST_CASE("a lease is never out with a pass or another lease, and each thread's requests keep their order", "[gate]") {
  constexpr int threads = 4;
  constexpr int requests = 3000;
  std::atomic<int> passes{0};
  std::atomic<int> leases{0};
  std::atomic<int> wrong{0};
  std::vector<std::atomic<int>> served(threads);
  Gate gate([] {});

  on_threads(threads, [&](int thread) {
    for (int request = 0; request < requests; ++request) {
      const auto serve = [&, thread, request] {
        if (request % 16 == 0) std::this_thread::yield();
        if (served[thread]++ != request) ++wrong;
      };
      if (request % 20 == thread) {
        gate.exclusive([&, serve](const Lease& /*lease*/) {
          if (++leases != 1 || passes != 0) ++wrong;
          serve();
          if (leases-- != 1 || passes != 0) ++wrong;
        });
        continue;
      }
      with_pass(gate, [&, serve](Pass pass) {
        ++passes;
        // A pass made under another keeps the lease out after the first has gone.
        const Pass follower = gate.enter_under(pass);
        pass = {};
        serve();
        if (leases != 0) ++wrong;
        --passes;
      });
    }
  });

  CHECK(wrong == 0);
  for (const std::atomic<int>& count : served) CHECK(count == requests);
  CHECK(gate.try_enter());
}

TEST_CASE("a cut goes quiet once, when the requests from before it have all finished", "[gate]") {
  constexpr int threads = 3;
  constexpr int cuts = 100;
  constexpr int none = -1;
  // For each thread: how many cuts had begun when it was known to have its pass.
  std::vector<std::atomic<int>> entered_at(threads);
  for (std::atomic<int>& entered : entered_at) entered = none;
  std::atomic<int> begun{0};
  std::atomic<int> quiet{0};
  std::atomic<int> early{0};
  Gate gate([&] {
    for (const std::atomic<int>& entered : entered_at) {
      const int cuts_before = entered;
      if (cuts_before != none && cuts_before < begun) ++early;
    }
    ++quiet;
  });

  std::atomic<bool> over{false};
  std::jthread requests([&] {
    on_threads(threads, [&](int thread) {
      while (!over) {
        const Pass pass = gate.try_enter();
        entered_at[thread] = begun.load();
        std::this_thread::yield();
        entered_at[thread] = none;
      }
    });
  });
  bool each_went_quiet = true;
  while (each_went_quiet && begun < cuts) {
    eventually([&] { return std::ranges::any_of(entered_at, [](const auto& entered) { return entered != none; }); });
    ++begun;
    gate.cut();
    each_went_quiet = eventually([&] { return quiet >= begun; });
  }
  over = true;
  requests.join();
  CHECK(quiet == cuts);
  CHECK(early == 0);
}

TEST_CASE("a lease that is kept holds requests back, and shutting the gate drops them", "[gate]") {
  constexpr int threads = 4;
  constexpr int requests = 50;
  const bool shut = GENERATE(false, true);
  std::atomic<int> served{0};
  const auto alive = std::make_shared<int>();
  Gate gate([] {});
  std::optional<Lease> kept;
  gate.exclusive([&](Lease lease) { kept = std::move(lease); });
  const auto ask = [&](int /*thread*/) {
    for (int request = 0; request < requests; ++request) with_pass(gate, [&, alive](Pass /*pass*/) { ++served; });
  };
  on_threads(threads, ask);
  CHECK(served == 0);
  CHECK(gate.is_loaded_with(std::size_t{threads} * requests));

  // The lease ends on another thread, while more requests arrive.
  on_threads(threads + 1, [&](int thread) {
    if (thread < threads) return ask(thread);
    if (shut) gate.shut(*kept);
    kept.reset();
  });
  CHECK(served == (shut ? 0 : 2 * threads * requests));
  CHECK(alive.use_count() == 1);
}

}  // namespace gate_tests
