#include "c/events.hpp"

#include "c/arguments.hpp"

namespace troupe::c {
namespace {

troupe_event event_of(const VariableChange& change) {
  return {.type = TROUPE_EVENT_VARIABLE,
          .flow = id_of(change.flow.value_or(FlowId{})),
          .variable = change.name.c_str(),
          .value = view<const troupe_value>(change.value)};
}

}  // namespace

void tell(troupe_event_fn callback, void* user, const Event& event) {
  troupe_event told{};
  Value dead_handle;
  if (const auto* turn = std::get_if<Turn>(&event.what)) {
    told = {.type = TROUPE_EVENT_TURN, .flow = id_of(turn->id.flow), .turn = view<const troupe_turn>(*turn)};
  } else if (const auto* dead = std::get_if<DeadHandleDeref>(&event.what)) {
    dead_handle = Handle(dead->kind, dead->id);
    told = {.type = TROUPE_EVENT_DEAD_HANDLE, .flow = id_of(dead->flow), .value = view<troupe_value>(dead_handle)};
  } else {
    told = event_of(std::get<VariableChange>(event.what));
  }
  told.world = static_cast<std::uint64_t>(event.world);
  told.woke = event.woke;
  told.superseded = event.superseded;
  told.restored = event.restored;
  callback(user, &told);
}

void tell(troupe_event_fn callback, void* user, const VariableChange& change) {
  const troupe_event told = event_of(change);
  callback(user, &told);
}

}  // namespace troupe::c
