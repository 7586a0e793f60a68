#include <string>
#include <utility>

#include "c/request.hpp"

using namespace troupe;
using namespace troupe::c;

namespace {

/// A request for a turn. `ask` takes a flow of either side.
void turn_request(troupe_world* world, troupe_flow_id flow, troupe_turn* turn, troupe_future* when, const auto& ask) {
  request(world, when, Into{output(turn, when, "turn")}, [&](auto& side) { return ask(side.flow(flow)); });
}

/// The same, for a step that a direct flow can `refill` the caller's turn with.
void refill_request(troupe_world* world, troupe_flow_id flow, troupe_turn* turn, troupe_future* when, const auto& ask,
                    const auto& refill) {
  Turn* const into = output(turn, when, "turn");
  request(world, when, Into{into}, [&](auto& side) {
    if constexpr (Direct<decltype(side)>) {
      into != nullptr ? refill(side.flow(flow), *into) : static_cast<void>(ask(side.flow(flow)));
    } else {
      return ask(side.flow(flow));
    }
  });
}

Pace pace_or_turn(troupe_pace pace) { return pace_in(pace).value_or(Pace::Turn); }
AsyncCall async_call_at(const troupe_turn_id& turn) { return {.turn = turn_id_in(turn)}; }

}  // namespace

troupe_code troupe_flow_advance(troupe_world* world, troupe_flow_id flow, troupe_pace pace, troupe_turn* turn,
                                troupe_future* when) {
  return attempt(__func__, [&] {
    const std::optional<Pace> by = pace_in(pace);
    refill_request(
        world, flow, turn, when, [&](auto&& one) { return one.advance(by); },
        [&](DirectFlow& one, Turn& into) { one.advance_into(into, by); });
  });
}

troupe_code troupe_flow_choose(troupe_world* world, troupe_turn_id offer, size_t choice, troupe_pace pace,
                               troupe_turn* turn, troupe_future* when) {
  return attempt(__func__, [&] {
    const Pick pick{turn_id_in(offer), choice};
    const Pace by = pace_or_turn(pace);
    refill_request(
        world, offer.flow, turn, when, [&](auto&& one) { return one.choose(pick, by); },
        [&](DirectFlow& one, Turn& into) { one.choose_into(into, pick, by); });
  });
}

troupe_code troupe_flow_jump(troupe_world* world, troupe_flow_id flow, const char* knot, const troupe_value* arguments,
                             troupe_pace pace, troupe_turn* turn, troupe_future* when) {
  return attempt(__func__, [&] {
    turn_request(world, flow, turn, when, [&](auto&& one) {
      return one.jump(std::string(text_in(knot, "knot")), arguments_in(arguments), pace_or_turn(pace));
    });
  });
}

troupe_code troupe_flow_interrupt(troupe_world* world, troupe_flow_id flow, const char* knot,
                                  const troupe_value* arguments, troupe_pace pace, troupe_turn* turn,
                                  troupe_future* when) {
  return attempt(__func__, [&] {
    turn_request(world, flow, turn, when, [&](auto&& one) {
      return one.interrupt(std::string(text_in(knot, "knot")), arguments_in(arguments), pace_or_turn(pace));
    });
  });
}

troupe_code troupe_flow_call(troupe_world* world, troupe_flow_id flow, const char* function,
                             const troupe_value* arguments, troupe_value* result, troupe_turn* said,
                             troupe_future* when) {
  return attempt(__func__, [&] {
    const auto store = [value = Into{output(result, when, "result")}, turn = Into{native(said)}](CallResult answer) {
      value(std::move(answer.value));
      turn({.lines = std::move(answer.lines),
            .cues = std::move(answer.cues),
            .utterances = std::move(answer.utterances)});
    };
    request(world, when, store, [&](auto& side) {
      return side.flow(flow).call(std::string(text_in(function, "function")), arguments_in(arguments));
    });
  });
}

