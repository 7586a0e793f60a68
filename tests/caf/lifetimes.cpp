// Monitors, links, and actors that have exited.

#include <algorithm>
#include <future>
#include <memory>
#include <vector>

#include "support.hpp"

namespace lifetimes {

using namespace troupe;
using namespace troupe::test;

/// An actor that runs until it is sent an exit message.
caf::behavior linked_to(caf::event_based_actor* self, const caf::actor& other) {
  self->link_to(other);
  return {[](std::int32_t number) { return number; }};
}

caf::actor spawn_linked(Host& host, const caf::actor& other) {
  caf::actor actor = host.system.spawn(linked_to, other);
  host.ask<std::int32_t>(actor, 1);
  return actor;
}

/// Monitors an actor, and waits for it to exit.
caf::error reason_of(Host& host, const caf::actor& actor) {
  host.self->monitor(actor);
  const auto down = host.next<caf::down_msg>();
  CHECK((down.source == actor));
  return down.reason;
}

TEST_CASE("a monitor hears of a despawn, and a request after it is answered gone") {
  Host host;
  Runtime runtime(host.system);
  const World world = inn_in(runtime).start();
  const Flow flow = world.spawn();
  const caf::actor ann = as_actor(flow);
  CHECK((ann == as_actor(flow)));
  host.self->monitor(ann);
  if (GENERATE(false, true))
    host.ask(ann, msg::Despawn{});
  else
    flow.despawn().get();
  const auto down = host.next<caf::down_msg>();
  CHECK((down.source == ann));
  CHECK(!down.reason);
  CHECK(host.failure(ann, msg::Advance{}) == "gone");
  CHECK(!reason_of(host, as_actor(flow)));
}

TEST_CASE("a world's end is that of its flows and registries, whose handles outlive the runtime") {
  Host host;
  auto runtime = GENERATE(false, true) ? std::make_unique<Runtime>(host.system) : std::make_unique<Runtime>();
  const World world = inn_in(*runtime).start();
  const Flow unseen = world.spawn();
  const std::vector actors{as_actor(world), as_actor(world.spawn()), as_actor(world, "Lamp")};
  for (const caf::actor& actor : actors) host.self->monitor(actor);
  if (GENERATE(false, true)) host.ask(actors[0], msg::Stop{});
  runtime = nullptr;
  std::vector<caf::actor_addr> down(actors.size());
  for (caf::actor_addr& source : down) source = host.next<caf::down_msg>().source;
  for (const caf::actor& actor : actors) {
    CHECK(std::ranges::count(down, actor.address()) == 1);
    CHECK(host.failure(actor, msg::Identify{}) == "gone");
  }
  CHECK(host.failure(as_actor(unseen), msg::Advance{}) == "gone");
}

TEST_CASE("a link carries a failure either way, and not a normal exit") {
  Host host;
  Runtime runtime(host.system);
  const World world = inn_in(runtime).start();
  const caf::actor ann = as_actor(world.spawn());
  const caf::actor player = spawn_linked(host, ann);
  const caf::error failure = caf::make_error(caf::sec::runtime_error);

  SECTION("from a host's actor to its flow") {
    host.self->send_exit(player, failure);
    CHECK((reason_of(host, ann) == failure));
    CHECK(world.flow_count() == 0);
  }
  SECTION("from a flow to a host's actor") {
    host.self->send_exit(ann, failure);
    CHECK((reason_of(host, player) == failure));
  }
  SECTION("from a flow that has already failed") {
    host.self->send_exit(ann, failure);
    CHECK((reason_of(host, ann) == failure));
    CHECK((reason_of(host, host.system.spawn(linked_to, ann)) == failure));
  }
  SECTION("a normal exit") {
    host.self->send_exit(ann, caf::error());
    CHECK(host.ask<Turn>(ann, msg::Advance{}).status == Status::Choosing);
    host.ask(ann, msg::Despawn{});
    CHECK(!reason_of(host, ann));
    CHECK(host.ask<std::int32_t>(player, 2) == 2);
    host.self->send_exit(player, failure);
  }
}

TEST_CASE("an exit message to a world or a registry stops the world") {
  Host host;
  Runtime runtime(host.system);
  const World world = inn_in(runtime).start();
  const caf::actor ann = as_actor(world.spawn());
  const caf::actor target = GENERATE(false, true) ? as_actor(world) : as_actor(world, "Lamp");
  host.self->send_exit(target, caf::make_error(caf::exit_reason::user_shutdown));
  CHECK((reason_of(host, target) == caf::exit_reason::user_shutdown));
  CHECK(!reason_of(host, ann));
  CHECK(failure_of([&] { return world.get("guests"); }) == "gone");
}

TEST_CASE("a world lets go of a subscriber that has exited, and of the others when it stops") {
  Host host;
  Runtime runtime(host.system);
  const World world = inn_in(runtime).start();
  const auto subscribe = [&] {
    caf::actor actor = host.system.spawn([] { return caf::behavior([](const Event& /*event*/) {}); });
    host.ask(as_actor(world), msg::Subscribe{actor});
    return actor;
  };
  const caf::actor first = subscribe();
  host.self->send_exit(first, caf::make_error(caf::exit_reason::user_shutdown));
  CHECK((reason_of(host, first) == caf::exit_reason::user_shutdown));
  world.spawn().advance().get();
  CHECK(host.failure(as_actor(world), msg::Observe{}) == "wrong_state");

  // CAF ends an actor that nothing holds.
  host.self->monitor(subscribe());
  world.stop().get();
  CHECK((host.next<caf::down_msg>().reason == caf::exit_reason::unreachable));
}

TEST_CASE("a plain send gets its answer as a message, and an error with no sender is reported") {
  Host host;
  std::promise<std::string> reported;
  Runtime runtime(host.system, {.on_error = [&](std::string_view error) { reported.set_value(std::string(error)); }});
  const caf::actor ann = as_actor(inn_in(runtime).start().spawn());
  host.self->send(ann, msg::Set{"purse", 2});
  host.self->send(ann, msg::Get{"purse"});
  CHECK(host.next<Value>() == 2);
  host.self->send(ann, msg::Get{"nothing"});
  CHECK(to_error(host.next<caf::error>()).code() == ErrorCode::UnknownName);

  host.self->send(ann, caf::make_error(caf::sec::runtime_error));
  host.ask<Turn>(ann, msg::Advance{});
  CHECK(host.self->peek_at_next_mailbox_element() == nullptr);

  caf::anon_send(ann, msg::Get{"nobody"});
  CHECK_THAT(reported.get_future().get(), Catch::Contains("nobody"));
}

}  // namespace lifetimes
