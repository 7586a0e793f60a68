// The order in which a worker takes its jobs.

#include "actors/run_queue.hpp"

#include <catch2/catch.hpp>

namespace lanes {

using namespace troupe::actors;

TEST_CASE("a writer gets one new step in five among many readers, in a contended world too") {
  Affinity contended(0);
  Affinity* affinity = GENERATE(false, true) ? &contended : nullptr;
  int reader = 0;
  int writer = 0;
  const auto job_of = [&](void* actor) {
    return RunQueue::Job{
        .actor = actor, .lane = actor == &writer ? Lane::Writers : Lane::Readers, .affinity = affinity};
  };
  RunQueue queue(1);
  for (int count = 0; count < 1000; ++count) queue.push(job_of(&reader));
  void* last = &writer;
  for (int count = 0; count < 100; ++count) ++*static_cast<int*>(last = queue.exchange(0, job_of(last)));
  CHECK(writer == 20);
}

TEST_CASE("a world is contended only while many of its steps need a shared actor") {
  Affinity affinity(0);
  const auto play = [&](int percent) {
    for (int step = 0; step < 50'000; ++step) affinity.note_step(step % 100 < percent);
    return affinity.if_contended() != nullptr;
  };
  CHECK(!play(10));
  CHECK(play(70));
  CHECK(!play(10));
}

}  // namespace lanes
