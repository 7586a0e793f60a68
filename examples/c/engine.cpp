// A threaded world under a frame loop that never blocks, in C++ that is built with -fno-rtti -fno-exceptions.

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <thread>

#include <troupe/troupe.h>

#if defined(__cpp_rtti) || defined(__cpp_exceptions)
#error "This example shows that the C API needs neither RTTI nor exceptions, so build it without them."
#endif

namespace {

void check(troupe_code code) {
  if (code == TROUPE_OK) return;
  std::fprintf(stderr, "%s\n", troupe_error_message());
  std::exit(1);
}

struct Game {
  troupe_world* world = nullptr;
  bool playing = true;
};

troupe_code open_gate(void* /*user*/, troupe_call* /*call*/, troupe_value* /*result*/) {
  std::puts("(The gate opens.)");  // It is pinned, so this is the game's thread.
  return TROUPE_OK;
}

void on_event(void* user, const troupe_event* event) {
  Game& game = *static_cast<Game*>(user);
  const troupe_turn* turn = event->turn;
  // After a load, a superseded turn is out of date, and a restored one has only cues, of which this story has none.
  if (turn == nullptr || event->superseded != 0 || event->restored != 0) return;
  for (size_t i = 0; i < troupe_turn_line_count(turn); ++i) std::puts(troupe_turn_line(turn, i, nullptr));
  game.playing = troupe_turn_status(turn) == TROUPE_CHOOSING;
  if (game.playing)
    check(troupe_flow_choose(game.world, troupe_turn_id_of(turn), 0, TROUPE_BY_TURN, nullptr, TROUPE_NO_WAIT));
}

void render() { std::this_thread::sleep_for(std::chrono::milliseconds(16)); }

void save_without_blocking(troupe_world* world, troupe_loop* loop) {
  troupe_save* save = troupe_save_new();
  troupe_future* saving = troupe_future_new();
  check(troupe_world_save(world, save, saving));
  troupe_code code = TROUPE_PENDING;
  while (code == TROUPE_PENDING) {
    check(troupe_loop_pump(loop, 2'000'000));
    render();
    code = troupe_future_wait(saving, 0);
  }
  check(code);
  std::printf("(Saved %zu bytes.)\n", std::strlen(troupe_save_data(save, nullptr)));
  troupe_future_free(saving);
  troupe_save_free(save);
}

}  // namespace

int main() {
  troupe_story* story = nullptr;
  troupe_builder* builder = nullptr;
  check(troupe_story_load("hello.ink", nullptr, &story));
  check(troupe_builder_new(story, &builder));

  Game game;
  troupe_loop* loop = nullptr;
  troupe_runtime* runtime = nullptr;
  check(troupe_loop_new(&loop));
  check(troupe_runtime_new(nullptr, &runtime));
  troupe_binding gate = {sizeof gate, "open_gate", TROUPE_ACTION, open_gate};
  gate.pinned_to = loop;
  check(troupe_builder_bind(builder, &gate));
  check(troupe_builder_events_to(builder, loop, 0));
  check(troupe_world_start(builder, runtime, &game.world));

  troupe_flow_id flow = TROUPE_NO_FLOW;
  check(troupe_world_spawn(game.world, nullptr, &flow));
  check(troupe_flow_advance(game.world, flow, TROUPE_BY_TURN, nullptr, TROUPE_NO_WAIT));
  while (game.playing) {
    check(troupe_loop_drain(loop, 2'000'000, on_event, &game));  // For at most 2 ms.
    render();
  }
  save_without_blocking(game.world, loop);

  troupe_world_free(game.world);
  troupe_runtime_free(runtime);
  troupe_loop_free(loop);
  troupe_builder_free(builder);
  troupe_story_free(story);
}