troupe_code troupe_flow_resolve(troupe_world* world, troupe_turn_id call, const troupe_value* result, troupe_pace pace,
                                troupe_turn* turn, troupe_future* when) {
  return attempt(__func__, [&] {
    turn_request(world, call.flow, turn, when,
                 [&](auto&& one) { return one.resolve(async_call_at(call), need(result, "result"), pace_in(pace)); });
  });
}

troupe_code troupe_flow_fail(troupe_world* world, troupe_turn_id call, const char* reason, troupe_turn* turn,
                             troupe_future* when) {
  return attempt(__func__, [&] {
    turn_request(world, call.flow, turn, when,
                 [&](auto&& one) { return one.fail(async_call_at(call), std::string(text_in(reason, "reason"))); });
  });
}

troupe_code troupe_flow_cancel(troupe_world* world, troupe_turn_id call, troupe_turn* turn, troupe_future* when) {
  return attempt(__func__, [&] {
    turn_request(world, call.flow, turn, when, [&](auto&& one) { return one.cancel(async_call_at(call)); });
  });
}

troupe_code troupe_flow_last_turn(troupe_world* world, troupe_flow_id flow, troupe_turn* turn, troupe_future* when) {
  return attempt(__func__, [&] { turn_request(world, flow, turn, when, [](auto&& one) { return one.last_turn(); }); });
}

troupe_code troupe_flow_set_language(troupe_world* world, troupe_flow_id flow, const char* tag, troupe_turn* turn,
                                     troupe_future* when) {
  return attempt(__func__, [&] {
    request(world, when, Into{native(turn)},
            [&](auto& side) { return side.flow(flow).set_language(std::string(text_in(tag, "tag"))); });
  });
}

troupe_code troupe_flow_language(troupe_world* world, troupe_flow_id flow, troupe_value* tag, troupe_future* when) {
  return attempt(__func__, [&] {
    request(world, when, Into{output(tag, when, "tag")}, [&](auto& side) { return side.flow(flow).language(); });
  });
}

troupe_code troupe_flow_visits(troupe_world* world, troupe_flow_id flow, const char* knot, int32_t* visits,
                               troupe_future* when) {
  return attempt(__func__, [&] {
    request(world, when, Into{output(visits, when, "visits")},
            [&](auto& side) { return side.flow(flow).visits(std::string(text_in(knot, "knot"))); });
  });
}

troupe_code troupe_flow_key(troupe_world* world, troupe_flow_id flow, troupe_value* key) {
  return attempt(__func__,
                 [&] { on_either_side(world, [&](auto& side) { need(key, "key") = side.flow(flow).key(); }); });
}

troupe_code troupe_flow_reset(troupe_world* world, troupe_flow_id flow, const troupe_spawn_options* options,
                              troupe_future* when) {
  return attempt(__func__, [&] {
    request(world, when, NoOutput{}, [&](auto& side) { return side.flow(flow).reset(spawn_options_in(options)); });
  });
}

troupe_code troupe_flow_despawn(troupe_world* world, troupe_flow_id flow, troupe_future* when) {
  return attempt(__func__, [&] { request(world, when, NoOutput{}, [&](auto& side) { return side.despawn(flow); }); });
}

troupe_code troupe_flow_sleep_until(troupe_world* world, troupe_flow_id flow, const troupe_wake* wake,
                                    troupe_future* when) {
  return attempt(__func__, [&] {
    if (wake == nullptr)
      return threaded_request(world, when, NoOutput{}, [&](auto& side) { return side.flow(flow).cancel_sleep(); });
    threaded_request(world, when, NoOutput{}, [&](auto& side) { return side.flow(flow).sleep_until(wake_in(*wake)); });
  });
}

troupe_code troupe_flow_next_wake(troupe_world* world, troupe_flow_id flow, int64_t* delay) {
  return attempt(__func__, [&] {
    if (!need(world, "world").direct)
      refuse("a threaded world wakes its flows itself; take the waking from its events", TROUPE_WRONG_STATE);
    need(delay, "delay") = world->direct->flow(flow).next_wake().value_or(Time(TROUPE_FOREVER)).count();
  });
}
