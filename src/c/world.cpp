#include "c/world.hpp"

#include <algorithm>
#include <functional>
#include <memory>
#include <utility>

#include <fmt/core.h>

#include "c/builder.hpp"
#include "c/events.hpp"
#include "c/request.hpp"

namespace troupe::c {

ThreadedSide& threaded_side(troupe_world& world, const char* cure) {
  if (world.direct) refuse(fmt::format("a direct world cannot do this; {}", cure), TROUPE_WRONG_STATE);
  if (!world.threaded) refuse("the world is being freed; do not use it from its last callbacks", TROUPE_GONE);
  return *world.threaded;
}

WakeCondition wake_in(const troupe_wake& wake) {
  const troupe_wake given = struct_in(&wake, "wake");
  return {.condition = {std::string(text_in(given.function, "wake->function")), arguments_in(given.arguments)},
          .knot = text_or_empty(given.knot),
          .policy = given.every_time != 0 ? WakePolicy::EveryTime : WakePolicy::Once};
}

SpawnOptions spawn_options_in(const troupe_spawn_options* options) {
  const troupe_spawn_options given = struct_in(options, "options");
  return {.knot = text_or_empty(given.knot),
          .arguments = arguments_in(given.arguments),
          .locals = variables_in(given.locals, "locals"),
          .key = text_or_empty(given.key),
          .seed = given.has_seed != 0 || given.seed != 0 ? std::optional(given.seed) : std::nullopt,
          .asleep_until = given.asleep_until != nullptr ? std::optional(wake_in(*given.asleep_until)) : std::nullopt,
          .language = text_or_empty(given.language)};
}

}  // namespace troupe::c

using namespace troupe;
using namespace troupe::c;

troupe_code troupe_world_start(const troupe_builder* builder, troupe_runtime* runtime, troupe_world** world) {
  return attempt(__func__, [&] {
    troupe_world*& made = cleared(world, "world");
    auto started = std::make_unique<troupe_world>(troupe_world{need(builder, "builder").kinds});
    if (runtime == nullptr) {
      started->direct = std::make_unique<DirectSide>(builder->described.start());
    } else {
      with_actors([&] { started->threaded = {detail::BuilderAccess::start_on(runtime->runtime, *builder)}; });
    }
    made = started.release();
  });
}

troupe_code troupe_world_free(troupe_world* world) {
  if (world == nullptr) return TROUPE_OK;
  return attempt(__func__, [&] {
    if (!world->direct) {
      ThreadedSide& side = threaded_side(*world);
      refuse_in_callback("free the world after it has returned");
      with_actors([&] { side.world.stop().get(); });
    } else if (world->direct->calls != 0) {
      refuse("a callback cannot free its own world; do that after it returns", TROUPE_WOULD_DEADLOCK);
    }
    world->direct.reset();  // First, so that the callbacks of its last resources find it gone.
    delete world;
  });
}

uint64_t troupe_world_id(const troupe_world* world) {
  return inspect(__func__, [&]() -> std::uint64_t {
    if (!need(world, "world").threaded) return 0;
    return with_actors([&] { return static_cast<std::uint64_t>(world->threaded->world.id()); });
  });
}

troupe_code troupe_world_spawn(troupe_world* world, const troupe_spawn_options* options, troupe_flow_id* flow) {
  return attempt(__func__, [&] {
    troupe_flow_id& spawned = need(flow, "flow");
    on_either_side(world, [&](auto& side) { spawned = side.spawn(spawn_options_in(options)); });
  });
}

troupe_code troupe_world_find(troupe_world* world, const char* key, troupe_flow_id* flow) {
  return attempt(__func__, [&] {
    std::optional<troupe_flow_id> found;
    on_either_side(world, [&](auto& side) { found = side.find(text_in(key, "key")); });
    if (!found) refuse(fmt::format("no flow has the key '{}'; spawn one with it", key), TROUPE_UNKNOWN_NAME);
    need(flow, "flow") = *found;
  });
}

troupe_code troupe_world_flows(troupe_world* world, troupe_flow_id* flows, size_t capacity, size_t* count) {
  return attempt(__func__, [&] {
    if (capacity != 0) need(flows, "flows");
    std::vector<troupe_flow_id> ids;
    on_either_side(world, [&](auto& side) { ids = side.flows(); });
    need(count, "count") = ids.size();
    std::copy_n(ids.begin(), std::min(capacity, ids.size()), flows);
  });
}

troupe_code troupe_world_observe(troupe_world* world, const char* name, troupe_event_fn on_change, void* user,
                                 troupe_release_fn release, uint64_t* observer) {
  return attempt(__func__, [&] {
    const Observer hear = [on_change, owned = own(user, release)](const VariableChange& change) {
      tell(on_change, owned.get(), change);
    };
    const std::string variable = text_or_empty(name);
    ObserverId id{};
    if (on_change != nullptr) {
      on_either_side(world, [&](auto& side) { id = side.world.observe(variable, hear); });
    } else {
      const ThreadedSide& side = threaded_side(need(world, "world"), "give on_change");
      id = with_actors([&] { return side.world.observe(variable); });
    }
    if (observer != nullptr) *observer = static_cast<std::uint64_t>(id);
  });
}

troupe_code troupe_world_unobserve(troupe_world* world, uint64_t observer) {
  return attempt(__func__,
                 [&] { on_either_side(world, [&](auto& side) { side.world.unobserve(ObserverId{observer}); }); });
}

troupe_code troupe_world_with_registry(troupe_world* world, const char* kind,
                                       troupe_code (*function)(void*, troupe_registry*, troupe_value*), void* user,
                                       troupe_value* result, troupe_future* when) {
  return attempt(__func__, [&] {
    need(function, "function");
    const CallbackKind& named = kind_named(need(world, "world").kinds, text_in(kind, "kind"));
    const auto visit = [named, function, user](Registry<CallbackKind>& resources) {
      troupe_registry registry{resources, &named, true};
      Value made;
      call_back([&] { return function(user, &registry, view<troupe_value>(made)); });
      return made;
    };
    request(world, when, Into{native(result)}, [&](auto& side) {
      if constexpr (Direct<decltype(side)>) {
        return side.world.template with_registry<CallbackKind>(std::cref(visit), named.KIND);
      } else {
        return side.world.template registry<CallbackKind>(named.KIND).with(visit);
      }
    });
  });
}

troupe_code troupe_world_collect(troupe_world* world, troupe_future* when) {
  return attempt(__func__, [&] { request(world, when, NoOutput{}, [](auto& side) { return side.world.collect(); }); });
}
