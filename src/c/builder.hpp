#pragma once

#include <troupe/direct.hpp>
#include <troupe/troupe.h>

#include "c/kind.hpp"

struct troupe_builder {  // NOLINT(readability-identifier-naming): C names it.
  /// Its plan serves threaded worlds too.
  troupe::WorldBuilder<troupe::DirectWorld> described;
  troupe::c::CallbackKinds kinds = {};
};

/// What a builder's templates do for types that are known at compile time, C does to the plan itself.
struct troupe::detail::BuilderAccess {
  static WorldPlan& edit(troupe_builder& builder) { return builder.described.edited(); }

  static auto start_on(auto& runtime, const troupe_builder& builder) {
    const WorldBuilder<DirectWorld>& described = builder.described;
    return runtime.world(described.story_).start_(described.story_, described.plan_);
  }
};
