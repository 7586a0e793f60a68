#pragma once

// A host that uses the C API's shared library, with direct worlds.

#include <chrono>
#include <cstdint>
#include <string>
#include <vector>

#include <benchmark/benchmark.h>

#include <troupe/troupe.h>
#include <troupe/turn.hpp>

#include "c/owners.hpp"
#include "host.hpp"

namespace bench {

inline void must(troupe_code code) {
  if (code != TROUPE_OK) throw std::runtime_error(troupe_error_message());
}

class CCast {
public:
  CCast(const c_api::Builder& builder, std::size_t flows, const char* language = nullptr) : members_(flows) {
    must(world_.from([&](auto** made) { return troupe_world_start(builder, nullptr, made); }));
    const troupe_spawn_options options{.size = sizeof options, .language = language};
    for (Member& member : members_) must(troupe_world_spawn(world_, &options, &member.latest.flow));
  }

  /// Returns whether the flows have more to say in this turn.
  bool step(troupe::Pace pace = troupe::Pace::Turn) {
    for (Member& member : members_) {
      must(ask(member, pace == troupe::Pace::Line ? TROUPE_BY_LINE : TROUPE_BY_TURN));
      read(member);
    }
    return troupe_turn_status(turn_) == TROUPE_READY;
  }

  void observe_all(const c_api::Story& /*story*/) {
    const auto hear = [](void* /*user*/, const troupe_event* event) { benchmark::DoNotOptimize(event); };
    must(troupe_world_observe(world_, nullptr, hear, nullptr, nullptr, nullptr));
  }

  void set(const char* variable, int value) {
    const c_api::Value given;
    must(troupe_value_set_int(given, value));
    must(troupe_variable_set(world_, TROUPE_NO_FLOW, variable, given, TROUPE_WAIT));
  }

  /// Returns how many timers are left.
  std::size_t collect() {
    must(troupe_world_collect(world_, TROUPE_WAIT));
    std::size_t left = 0;
    const auto count = [](void* user, troupe_registry* timers, troupe_value* /*result*/) -> troupe_code {
      *static_cast<std::size_t*>(user) = troupe_registry_count(timers);
      return TROUPE_OK;
    };
    must(troupe_world_with_registry(world_, "Timer", count, &left, nullptr, TROUPE_WAIT));
    return left;
  }

  std::string save() {
    const c_api::Save save;
    must(troupe_world_save(world_, save, TROUPE_WAIT));
    return text_of(save);
  }
  void load(const std::string& save) {
    must(troupe_world_load(world_, save.data(), save.size(), nullptr, c_api::Report(), TROUPE_WAIT));
  }
  void reload(const c_api::Story& story) {
    must(troupe_world_reload(world_, story, nullptr, c_api::Report(), TROUPE_WAIT));
  }

  // These are of the first flow.
  bool holds(const char* variable, int value) {
    const c_api::Value held;
    must(troupe_variable_get(world_, first(), variable, held, TROUPE_WAIT));
    return troupe_value_int(held) == value;
  }
  std::string first_choice() {
    must(troupe_flow_last_turn(world_, first(), turn_, TROUPE_WAIT));
    require(troupe_turn_choice_count(turn_) > 0, "the flow offers no choice");
    return troupe_turn_choice(turn_, 0, nullptr);
  }
  std::string save_flow() {
    const c_api::Save save;
    must(troupe_flow_save(world_, first(), save, TROUPE_WAIT));
    return text_of(save);
  }
  void load_flow(const std::string& save) {
    must(troupe_flow_load(world_, first(), save.data(), save.size(), nullptr, c_api::Report(), TROUPE_WAIT));
  }

  Answer answer = Answer::PickFirst;

private:
  struct Member {
    troupe_turn_id latest = {};
    bool answers = false;  ///< That turn is an offer, which the cast will answer.
  };

  static std::string text_of(const troupe_save* save) {
    std::size_t size = 0;
    const char* data = troupe_save_data(save, &size);
    return {data, size};
  }

  [[nodiscard]] troupe_flow_id first() const { return members_.front().latest.flow; }

