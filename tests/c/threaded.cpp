#include <future>
#include <thread>

#include "game.hpp"

#if TROUPE_C_HAS_ACTORS

namespace c_api {
namespace {

constexpr std::int64_t second = 1'000'000'000;

/// Drains a loop until it has given some number of events, and describes each.
std::vector<std::string> drained(troupe_loop* loop, std::size_t count) {
  std::vector<std::string> events;
  const auto note = [](void* user, const troupe_event* event) {
    static_cast<std::vector<std::string>*>(user)->push_back(
        event->turn != nullptr ? (event->woke != 0 ? "woke: " : "") + text_of(event->turn)
                               : event->variable + ('=' + json_of(event->value)));
  };
  for (; events.size() < count; std::this_thread::yield()) {
    if (const troupe_code code = troupe_loop_drain(loop, TROUPE_FOREVER, note, &events)) must(code);
  }
  return events;
}

using Events = std::vector<std::string>;

}  // namespace

TEST_CASE("a frame loop runs what is pinned to it, and queues events") {
  Loop loop;
  must(loop.from(troupe_loop_new));
  std::thread::id ran_on;
  Game game("EXTERNAL open()\nVAR doors = 0\n~ open()\n~ doors++\nOpen.\n+ Go\n- -> END", Side::Threaded);
  const auto open = [](void* user, troupe_call*, troupe_value*) -> troupe_code {
    *static_cast<std::thread::id*>(user) = std::this_thread::get_id();
    return TROUPE_OK;
  };
  game.bind({.name = "open", .type = TROUPE_ACTION, .function = open, .user = &ran_on, .pinned_to = loop});
  must(troupe_builder_events_to(game.builder, loop, 0));
  game.start();
  must(troupe_world_observe(game.world, "doors", nullptr, nullptr, nullptr, nullptr));

  const Future future;
  must(troupe_flow_advance(game.world, game.flow, 0, game.turn, future));
  troupe_code elsewhere = TROUPE_OK;
  std::thread([&] { elsewhere = troupe_future_wait(future, 1000); }).join();
  CHECK(elsewhere == TROUPE_PENDING);
  std::thread([&] { elsewhere = troupe_loop_pump(loop, 0); }).join();
  CHECK(elsewhere == TROUPE_WRONG_STATE);
  CHECK(drained(loop, 2) == Events{"doors=1", "Open.\n"});
  CHECK(ran_on == std::this_thread::get_id());
  CHECK(game.after(troupe_future_wait(future, TROUPE_FOREVER)) == "Open.\n");

  game.choose(0);
  CHECK(troupe_loop_queued_events(loop) == 1);
  struct Meddler {
    troupe_loop* loop;
    troupe_code freeing = TROUPE_OK;
    std::uint64_t world = 0;
  } meddler{loop};
  const auto meddle = [](void* user, const troupe_event* event) {
    auto& self = *static_cast<Meddler*>(user);
    self.freeing = troupe_loop_free(self.loop);
    self.world = event->world;
  };
  must(troupe_loop_drain(loop, TROUPE_FOREVER, meddle, &meddler));
  CHECK(meddler.freeing == TROUPE_WOULD_DEADLOCK);
  CHECK(meddler.world == troupe_world_id(game.world));

  loop.reset();
  CHECK(troupe_flow_last_turn(game.world, game.flow, game.turn, TROUPE_WAIT) == TROUPE_GONE);
}

TEST_CASE("an async function answers without waiting") {
  Loop loop;
  must(loop.from(troupe_loop_new));
  Game game("EXTERNAL ask(n)\n~ temp answer = ask(6)\n{answer}", Side::Threaded);
  const auto echo = [](void* user, troupe_call* call, troupe_value*) {
    if (troupe_call_resumed(call) != 0) return troupe_fail("nothing was loaded");
    return troupe_flow_resolve(static_cast<Game*>(user)->world, troupe_call_turn(call), troupe_call_argument(call, 0),
                               TROUPE_USUAL_PACE, nullptr, TROUPE_NO_WAIT);
  };
  game.bind({.name = "ask", .type = TROUPE_ASYNC, .function = echo, .user = &game});
  must(troupe_builder_events_to(game.builder, loop, 0));
  game.start();
  must(troupe_flow_advance(game.world, game.flow, 0, nullptr, TROUPE_NO_WAIT));
  CHECK(drained(loop, 2) == Events{"", "6\n"});
}

TEST_CASE("flows wake on a condition, on a kind's due time, and when a query says to look again") {
  Loop loop;
  must(loop.from(troupe_loop_new));
  Game game(R"(INCLUDE troupe.ink
EXTERNAL light_fuse()
EXTERNAL is_dark()
VAR alarm = 0
-> wait_for_timer(light_fuse()) ->
Bang.
-> wait_until(-> dark) ->
Night. -> END
== guard
Halt! -> END
== function dark()
~ return is_dark()
== function louder(than)
~ return alarm > than
)",
            Side::Threaded, {.manual_clock = 1});
  static int fuse = 0;
  const troupe_kind kind{.size = sizeof kind, .name = "Fuse", .due = [](void*, void*) { return 5 * second; }};
  must(troupe_builder_kind(game.builder, &kind));
  const auto light = [](void*, troupe_call* call, troupe_value* result) {
    return troupe_registry_mint(troupe_call_registry(call, "Fuse"), &fuse, result);
  };
  const auto is_dark = [](void*, troupe_call* call, troupe_value* result) {
    const bool dark = troupe_call_now(call) >= 9 * second;
    if (!dark) troupe_call_recheck_at(call, 9 * second);
    return troupe_value_set_bool(result, dark);
  };
  game.bind({.name = "light_fuse", .type = TROUPE_ACTION, .function = light, .kinds = "Fuse"});
  game.bind({.name = "is_dark", .type = TROUPE_QUERY, .function = is_dark});
  must(troupe_builder_events_to(game.builder, loop, 0));
  game.start();
  game.advance();
  must(troupe_runtime_advance_clock(game.runtime, 5 * second));
  CHECK(drained(loop, 2) == Events{"", "woke: Bang.\n"});
  must(troupe_runtime_advance_clock(game.runtime, 4 * second));
  CHECK(drained(loop, 1) == Events{"woke: Night.\n"});
  CHECK(troupe_runtime_now(game.runtime) == 9 * second);

