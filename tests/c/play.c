// `troupe play --json` and `troupe compile`, written in C99 on the C API, for the conformance corpus to check.
//
// usage: c_play play STORY [--json] [--seed N] [--by-line] [--load FILE] [--save FILE]
//        c_play compile STORY -o FILE

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <troupe/troupe.h>

typedef struct Command {
  const char* story;
  const char* output;
  const char* load;
  const char* save;
  troupe_spawn_options spawn;
  troupe_pace pace;
} Command;

static void check(troupe_code code) {
  if (code == TROUPE_OK) return;
  fprintf(stderr, "%s\n", troupe_error_message());
  exit(1);
}

static void print_string(const char* text, size_t size) {
  troupe_value* value = troupe_value_new();
  check(troupe_value_set_string(value, text, size));
  check(troupe_value_to_json(value, value));
  fputs(troupe_value_string(value, NULL), stdout);
  troupe_value_free(value);
}

/// The accessors of a line, or of a choice.
typedef struct Part {
  const char* key;
  const char* (*text)(const troupe_turn*, size_t, size_t*);
  size_t (*tag_count)(const troupe_turn*, size_t);
  const char* (*tag)(const troupe_turn*, size_t, size_t, size_t*);
} Part;

static void print_part(const Part* part, const troupe_turn* turn, size_t index) {
  size_t size = 0;
  const char* text = part->text(turn, index, &size);
  printf("{\"%s\":", part->key);
  print_string(text, size);
  fputs(",\"tags\":[", stdout);
  for (size_t tag = 0; tag < part->tag_count(turn, index); ++tag) {
    if (tag != 0) putchar(',');
    text = part->tag(turn, index, tag, &size);
    print_string(text, size);
  }
  fputs("]}", stdout);
}

static void print_lines(const troupe_turn* turn) {
  const Part line = {"line", troupe_turn_line, troupe_turn_line_tag_count, troupe_turn_line_tag};
  for (size_t index = 0; index < troupe_turn_line_count(turn); ++index) {
    print_part(&line, turn, index);
    putchar('\n');
  }
}

static void print_stop(const troupe_turn* turn) {
  const Part choice = {"text", troupe_turn_choice, troupe_turn_choice_tag_count, troupe_turn_choice_tag};
  if (troupe_turn_status(turn) == TROUPE_CHOOSING) {
    fputs("{\"choices\":[", stdout);
    for (size_t index = 0; index < troupe_turn_choice_count(turn); ++index) {
      if (index != 0) putchar(',');
      print_part(&choice, turn, index);
    }
    puts("]}");
  } else if (troupe_turn_status(turn) == TROUPE_FAULTED) {
    fputs("{\"error\":", stdout);
    print_string(troupe_turn_error(turn, NULL), TROUPE_TO_NUL);
    puts("}");
  } else if (troupe_turn_status(turn) == TROUPE_ENDED) {
    puts("{\"end\":true}");
  }
}

/// Gives the flow, and its turn as it stands.
static troupe_flow_id begin(const Command* command, troupe_world* world, troupe_save* save, troupe_turn* turn) {
  troupe_flow_id flow = TROUPE_NO_FLOW;
  if (command->load != NULL) {
    size_t size = 0;
    size_t flows = 0;
    check(troupe_save_read(save, command->load));
    const char* data = troupe_save_data(save, &size);
    check(troupe_world_load(world, data, size, NULL, NULL, TROUPE_WAIT));
    check(troupe_world_flows(world, &flow, 1, &flows));
  } else {
    check(troupe_world_spawn(world, &command->spawn, &flow));
  }
  check(troupe_flow_last_turn(world, flow, turn, TROUPE_WAIT));
  return flow;
}

static int play(const Command* command) {
  troupe_story* story = NULL;
  troupe_builder* builder = NULL;
  troupe_world* world = NULL;
  troupe_turn* turn = troupe_turn_new();
  troupe_save* save = troupe_save_new();
  check(troupe_story_load(command->story, NULL, &story));
  check(troupe_builder_new(story, &builder));
  check(troupe_builder_fallback(builder, NULL));
  check(troupe_world_start(builder, NULL, &world));

  const troupe_flow_id flow = begin(command, world, save, turn);
  for (char typed[32];; print_lines(turn)) {
    print_stop(turn);
    if (troupe_turn_status(turn) == TROUPE_READY) {
      check(troupe_flow_advance(world, flow, command->pace, turn, TROUPE_WAIT));
    } else if (troupe_turn_status(turn) == TROUPE_CHOOSING && fgets(typed, sizeof typed, stdin) != NULL) {
      const size_t choice = strtoul(typed, NULL, 10) - 1;
      check(troupe_flow_choose(world, troupe_turn_id_of(turn), choice, command->pace, turn, TROUPE_WAIT));
    } else {
      break;
    }
  }
  if (command->save != NULL) {
    check(troupe_world_save(world, save, TROUPE_WAIT));
    check(troupe_save_write(save, command->save));
  }

  const int faulted = troupe_turn_status(turn) == TROUPE_FAULTED;
  troupe_save_free(save);
  troupe_turn_free(turn);
  troupe_world_free(world);
  troupe_builder_free(builder);
  troupe_story_free(story);
  return faulted;
}

static int compile(const Command* command) {
  troupe_value* json = troupe_value_new();
  check(troupe_compile(command->story, NULL, json));
  FILE* file = fopen(command->output, "wb");
  int written = file != NULL && fputs(troupe_value_string(json, NULL), file) != EOF;
  if (file != NULL && fclose(file) != 0) written = 0;
  if (!written) perror(command->output);
  troupe_value_free(json);
  return !written;
}

static int usage(void) {
  fputs("usage: c_play play STORY [--seed N] [--by-line] [--load FILE] [--save FILE], or compile STORY -o FILE\n",
        stderr);
  return 2;
}

int main(int argc, char** argv) {
  if (argc < 3) return usage();
  Command command = {.story = argv[2], .spawn = {.size = sizeof command.spawn}, .pace = TROUPE_BY_TURN};
  for (int at = 3; at < argc; ++at) {
    const char* flag = argv[at];
    if (strcmp(flag, "--json") == 0) continue;
    if (strcmp(flag, "--by-line") == 0) {
      command.pace = TROUPE_BY_LINE;
      continue;
    }
    if (++at == argc) return usage();
    if (strcmp(flag, "--seed") == 0) {
      command.spawn.has_seed = 1;
      command.spawn.seed = (int32_t)strtol(argv[at], NULL, 10);
    } else if (strcmp(flag, "--load") == 0) {
      command.load = argv[at];
    } else if (strcmp(flag, "--save") == 0) {
      command.save = argv[at];
    } else if (strcmp(flag, "-o") == 0) {
      command.output = argv[at];
    } else {
      return usage();
    }
  }
  if (strcmp(argv[1], "play") == 0) return play(&command);
  return strcmp(argv[1], "compile") == 0 && command.output != NULL ? compile(&command) : usage();
}