  troupe_code ask(const Member& member, troupe_pace pace) {
    if (!member.answers) return troupe_flow_advance(world_, member.latest.flow, pace, turn_, TROUPE_WAIT);
    if (answer == Answer::Interrupt)
      return troupe_flow_interrupt(world_, member.latest.flow, "aside", nullptr, pace, turn_, TROUPE_WAIT);
    return troupe_flow_choose(world_, member.latest, 0, pace, turn_, TROUPE_WAIT);
  }

  /// C has a turn's text only by asking for each piece, so that is a part of the step.
  void read(Member& member) {
    if (troupe_turn_status(turn_) == TROUPE_FAULTED) throw std::runtime_error(troupe_turn_error(turn_, nullptr));
    const std::size_t lines = troupe_turn_line_count(turn_);
    const std::size_t choices = troupe_turn_choice_count(turn_);
    for (std::size_t line = 0; line < lines; ++line) troupe_turn_line(turn_, line, nullptr);
    for (std::size_t choice = 0; choice < choices; ++choice) troupe_turn_choice(turn_, choice, nullptr);
    member = {troupe_turn_id_of(turn_), choices > 0 && answer != Answer::None};
  }

  c_api::World world_;
  c_api::Turn turn_;
  std::vector<Member> members_;
};

class CHost {
public:
  using Story = c_api::Story;
  using Cast = CCast;

  static Story load(const std::string& path) {
    Story story;
    must(story.from([&](auto** made) { return troupe_story_load(path.c_str(), nullptr, made); }));
    return story;
  }

  static void compile(const std::string& path) { must(troupe_compile(path.c_str(), nullptr, c_api::Value())); }

  static Story translate(const Story& story, const std::string& catalog) {
    const char* const path = catalog.c_str();
    Story translation;
    must(translation.from([&](auto** made) { return troupe_story_translate(story, &path, 1, nullptr, made); }));
    return translation;
  }

  static c_api::Builder builder(const Story& story, const Setup& setup = {}) {
    c_api::Builder builder;
    must(builder.from([&](auto** made) { return troupe_builder_new(story, made); }));
    must(troupe_builder_policy(builder, setup.shares ? TROUPE_POLICY_GLOBALS : TROUPE_POLICY_ISOLATED));
    if (setup.timers) add_timers(builder);
    if (setup.binds_add) bind(builder, {.name = "add", .type = TROUPE_PURE, .function = add, .parameters = "int, int"});
    if (setup.cues_sound) bind(builder, {.name = "sound", .type = TROUPE_CUE});
    return builder;
  }

private:
  static void bind(troupe_builder* builder, troupe_binding binding) {
    binding.size = sizeof binding;
    must(troupe_builder_bind(builder, &binding));
  }

  /// A kind of the host's own and not the standard one, so that its handles go through C's callbacks. A timer is the
  /// time at which it is due.
  static void add_timers(troupe_builder* builder) {
    const troupe_kind timers{.size = sizeof timers,
                             .name = "Timer",
                             .destroy = [](void* /*user*/, void* timer) { delete static_cast<std::int64_t*>(timer); },
                             .due = [](void* /*user*/, void* timer) { return *static_cast<std::int64_t*>(timer); }};
    must(troupe_builder_kind(builder, &timers));
    bind(builder, {.name = "timer_start", .type = TROUPE_ACTION, .function = start_timer, .kinds = "Timer"});
  }

  static troupe_code start_timer(void* /*user*/, troupe_call* call, troupe_value* result) {
    const std::chrono::nanoseconds length = std::chrono::seconds(troupe_value_int(troupe_call_argument(call, 0)));
    return troupe_registry_mint(troupe_call_registry(call, "Timer"),
                                new std::int64_t(troupe_call_now(call) + length.count()), result);
  }

  static troupe_code add(void* /*user*/, troupe_call* call, troupe_value* result) {
    return troupe_value_set_int(
        result, troupe_value_int(troupe_call_argument(call, 0)) + troupe_value_int(troupe_call_argument(call, 1)));
  }
};

}  // namespace bench
