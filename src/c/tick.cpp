#include <string>
#include <utility>
#include <vector>

#include <troupe/tick.hpp>

#include "c/request.hpp"

using namespace troupe;
using namespace troupe::c;

struct troupe_tick {  // NOLINT(readability-identifier-naming): C names it.
  std::vector<Move> moves;
  TickResult result;
};

namespace {

troupe_code add_move(const char* function, troupe_tick* tick, const auto& make) {
  return attempt(function, [&] { need(tick, "tick").moves.emplace_back(make()); });
}

const RefusedMove& refused_of(const troupe_tick* tick, std::size_t index) {
  return element(need(tick, "tick").result.refused, index, "refused move");
}

}  // namespace

troupe_tick* troupe_tick_new() { return make_empty<troupe_tick>(__func__); }
void troupe_tick_free(troupe_tick* tick) { delete tick; }

troupe_code troupe_tick_choose(troupe_tick* tick, troupe_turn_id offer, size_t choice) {
  return add_move(__func__, tick, [&] { return Pick{turn_id_in(offer), choice}; });
}

troupe_code troupe_tick_jump(troupe_tick* tick, troupe_flow_id flow, const char* knot, const troupe_value* arguments) {
  return add_move(__func__, tick,
                  [&] { return JumpMove{FlowId{flow}, std::string(text_in(knot, "knot")), arguments_in(arguments)}; });
}

troupe_code troupe_tick_interrupt(troupe_tick* tick, troupe_flow_id flow, const char* knot,
                                  const troupe_value* arguments) {
  return add_move(__func__, tick, [&] {
    return InterruptMove{FlowId{flow}, std::string(text_in(knot, "knot")), arguments_in(arguments)};
  });
}

troupe_code troupe_tick_resolve(troupe_tick* tick, troupe_turn_id call, const troupe_value* result) {
  return add_move(__func__, tick, [&] { return ResolveMove{turn_id_in(call), need(result, "result")}; });
}

troupe_code troupe_world_tick(troupe_world* world, troupe_tick* tick, troupe_pace pace, troupe_future* when) {
  return attempt(__func__, [&] {
    const Pace by = pace_in(pace).value_or(Pace::Turn);
    threaded_request(world, when, Into{&need(tick, "tick").result},
                     [&](auto& side) { return side.world.tick(std::exchange(tick->moves, {}), by); });
  });
}

size_t troupe_tick_turn_count(const troupe_tick* tick) {
  return inspect(__func__, [&] { return need(tick, "tick").result.turns.size(); });
}

const troupe_turn* troupe_tick_turn(const troupe_tick* tick, size_t index) {
  return inspect(__func__,
                 [&] { return view<const troupe_turn>(element(need(tick, "tick").result.turns, index, "turn")); });
}

size_t troupe_tick_refused_count(const troupe_tick* tick) {
  return inspect(__func__, [&] { return need(tick, "tick").result.refused.size(); });
}

troupe_flow_id troupe_tick_refused_flow(const troupe_tick* tick, size_t index) {
  return inspect(__func__, [&] { return id_of(refused_of(tick, index).flow); });
}

troupe_code troupe_tick_refused_code(const troupe_tick* tick, size_t index) {
  return inspect(__func__, [&] { return code_of(refused_of(tick, index).error.code()); });
}

const char* troupe_tick_refused_message(const troupe_tick* tick, size_t index, size_t* size) {
  return inspect_text(__func__, size, [&] { return refused_of(tick, index).error.what(); });
}