  const Value than = json("[2]");
  const troupe_wake wake{.size = sizeof wake, .function = "louder", .arguments = than, .knot = "guard"};
  const troupe_flow_id deaf = game.spawn({.asleep_until = &wake});
  must(troupe_flow_sleep_until(game.world, deaf, nullptr, TROUPE_WAIT));
  must(troupe_flow_sleep_until(game.world, game.flow, &wake, TROUPE_WAIT));
  must(troupe_variable_set(game.world, TROUPE_NO_FLOW, "alarm", json("3"), TROUPE_WAIT));
  CHECK(drained(loop, 1) == Events{"woke: Halt!\n"});
}

TEST_CASE("a tick makes its moves, and gives back those that it cannot") {
  Game game(
      "EXTERNAL ask()\nHi.\n+ Go\n- -> END\n== say(what)\n{what} -> DONE\n== asking\n~ temp a = ask()\n{a} -> END",
      Side::Threaded);
  game.bind({.name = "ask", .type = TROUPE_ASYNC});
  must(troupe_builder_lockstep(game.builder));
  must(troupe_builder_seed(game.builder, 7));
  game.start();
  const troupe_flow_id jumper = game.spawn();
  const troupe_flow_id interrupted = game.spawn();
  static_cast<void>(game.spawn({.knot = "asking"}));
  const Tick tick;
  must(troupe_world_tick(game.world, tick, 0, TROUPE_WAIT));
  REQUIRE(troupe_tick_turn_count(tick) == 4);

  must(troupe_tick_choose(tick, troupe_turn_id_of(troupe_tick_turn(tick, 0)), 0));
  must(troupe_tick_jump(tick, jumper, "say", json("[1]")));
  must(troupe_tick_interrupt(tick, interrupted, "say", json("[2]")));
  must(troupe_tick_resolve(tick, troupe_turn_id_of(troupe_tick_turn(tick, 3)), json("3")));
  must(troupe_tick_jump(tick, 99, "say", nullptr));
  const Future future;
  must(troupe_world_tick(game.world, tick, 0, future));
  must(troupe_future_wait(future, TROUPE_FOREVER));
  std::string said;
  for (std::size_t index = 0; index < troupe_tick_turn_count(tick); ++index)
    said += text_of(troupe_tick_turn(tick, index));
  CHECK(said == "Go\n1\n2\n3\n");
  REQUIRE(troupe_tick_refused_count(tick) == 1);
  CHECK(troupe_tick_refused_flow(tick, 0) == 99);
  CHECK(troupe_tick_refused_code(tick, 0) != TROUPE_OK);
  CHECK(*troupe_tick_refused_message(tick, 0, nullptr) != '\0');
}

TEST_CASE("a failure that nobody waits for goes to on_error") {
  std::promise<std::string> heard;
  const auto on_error = [](void* user, const char* message) {
    static_cast<std::promise<std::string>*>(user)->set_value(message);
  };
  Game game("Hi.", Side::Threaded, {.on_error = on_error, .user = &heard});
  game.start();
  must(troupe_flow_jump(game.world, game.flow, "nowhere", nullptr, 0, nullptr, TROUPE_NO_WAIT));
  CHECK_THAT(heard.get_future().get(), Contains("nowhere"));

  game.runtime.reset();
  CHECK(troupe_variables_get(game.world, TROUPE_NO_FLOW, Value(), TROUPE_WAIT) == TROUPE_GONE);
}

TEST_CASE("threads share a world, and each has its own error") {
  Game game("VAR n = 0\n- (top)\n~ n++\n+ [Again] -> top", Side::Threaded);
  game.start();
  const auto play = [&](troupe_flow_id flow) {
    const Turn turn;
    troupe_flow_advance(game.world, flow, 0, turn, TROUPE_WAIT);
    for (int count = 1; count < 200; ++count)
      troupe_flow_choose(game.world, troupe_turn_id_of(turn), 0, 0, turn, TROUPE_WAIT);
    troupe_fail("of another thread");
  };
  troupe_error_clear();
  std::thread one(play, game.flow);
  std::thread other(play, game.spawn());
  one.join();
  other.join();
  CHECK(game.get("n") == "400");
  CHECK(troupe_error_code() == TROUPE_OK);
}

}  // namespace c_api

#endif
