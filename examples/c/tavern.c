// A story that holds one of the game's objects by a handle, through a save and a load.

#include <stdio.h>
#include <stdlib.h>

#include <troupe/troupe.h>

static void check(troupe_code code) {
  if (code == TROUPE_OK) return;
  fprintf(stderr, "%s\n", troupe_error_message());
  exit(1);
}

typedef struct Npc {
  char name[32];
  int health;
} Npc;

static Npc* new_npc(const char* name, int health) {
  Npc* npc = malloc(sizeof *npc);
  if (npc == NULL) return NULL;
  snprintf(npc->name, sizeof npc->name, "%s", name);
  npc->health = health;
  return npc;
}

// NOLINTBEGIN(misc-unused-parameters): C99 must name each parameter of a callback.

static void destroy_npc(void* user, void* resource) { free(resource); }

// The recipe is [name, health].
static troupe_code save_npc(void* user, void* resource, int64_t now, troupe_value* key) {
  const Npc* npc = resource;
  troupe_value* item = troupe_value_new();
  const int failed = troupe_value_set_array(key) || troupe_value_set_string(item, npc->name, TROUPE_TO_NUL) ||
                     troupe_value_append(key, item) || troupe_value_set_int(item, npc->health) ||
                     troupe_value_append(key, item);
  troupe_value_free(item);
  return failed ? troupe_error_code() : TROUPE_OK;
}

static troupe_code resolve_npc(void* user, const troupe_value* key, int64_t now, void** resource) {
  const char* name = troupe_value_string(troupe_value_item(key, 0), NULL);  // NULL if the save was tampered with.
  if (name != NULL) *resource = new_npc(name, troupe_value_int(troupe_value_item(key, 1)));
  return TROUPE_OK;
}

static troupe_code find_npc(void* user, troupe_call* call, troupe_value* result) {
  const char* name = troupe_value_string(troupe_call_argument(call, 0), NULL);
  return troupe_registry_mint(troupe_call_registry(call, "Npc"), new_npc(name, 10), result);
}

static troupe_code npc_name(void* user, troupe_call* call, troupe_value* result) {
  const Npc* npc = troupe_call_resource(call, 0);
  return troupe_value_set_string(result, npc->name, TROUPE_TO_NUL);
}

static troupe_code wound(void* user, troupe_call* call, troupe_value* result) {
  Npc* npc = troupe_call_resource(call, 0);
  npc->health -= troupe_value_int(troupe_call_argument(call, 1));
  if (npc->health > 0) {
    printf("(%s has %d left.)\n", npc->name, npc->health);
    return TROUPE_OK;
  }
  printf("(%s is gone.)\n", npc->name);
  return troupe_registry_remove(troupe_call_registry(call, "Npc"), troupe_call_argument(call, 0));
}

// NOLINTEND(misc-unused-parameters)

static void describe_npcs(troupe_builder* builder) {
  const troupe_kind kind = {
      .size = sizeof kind, .name = "Npc", .destroy = destroy_npc, .save_key = save_npc, .resolve = resolve_npc};
  check(troupe_builder_kind(builder, &kind));

  troupe_value* nobody = troupe_value_new();
  check(troupe_value_set_string(nobody, "Nobody", TROUPE_TO_NUL));
  const troupe_binding bindings[] = {
      {sizeof bindings[0], "find_npc", TROUPE_ACTION, find_npc, .parameters = "string", .kinds = "Npc"},
      {sizeof bindings[0], "npc_name", TROUPE_QUERY, npc_name, .parameters = "Npc", .if_dead = nobody},
      {sizeof bindings[0], "wound", TROUPE_ACTION, wound, .parameters = "Npc, int"},
  };
  for (size_t i = 0; i < 3; ++i) check(troupe_builder_bind(builder, &bindings[i]));
  troupe_value_free(nobody);
}

static void show(const troupe_turn* turn) {
  for (size_t i = 0; i < troupe_turn_line_count(turn); ++i) puts(troupe_turn_line(turn, i, NULL));
  fputs(troupe_turn_error(turn, NULL), stderr);
}

static void brawl(troupe_world* world, troupe_turn* turn) {
  check(troupe_flow_choose(world, troupe_turn_id_of(turn), 0, TROUPE_BY_TURN, turn, TROUPE_WAIT));
  show(turn);
}

static void load(troupe_world* world, const troupe_save* save, troupe_turn* turn) {
  troupe_report* report = troupe_report_new();
  troupe_value* losses = troupe_value_new();
  size_t size;
  const char* data = troupe_save_data(save, &size);
  check(troupe_world_load(world, data, size, NULL, report, TROUPE_WAIT));
  check(troupe_report_losses(report, losses));
  for (size_t i = 0; i < troupe_value_count(losses); ++i) puts(troupe_value_string(troupe_value_item(losses, i), NULL));

  troupe_flow_id player;
  check(troupe_world_find(world, "player", &player));
  check(troupe_flow_last_turn(world, player, turn, TROUPE_WAIT));  // Its choices, to show again.
  troupe_value_free(losses);
  troupe_report_free(report);
}

int main(void) {
  troupe_story* story;
  troupe_builder* builder;
  troupe_world* world;
  troupe_flow_id player;
  troupe_turn* turn = troupe_turn_new();
  troupe_save* save = troupe_save_new();
  check(troupe_story_load("tavern.ink", NULL, &story));
  check(troupe_builder_new(story, &builder));
  describe_npcs(builder);
  check(troupe_world_start(builder, NULL, &world));

  const troupe_spawn_options options = {.size = sizeof options, .key = "player"};
  check(troupe_world_spawn(world, &options, &player));
  check(troupe_flow_advance(world, player, TROUPE_BY_TURN, turn, TROUPE_WAIT));
  show(turn);
  check(troupe_world_save(world, save, TROUPE_WAIT));
  brawl(world, turn);

  puts("(Loading.)");
  load(world, save, turn);
  brawl(world, turn);
  brawl(world, turn);

  troupe_save_free(save);
  troupe_turn_free(turn);
  troupe_world_free(world);
  troupe_builder_free(builder);
  troupe_story_free(story);
  return 0;
}
