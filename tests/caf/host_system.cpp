// A runtime on the host's actor system, and a host's actors on the test kit's.

#include <algorithm>
#include <filesystem>
#include <limits>
#include <set>
#include <thread>

#include <troupe/testing.hpp>

#include "support.hpp"

namespace host_system {

using namespace troupe;
using namespace troupe::test;
using namespace std::chrono_literals;

std::set<std::filesystem::path> threads() {
  return {std::filesystem::directory_iterator("/proc/self/task"), std::filesystem::directory_iterator()};
}

TEST_CASE("a runtime on the host's system starts no thread, and uses the host's worker and clock") {
  Host host(1);
  std::thread::id worker;
  host.self->wait_for(host.system.spawn([&] { worker = std::this_thread::get_id(); }));
  const auto before = threads();

  Runtime runtime(host.system);
  const Story story = ink(R"(
INCLUDE troupe.ink
EXTERNAL timer_start(seconds)
EXTERNAL on_worker()
-> wait_for_timer(timer_start(0.02)) ->
{on_worker()}
)");
  const auto on_worker = [&] { return std::this_thread::get_id() == worker; };
  const World world = runtime.world(story).kind(Timer{}).action("on_worker", on_worker).start();
  CHECK(&as_actor(world).home_system() == &host.system);
  host.ask(as_actor(world), msg::Subscribe{caf::actor_cast<caf::actor>(host.self)});
  world.spawn().advance();
  Turn turn;
  while (!turn.ended()) turn = std::get<Turn>(host.next<Event>().what);
  CHECK(turn.text() == "true\n");
  CHECK(std::ranges::includes(before, threads()));
}

TEST_CASE("a system outlives its runtimes, and is not kept waiting by their alarms") {
  Host host;
  const Story story = ink("INCLUDE troupe.ink\nEXTERNAL timer_start(s)\n-> wait_for_timer(timer_start(86400)) ->");
  for (int count = 0; count < 20; ++count) {
    Runtime runtime(host.system);
    CHECK(runtime.world(story).kind(Timer{}).start().spawn().advance().get().status == Status::Sleeping);
  }
}

/// Sends its flow to the door so many times, each when the last is answered.
void knock(caf::event_based_actor* self, const caf::actor& flow, int times) {
  if (times == 0) return;
  self->request(flow, caf::infinite, msg::Jump{"door"}).then([=](const Turn& /*turn*/) {
    knock(self, flow, times - 1);
  });
}

TEST_CASE("the host's actors lose no update to one world") {
  Host host(4);
  Runtime runtime(host.system);
  const World world = inn_in(runtime).start();
  std::vector<caf::actor> players;
  players.reserve(20);
  for (int count = 0; count < 20; ++count) players.push_back(host.system.spawn(knock, as_actor(world.spawn()), 100));
  host.self->wait_for(players);
  CHECK(world.get("guests").get() == 2000);
}

TEST_CASE("a player that never rests leaves the host's only worker to others too") {
  Host host(1);
  Runtime runtime(host.system);
  const World world = inn_in(runtime).start();
  const caf::actor player = host.system.spawn(knock, as_actor(world.spawn()), std::numeric_limits<int>::max());
  for (int count = 0; count < 20; ++count) CHECK(world.spawn().advance().wait_for(patience));
  caf::anon_send_exit(player, caf::exit_reason::kill);
  host.self->wait_for(player);
}

TEST_CASE("messages and C++ calls from one thread are served in the order made") {
  Host host;
  Runtime runtime(host.system);
  const World world = inn_in(runtime).start();
  const Flow flow = world.spawn();
  for (int count = 1; count <= 200; ++count) {
    caf::anon_send(as_actor(flow), msg::Jump{"door"});
    const std::string save =
        count % 2 == 0 ? world.save().get().json : host.ask<Save>(as_actor(world), msg::SaveWorld{}).json;
    REQUIRE(flow.get("guests").get() == count);
    REQUIRE(save == world.save().get().json);
  }
}

TEST_CASE("the test kit traces CAF's messages, and interleaves the host's actors by its seed") {
  const auto play = [](std::uint64_t seed) {
    TestRuntime kit(seed);
    const World world = inn_in(kit.runtime()).start();
    for (const char* key : {"ann", "bob"}) {
      const caf::actor flow = as_actor(world.spawn({.key = key}));
      flow.home_system().spawn(knock, flow, 3);
    }
    kit.settle();
    CHECK(world.get("guests").get() == 6);
    return kit.trace_text();
  };
  CHECK(play(1) == play(1));
  CHECK(play(1) != play(2));

  TestRuntime kit;
  const World world = inn_in(kit.runtime()).start();
  const caf::actor ann = as_actor(world.spawn({.knot = "woken", .key = "ann"}));
  caf::anon_send(ann, msg::Advance{});
  caf::anon_send(as_actor(world), 7);
  caf::anon_send(as_actor(world, "Lamp"), msg::Count{});
  const std::vector<testing::Delivery> sent{
      {"flow ann", "msg::Advance"}, {"world", "unexpected message"}, {"registry Lamp", "msg::Count"}};
  CHECK(kit.trace() == sent);
  CHECK(kit.errors().size() == 1);
  caf::anon_send_exit(ann, caf::exit_reason::kill);
  kit.settle();
  CHECK(std::ranges::count(kit.trace(), testing::Delivery{"flow ann", "exit_msg"}) == 1);
}

}  // namespace host_system
