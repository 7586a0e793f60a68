#include <coroutine>
#include <memory>
#include <optional>
#include <string>
#include <thread>

#include "fixture.hpp"

namespace troupe::test::coroutines {

Story gate() { return ink("Halt.\n* [Bribe] Pass. -> END"); }

Future<std::string> talk(Flow flow) {
  const Turn first = co_await flow.advance();
  Future<Turn> second = flow.choose(first.choices[0]);
  co_return first.text() + (co_await second).text();
}

Future<void> jump_to(Flow flow, std::string knot) { co_await flow.jump(std::move(knot)); }

void deliver_messages(TestRuntime& runtime) {
  runtime.step_until([] { return false; });
}

TEST_CASE("a coroutine awaits futures, and its own future has what it returns or throws") {
  TestRuntime runtime;
  const World world = runtime.world(gate()).start();
  CHECK(talk(world.spawn()).get() == "Halt.\nPass.\n");
  CHECK(failure_of([&] { return jump_to(world.spawn(), "nowhere"); }) == "unknown_name");
  CHECK(runtime.errors().empty());
}

TEST_CASE("on a thread that has a loop, a coroutine goes on only when that is pumped") {
  TestRuntime runtime;
  FrameLoop loop;
  const World world = runtime.world(gate()).start();
  Future<std::string> said = talk(world.spawn());
  for (int frame = 0; frame < 2; ++frame) {
    deliver_messages(runtime);
    CHECK(!said.ready());
    CHECK(loop.pump() == 1);
  }
  CHECK(said.ready());
  CHECK(talk(world.spawn()).get() == said.get());

  jump_to(world.spawn(), "nowhere");
  deliver_messages(runtime);
  loop.pump();
  REQUIRE(runtime.errors().size() == 1);
  CHECK_THAT(runtime.errors()[0], Catch::Contains("'nowhere'"));
}

Future<std::thread::id> thread_after(const FrameLoop* loop, Future<Turn> turn) {
  co_await resume_on(*loop, std::move(turn));
  co_return std::this_thread::get_id();
}

TEST_CASE("a coroutine of another thread moves to the loop, even if its answer is there already") {
  FrameLoop loop;
  Runtime runtime({.threads = 2});
  const World world = runtime.world(gate()).start();
  for (int round = 0; round < 50; ++round) {
    Future<std::thread::id> where;
    std::thread([&] {
      Future<Turn> turn = world.spawn().advance();
      while (round % 2 == 0 && !turn.ready()) std::this_thread::yield();
      where = thread_after(&loop, std::move(turn));
    }).join();
    REQUIRE(where.get() == std::this_thread::get_id());
  }
}

TEST_CASE("a loop that is destroyed resumes its coroutines with Gone, once") {
  TestRuntime runtime;
  const Flow flow = runtime.world(gate()).start().spawn();
  auto loop = std::make_unique<FrameLoop>();
  Future<std::string> said = talk(flow);
  loop.reset();
  REQUIRE(said.ready());
  CHECK(failure_of([&] { return std::move(said); }) == "gone");
  CHECK(flow.last_turn().get().status == Status::Choosing);
}

/// A game's own type of coroutine, which it can destroy part way.
struct Cutscene {
  struct promise_type {  // NOLINT(readability-identifier-naming)
    Cutscene get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
    std::suspend_never initial_suspend() { return {}; }
    std::suspend_always final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() { FAIL("the cutscene threw"); }
  };

  std::coroutine_handle<> handle;
};

Cutscene count_turn(Flow flow, int* turns) {
  co_await flow.advance();
  ++*turns;
}

TEST_CASE("a coroutine that its owner has destroyed is not resumed") {
  TestRuntime runtime;
  const FrameLoop loop;
  const World world = runtime.world(gate()).start();
  int turns = 0;
  const Cutscene played = count_turn(world.spawn(), &turns);
  count_turn(world.spawn(), &turns).handle.destroy();
  runtime.settle();
  CHECK(turns == 1);
  played.handle.destroy();
}

TEST_CASE("pumping a loop from another thread is an error, and runs nothing") {
  TestRuntime runtime;
  FrameLoop loop;
  runtime.world(gate()).events_to(loop).start().spawn().advance().get();
  Texts failures;
  std::thread([&] {
    failures = {failure_of([&] { loop.pump(); }), failure_of([&] { loop.drain([](Event& /*event*/) {}); })};
  }).join();
  CHECK(failures == Texts{"wrong_state", "wrong_state"});
  CHECK(loop.queued_events() == 1);
}

}  // namespace troupe::test::coroutines
