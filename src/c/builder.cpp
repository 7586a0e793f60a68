#include "c/builder.hpp"

#include <utility>

#include <fmt/core.h>

#include <troupe/timer.hpp>

#include "c/arguments.hpp"
#include "c/binding.hpp"
#include "c/events.hpp"
#include "c/runtime.hpp"

using namespace troupe;
using namespace troupe::c;

namespace {

detail::WorldPlan& plan_of(troupe_builder* builder) { return detail::BuilderAccess::edit(need(builder, "builder")); }

WorldPolicy preset(std::int32_t policy) {
  switch (policy) {
  case TROUPE_POLICY_GLOBALS: return WorldPolicy::globals();
  case TROUPE_POLICY_SHARED: return WorldPolicy::shared();
  case TROUPE_POLICY_ISOLATED: return WorldPolicy::isolated();
  default: refuse_constant("policy", policy);
  }
}

void set_limit(Limits& limits, std::int32_t limit, std::uint64_t most) {
  const auto set = [&]<class T>(T& member) {
    if (!std::in_range<T>(most)) refuse(fmt::format("{} does not fit in this limit's 32 bits; give less", most));
    member = static_cast<T>(most);
  };
  switch (limit) {
  case TROUPE_LIMIT_STEP_JUMPS: return set(limits.step_jumps);
  case TROUPE_LIMIT_CALL_DEPTH: return set(limits.call_depth);
  case TROUPE_LIMIT_STRING_BYTES: return set(limits.string_bytes);
  case TROUPE_LIMIT_OUTPUT_BYTES: return set(limits.output_bytes);
  case TROUPE_LIMIT_STACK_VALUES: return set(limits.stack_values);
  case TROUPE_LIMIT_COLLECTION_ITEMS: return set(limits.collection_items);
  case TROUPE_LIMIT_COLLECTION_DEPTH: return set(limits.collection_depth);
  case TROUPE_LIMIT_FLOW_REQUESTS: return set(limits.flow_requests);
  case TROUPE_LIMIT_WORLD_REQUESTS: return set(limits.world_requests);
  case TROUPE_LIMIT_INTERRUPTIONS: return set(limits.interruptions);
  case TROUPE_LIMIT_MEMORY_BYTES: return set(limits.memory_bytes);
  default: refuse_constant("limit", limit);
  }
}

}  // namespace

troupe_code troupe_builder_new(const troupe_story* story, troupe_builder** builder) {
  return attempt(__func__, [&] {
    troupe_builder*& made = cleared(builder, "builder");
    made = new troupe_builder{direct(need(story, "story"))};
  });
}

void troupe_builder_free(troupe_builder* builder) { delete builder; }

troupe_code troupe_builder_policy(troupe_builder* builder, int32_t policy) {
  return attempt(__func__, [&] {
    WorldPolicy& current = plan_of(builder).policy;
    WorldPolicy wanted = preset(policy);
    wanted.overrides = std::move(current.overrides);
    current = std::move(wanted);
  });
}

troupe_code troupe_builder_scope(troupe_builder* builder, const char* name, int32_t scope) {
  return attempt(__func__, [&] {
    if (scope != TROUPE_SCOPE_WORLD && scope != TROUPE_SCOPE_LOCAL) refuse_constant("scope", scope);
    plan_of(builder).policy.overrides[std::string(text_in(name, "name"))] =
        scope == TROUPE_SCOPE_WORLD ? Scope::World : Scope::Local;
  });
}

troupe_code troupe_builder_seed(troupe_builder* builder, uint64_t seed) {
  return attempt(__func__, [&] { plan_of(builder).seed = seed; });
}

troupe_code troupe_builder_limit(troupe_builder* builder, int32_t limit, uint64_t most) {
  return attempt(__func__, [&] { set_limit(plan_of(builder).limits, limit, most); });
}

troupe_code troupe_builder_kind(troupe_builder* builder, const troupe_kind* kind) {
  return attempt(__func__, [&] {
    const troupe_kind given = struct_in(&need(kind, "kind"), "kind");
    const CallbackKind callbacks(given, own(given.user, given.release));
    auto erased = std::make_shared<detail::TypedKind<CallbackKind>>(callbacks);
    erased->shows_handles = given.handles != nullptr;
    erased->pinned = pump_of(given.pinned_to);
    detail::KindsAccess::add(plan_of(builder).kinds, std::move(erased));
    builder->kinds.emplace(callbacks.KIND, callbacks);
  });
}

troupe_code troupe_builder_timers(troupe_builder* builder) {
  return attempt(__func__, [&] {
    WorldBuilder<DirectWorld> changed = need(builder, "builder").described;  // A refusal comes after its bindings.
    builder->described = changed.kind(Timer{});
  });
}

troupe_code troupe_builder_bind(troupe_builder* builder, const troupe_binding* binding) {
  return attempt(__func__, [&] {
    const troupe_binding given = struct_in(&need(binding, "binding"), "binding");
    UserData user = own(given.user, given.release);
    detail::WorldPlan& plan = plan_of(builder);
    plan.bindings.push_back(binding_from(given, std::move(user), builder->kinds));
  });
}

troupe_code troupe_builder_fallback(troupe_builder* builder, const char* name) {
  return attempt(__func__, [&] {
    need(builder, "builder").described.fallback(name != nullptr ? FallbackHandler{{name}} : FallbackHandler{});
  });
}

troupe_code troupe_builder_on_event(troupe_builder* builder, troupe_event_fn on_event, void* user,
                                    troupe_release_fn release) {
  return attempt(__func__, [&] {
    const UserData owned = own(user, release);
    need(on_event, "on_event");
    plan_of(builder).on_event = [on_event, owned](const Event& event) { tell(on_event, owned.get(), event); };
  });
}

troupe_code troupe_builder_events_to(troupe_builder* builder, troupe_loop* loop, size_t most_events) {
  return attempt(__func__, [&] {
    need(builder, "builder")
        .described.events_to(need(loop, "loop").loop, most_events != 0 ? most_events : detail::default_most_events);
  });
}

troupe_code troupe_builder_lockstep(troupe_builder* builder) {
  return attempt(__func__, [&] { need(builder, "builder").described.lockstep(); });
}
