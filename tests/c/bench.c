// The plays of `troupe bench --scope isolated`, one at a time, through the C API. It is a peer for `./dev bench`.
//
// usage: c_bench STORY PLAYS TURNS play|threaded

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <troupe/troupe.h>

typedef struct Tally {
  size_t turns;
  size_t lines;
  size_t bytes;
} Tally;

static void check(troupe_code code) {
  if (code == TROUPE_OK) return;
  fprintf(stderr, "%s\n", troupe_error_message());
  exit(1);
}

static double seconds_now(void) {
  struct timespec now;
  timespec_get(&now, TIME_UTC);
  return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static void play(troupe_world* world, troupe_turn* turn, uint32_t seed, size_t turns_left, Tally* tally) {
  const troupe_spawn_options options = {.size = sizeof options, .seed = (int32_t)seed};
  uint32_t random = seed * 2654435761U;
  troupe_flow_id flow = TROUPE_NO_FLOW;
  check(troupe_world_spawn(world, &options, &flow));
  check(troupe_flow_advance(world, flow, TROUPE_BY_TURN, turn, TROUPE_WAIT));
  for (;;) {
    ++tally->turns;
    for (size_t line = 0, lines = troupe_turn_line_count(turn); line < lines; ++line) {
      size_t size = 0;
      troupe_turn_line(turn, line, &size);
      tally->lines += size != 0;
      tally->bytes += size;
    }
    const uint32_t choices = (uint32_t)troupe_turn_choice_count(turn);
    if (--turns_left == 0 || choices == 0) break;
    random = random * 1664525U + 1013904223U;
    check(troupe_flow_choose(world, troupe_turn_id_of(turn), (random >> 16) % choices, TROUPE_BY_TURN, turn,
                             TROUPE_WAIT));
  }
  check(troupe_flow_despawn(world, flow, TROUPE_WAIT));
}

int main(int argc, char** argv) {
  if (argc != 5 || (strcmp(argv[4], "play") != 0 && strcmp(argv[4], "threaded") != 0)) {
    fputs("usage: c_bench STORY PLAYS TURNS play|threaded\n", stderr);
    return 2;
  }
  const troupe_runtime_options one_thread = {.size = sizeof one_thread, .threads = 1};
  troupe_runtime* runtime = NULL;
  troupe_story* story = NULL;
  troupe_builder* builder = NULL;
  troupe_world* world = NULL;
  troupe_turn* turn = troupe_turn_new();
  if (strcmp(argv[4], "threaded") == 0) check(troupe_runtime_new(&one_thread, &runtime));
  check(troupe_story_load(argv[1], NULL, &story));
  check(troupe_builder_new(story, &builder));
  check(troupe_builder_policy(builder, TROUPE_POLICY_ISOLATED));
  check(troupe_builder_fallback(builder, NULL));
  check(troupe_builder_timers(builder));
  check(troupe_world_start(builder, runtime, &world));

  const size_t plays = strtoul(argv[2], NULL, 10);
  const size_t turns = strtoul(argv[3], NULL, 10);
  Tally tally = {0};
  const double start = seconds_now();
  for (uint32_t seed = 1; seed <= plays; ++seed) play(world, turn, seed, turns, &tally);
  printf("{\"seconds\":%f,\"turns\":%zu,\"lines\":%zu,\"bytes\":%zu}\n", seconds_now() - start, tally.turns,
         tally.lines, tally.bytes);

  troupe_turn_free(turn);
  troupe_world_free(world);
  troupe_builder_free(builder);
  troupe_story_free(story);
  troupe_runtime_free(runtime);
  return 0;
}
