// A thread that waits on an idle actor runs it.

#include <algorithm>
#include <atomic>
#include <chrono>
#include <deque>
#include <functional>
#include <iterator>
#include <random>
#include <thread>
#include <vector>

#include <catch2/catch.hpp>

#include <troupe/troupe.hpp>

#include "cli/latch.hpp"

namespace threads::waiting {

using namespace troupe;

/// Enough that the thread has come to keep its requests, even if it came late for one in an earlier test.
constexpr int enough_waits = 50;

struct Stage {
  void wait_on_some() {
    for (int count = 0; count < enough_waits; ++count) flow.jump("scene").get();
  }

  std::atomic<std::thread::id> ran_on;
  std::function<void()> meanwhile = [] {};
  Runtime runtime{{.threads = 2}};
  World world = runtime.world(Story::from_source("EXTERNAL note()\n=== scene\n~ note()\n-> END"))
                    .action("note", [this] { meanwhile(), ran_on = std::this_thread::get_id(); })
                    .start();
  Flow flow = world.spawn();
};

TEST_CASE("a thread that waits for each step comes to run them itself") {
  Stage stage;
  // A worker may take any one of them, if this thread is held up between asking and waiting.
  bool ran_here = false;
  for (int count = 0; count < 1000 && !ran_here; ++count) {
    stage.flow.jump("scene").get();
    ran_here = stage.ran_on == std::this_thread::get_id();
  }
  CHECK(ran_here);
}

TEST_CASE("a request is served although its thread does not wait for it after all") {
  cli::Latch began(1);
  cli::Latch may_end(1);
  Stage stage;
  stage.wait_on_some();
  stage.meanwhile = [&] { began.count_down(), may_end.wait(); };
  Future<Turn> turn = stage.flow.jump("scene");
  SECTION("and does nothing else") {}
  SECTION("but gives up waiting") { CHECK_FALSE(turn.wait_for(std::chrono::milliseconds(1))); }
  SECTION("but waits for another") { stage.world.variables().get(); }
  began.wait();
  may_end.count_down();
  CHECK(turn.get().ended());
  CHECK(stage.ran_on != std::this_thread::get_id());
}

TEST_CASE("a worker that is never idle takes such a request within a few slow steps") {
  std::atomic<int> slow_steps = 0;
  std::atomic<int> served_after = -1;
  std::atomic<bool> going_on = true;
  std::function<void()> step_slowly;
  Runtime runtime({.threads = 1});
  const World world =
      runtime
          .world(Story::from_source("EXTERNAL slow()\nEXTERNAL note()\n"
                                    "=== idle\n-> END\n=== dawdle\n~ slow()\n-> END\n=== tell\n~ note()\n-> END"))
          .action("slow", [&] { std::this_thread::sleep_for(std::chrono::milliseconds(1)), ++slow_steps; })
          .action("note", [&] { served_after = slow_steps.load(); })
          .start();
  const Flow busy = world.spawn();
  const Flow flow = world.spawn();
  step_slowly = [&] {
    if (going_on) busy.jump("dawdle").then([&](const Result<Turn>&) { step_slowly(); });
  };
  step_slowly();
  for (int count = 0; count < enough_waits; ++count) flow.jump("idle").get();
  Future<Turn> turn = flow.jump("tell");
  const int asked_after = slow_steps;
  while (served_after < 0) std::this_thread::yield();
  going_on = false;
  CHECK(served_after - asked_after < 10);
  world.stop().get();
}

TEST_CASE("a request outlives the thread that kept it") {
  Stage stage;
  Future<Turn> turn;
  std::thread([&] {
    stage.wait_on_some();
    turn = stage.flow.jump("scene");
  }).join();
  CHECK(turn.get().ended());
}

/// Flows whose steps are brief. Each adds one to a World variable.
struct Crowd {
  explicit Crowd(std::size_t size) {
    world.observe("steps", [this](const VariableChange&) {
      steps_here += std::this_thread::get_id() == maker ? 1 : 0;
      ++steps;
    });
    while (flows.size() < size) flows.push_back(world.spawn());
  }

  [[nodiscard]] std::vector<Future<Turn>> ask_all() const {
    std::vector<Future<Turn>> turns;
    turns.reserve(flows.size());
    for (const Flow& flow : flows) turns.push_back(flow.jump("scene"));
    return turns;
  }

  void step_all() const {
    for (Future<Turn>& turn : ask_all()) turn.get();
  }

  const std::thread::id maker = std::this_thread::get_id();
  std::atomic<std::size_t> steps = 0;
  std::atomic<std::size_t> steps_here = 0;
  Runtime runtime{{.threads = 2}};
  World world = runtime.world(Story::from_source("VAR steps = 0\n=== scene\n~ steps++\n-> END")).start();
  std::vector<Flow> flows;
};

TEST_CASE("a thread that asks for many brief steps and then waits comes to run them all itself") {
  Crowd crowd(8);
  bool all_ran_here = false;
  for (int count = 0; count < 1000 && !all_ran_here; ++count) {
    crowd.steps_here = 0;
    crowd.step_all();
    all_ran_here = crowd.steps_here == crowd.flows.size();
  }
  CHECK(all_ran_here);
}

TEST_CASE("but it leaves steps that call a binding to the workers") {
  Stage stage;
  const Flow other = stage.world.spawn();
  std::atomic<int> ran_here = 0;
  stage.meanwhile = [&, here = std::this_thread::get_id()] { ran_here += std::this_thread::get_id() == here ? 1 : 0; };
  for (int count = 0; count < 100; ++count) {
    Future<Turn> first = stage.flow.jump("scene");
    Future<Turn> second = other.jump("scene");
    first.get();
    second.get();
  }
  CHECK(ran_here == 0);
}

TEST_CASE("brief steps are served although their thread waits for only one of them") {
  Crowd crowd(300);
  for (int count = 0; count < enough_waits; ++count) crowd.step_all();
  std::vector<Future<Turn>> turns = crowd.ask_all();
  turns.at(7).get();
  while (crowd.steps < (enough_waits + 1) * crowd.flows.size()) std::this_thread::yield();
  CHECK(crowd.world.get("steps").get() == (enough_waits + 1) * 300);
}

TEST_CASE("each brief step runs once, whatever its thread does with the futures") {
  std::deque<Crowd> crowds;
  crowds.emplace_back(300);
  crowds.emplace_back(5);
  std::atomic<int> asked = 0;
  const auto play = [&](unsigned seed) {
    std::mt19937 dice(seed);
    for (int round = 0; round < 30; ++round) {
      std::vector<Future<Turn>> turns = crowds[dice() % 2].ask_all();
      if (dice() % 4 == 0) std::ranges::move(crowds[dice() % 2].ask_all(), std::back_inserter(turns));
      asked += static_cast<int>(turns.size());
      std::shuffle(turns.begin(), turns.end(), dice);
      for (Future<Turn>& turn : turns) {
        switch (dice() % 200) {
        case 0: turn.then([](const Result<Turn>&) {}); break;
        case 1: static_cast<void>(turn.ready()); break;
        case 2: std::thread([&] { turn.get(); }).join(); break;
        case 3: std::this_thread::sleep_for(std::chrono::milliseconds(1)); break;
        default: turn.get();
        }
      }
    }
  };
  std::thread other(play, 1);
  play(2);
  other.join();
  int steps = 0;
  for (const Crowd& crowd : crowds) {
    crowd.world.collect().get();  // It comes after every earlier request.
    steps += crowd.world.get("steps").get().as<std::int32_t>();
  }
  CHECK(steps == asked);
}

}  // namespace threads::waiting
