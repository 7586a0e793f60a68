#pragma once

// Owners for the C API's objects.

#include <memory>

#include <troupe/troupe.h>

namespace c_api {

template <auto free>
struct Free {
  void operator()(auto* object) const { free(object); }
};

template <class T, auto free, T* (*make)() = nullptr>
class Owned {
public:
  Owned() {
    if constexpr (make != nullptr) object_.reset(make());
  }

  operator T*() const { return object_.get(); }
  void reset() { object_.reset(); }

  /// `start` fills a `**` output.
  troupe_code from(const auto& start) {
    T* made = nullptr;
    const troupe_code code = start(&made);
    object_.reset(made);
    return code;
  }

private:
  std::unique_ptr<T, Free<free>> object_;
};

using Builder = Owned<troupe_builder, troupe_builder_free>;
using Future = Owned<troupe_future, troupe_future_free, troupe_future_new>;
using Loop = Owned<troupe_loop, troupe_loop_free>;
using Report = Owned<troupe_report, troupe_report_free, troupe_report_new>;
using Runtime = Owned<troupe_runtime, troupe_runtime_free>;
using Save = Owned<troupe_save, troupe_save_free, troupe_save_new>;
using Story = Owned<troupe_story, troupe_story_free>;
using Tick = Owned<troupe_tick, troupe_tick_free, troupe_tick_new>;
using Turn = Owned<troupe_turn, troupe_turn_free, troupe_turn_new>;
using Value = Owned<troupe_value, troupe_value_free, troupe_value_new>;
using World = Owned<troupe_world, troupe_world_free>;

}  // namespace c_api
