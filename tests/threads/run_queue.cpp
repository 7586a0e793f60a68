// The order in which a worker takes its jobs.

#include "actors/run_queue.hpp"

#include <catch2/catch.hpp>

namespace lanes {

using namespace troupe::actors;

TEST_CASE("a writer gets one new step in five among many readers, in a crowded world too") {
  Home crowded(0);
  Home* home = GENERATE(false, true) ? &crowded : nullptr;
  int reader = 0;
  int writer = 0;
  const auto job_of = [&](void* actor) {
    return RunQueue::Job{.actor = actor, .lane = actor == &writer ? Lane::Writers : Lane::Readers, .home = home};
  };
  RunQueue queue(1);
  for (int count = 0; count < 1000; ++count) queue.push(job_of(&reader));
  void* last = &writer;
  for (int count = 0; count < 100; ++count) ++*static_cast<int*>(last = queue.exchange(0, job_of(last)));
  CHECK(writer == 20);
}

TEST_CASE("a world is crowded only while many of its steps need a shared actor") {
  Home home(0);
  const auto play = [&](int percent) {
    for (int step = 0; step < 50'000; ++step) home.note_step(step % 100 < percent);
    return home.if_crowded() != nullptr;
  };
  CHECK(!play(10));
  CHECK(play(70));
  CHECK(!play(10));
}

}  // namespace lanes
