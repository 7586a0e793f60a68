// A thread that waits on an idle actor runs it.

#include <atomic>
#include <thread>

#include <catch2/catch.hpp>

#include <troupe/troupe.hpp>

#include "cli/latch.hpp"

namespace threads::waiting {

using namespace troupe;

struct Stage {
  /// Enough steps that the thread has come to keep its requests.
  void wait_on_some() {
    for (int count = 0; count < 3; ++count) flow.jump("scene").get();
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

TEST_CASE("a request outlives the thread that kept it") {
  Stage stage;
  Future<Turn> turn;
  std::thread([&] {
    stage.wait_on_some();
    turn = stage.flow.jump("scene");
  }).join();
  CHECK(turn.get().ended());
}

}  // namespace threads::waiting
