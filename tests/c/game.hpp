#pragma once

// A world to test the C API in.

#include <string>
#include <string_view>
#include <vector>

#include <catch2/catch.hpp>

#include <troupe/troupe.h>

#include "owners.hpp"

namespace c_api {

using Catch::Contains;

/// "ok", or the code's name and the message.
inline std::string outcome(troupe_code code) {
  return code == TROUPE_OK ? "ok" : std::string(troupe_code_name(code)) + ": " + troupe_error_message();
}

inline void must(troupe_code code) { REQUIRE(outcome(code) == "ok"); }

inline Value json(const char* text) {
  Value value;
  must(troupe_value_set_json(value, text, TROUPE_TO_NUL));
  return value;
}

/// It asserts nothing, so that a callback on a worker may use it.
inline std::string json_of(const troupe_value* value) {
  const Value text;
  return troupe_value_to_json(value, text) == TROUPE_OK ? troupe_value_string(text, nullptr) : troupe_error_message();
}

inline std::string text_of(const troupe_turn* turn) {
  std::string text;
  for (std::size_t line = 0; line < troupe_turn_line_count(turn); ++line)
    text.append(troupe_turn_line(turn, line, nullptr)).append("\n");
  return text;
}

inline Story compiled(std::string_view source) {
  Story story;
  must(story.from(
      [&](auto** made) { return troupe_story_from_source(source.data(), source.size(), "test.ink", nullptr, made); }));
  return story;
}

enum class Side { Direct, Threaded };

/// Runs the test once for each kind of world that this build has.
inline Side each_side() {
  const Side side = TROUPE_C_HAS_ACTORS ? GENERATE(Side::Direct, Side::Threaded) : Side::Direct;
  UNSCOPED_INFO((side == Side::Direct ? "direct" : "threaded"));
  return side;
}

struct Game {
  Game(std::string_view source, Side side, troupe_runtime_options options = {}) : story(compiled(source)) {
    options.size = sizeof options;
    options.threads = 2;
    if (side == Side::Threaded) must(runtime.from([&](auto** made) { return troupe_runtime_new(&options, made); }));
    must(builder.from([&](auto** made) { return troupe_builder_new(story, made); }));
  }

  void bind(troupe_binding binding) const {
    binding.size = sizeof binding;
    must(troupe_builder_bind(builder, &binding));
  }

  troupe_code try_start() {
    return world.from([&](auto** made) { return troupe_world_start(builder, runtime, made); });
  }

  /// Starts the world, with one flow.
  void start(const troupe_spawn_options& options = {}) {
    must(try_start());
    flow = spawn(options);
  }

  [[nodiscard]] troupe_flow_id spawn(troupe_spawn_options options = {}) const {
    options.size = sizeof options;
    troupe_flow_id spawned = TROUPE_NO_FLOW;
    must(troupe_world_spawn(world, &options, &spawned));
    return spawned;
  }

  [[nodiscard]] std::string after(troupe_code step) const {
    must(step);
    return text_of(turn) + troupe_turn_error(turn, nullptr);
  }

  std::string advance(troupe_pace pace = TROUPE_BY_TURN) {
    return after(troupe_flow_advance(world, flow, pace, turn, TROUPE_WAIT));
  }

  std::string choose(std::size_t choice, troupe_pace pace = TROUPE_BY_TURN) {
    return after(troupe_flow_choose(world, troupe_turn_id_of(turn), choice, pace, turn, TROUPE_WAIT));
  }

  std::string jump(const char* knot, const troupe_value* arguments = nullptr) {
    return after(troupe_flow_jump(world, flow, knot, arguments, TROUPE_BY_TURN, turn, TROUPE_WAIT));
  }

  [[nodiscard]] std::string get(const char* name) const {
    const Value value;
    must(troupe_variable_get(world, flow, name, value, TROUPE_WAIT));
    return json_of(value);
  }

  [[nodiscard]] std::string save() const {
    const Save saved;
    must(troupe_world_save(world, saved, TROUPE_WAIT));
    return troupe_save_data(saved, nullptr);
  }

  troupe_code load(const std::string& saved, const troupe_load_options* options = nullptr) {
    return troupe_world_load(world, saved.data(), saved.size(), options, report, TROUPE_WAIT);
  }

  Story story;
  Runtime runtime;
  Builder builder;
  World world;
  Turn turn;
  Report report;
  troupe_flow_id flow = TROUPE_NO_FLOW;
};

/// For `release`, with an int as `user`.
inline void count_call(void* user) { ++*static_cast<int*>(user); }

}  // namespace c_api
