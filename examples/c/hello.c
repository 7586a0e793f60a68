// Plays a story on the calling thread, and takes the first choice each time.

#include <stdio.h>
#include <stdlib.h>

#include <troupe/troupe.h>

static void check(troupe_code code) {
  if (code == TROUPE_OK) return;
  fprintf(stderr, "%s\n", troupe_error_message());
  exit(1);
}

int main(void) {
  troupe_story* story;
  troupe_builder* builder;
  troupe_world* world;
  troupe_flow_id flow;
  troupe_turn* turn = troupe_turn_new();

  check(troupe_story_load("hello.ink", NULL, &story));
  check(troupe_builder_new(story, &builder));
  check(troupe_builder_fallback(builder, NULL));     // Externals run their ink functions.
  check(troupe_world_start(builder, NULL, &world));  // With no runtime, it is direct.
  check(troupe_world_spawn(world, NULL, &flow));

  check(troupe_flow_advance(world, flow, TROUPE_BY_TURN, turn, TROUPE_WAIT));
  for (;;) {
    for (size_t i = 0; i < troupe_turn_line_count(turn); ++i) puts(troupe_turn_line(turn, i, NULL));
    for (size_t i = 0; i < troupe_turn_choice_count(turn); ++i) printf("> %s\n", troupe_turn_choice(turn, i, NULL));
    if (troupe_turn_status(turn) != TROUPE_CHOOSING) break;
    check(troupe_flow_choose(world, troupe_turn_id_of(turn), 0, TROUPE_BY_TURN, turn, TROUPE_WAIT));
  }
  fputs(troupe_turn_error(turn, NULL), stderr);  // Empty, unless the story went wrong.

  troupe_turn_free(turn);
  troupe_world_free(world);
  troupe_builder_free(builder);
  troupe_story_free(story);
  return 0;
}
