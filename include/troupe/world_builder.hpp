#pragma once

#include <any>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <troupe/detail/bind.hpp>
#include <troupe/events.hpp>
#include <troupe/journal.hpp>
#include <troupe/limits.hpp>
#include <troupe/policy.hpp>
#include <troupe/story.hpp>

namespace troupe {

namespace detail {

inline constexpr std::size_t default_most_events = 100'000;

class Setup;
struct BuilderAccess;
struct CheckAccess;

/// What the first world of a plan has prepared for the next. A copy is empty, since its plan may come to differ.
struct Prepared {
  Prepared() = default;
  Prepared(const Prepared& /*other*/) {}
  Prepared& operator=(const Prepared& other) {
    if (this != &other) setups.clear();
    return *this;
  }
  ~Prepared() = default;

  std::mutex mutex;
  /// By the number of the thread that starts a world, so that threads do not write to one reference count.
  std::vector<std::shared_ptr<const Setup>> setups;
};

/// All that a world is made from, apart from its story.
struct WorldPlan {
  [[nodiscard]] const ErasedKind& kind(std::size_t index) const { return KindsAccess::at(kinds, index); }

  WorldPolicy policy;
  Limits limits;
  HandleKinds kinds;
  std::vector<Binding> bindings;
  std::vector<FallbackHandler> fallbacks;
  std::any context;
  std::optional<std::uint64_t> seed;
  std::function<void(Event)> on_event;
  Journal journal;
  JournalPlaces journal_places = JournalPlaces::Include;
  std::shared_ptr<Pump> event_pump;
  std::size_t most_events = default_most_events;
  bool lockstep = false;
  mutable Prepared prepared;
};

}  // namespace detail

/// Describes a world. `Runtime::world` and `troupe::direct` each give one, and it can start any number.
///
/// A binding is an ordinary callable. Its parameters are the story's arguments, as `bool`, numbers,
/// strings, `Value` or any of its alternatives, or an `optional` of those. Among them it may take a `Call&`,
/// or all the arguments as a `std::span<const Value>`. A query or action may also take any kinds'
/// `Registry<K>&`, and a kind's `Resource&` for each handle that it wants dereferenced. Its options are
/// `if_dead`, `pinned_to` and `OfKind`. Bindings that use no kind may run on several threads at once.
template <class World>
class WorldBuilder {
public:
  using Start = std::function<World(const Story&, const detail::WorldPlan&)>;

  WorldBuilder(Story story, Start start) : story_(std::move(story)), start_(std::move(start)) {}

  WorldBuilder& policy(WorldPolicy policy) { return set(edited().policy, std::move(policy)); }
  WorldBuilder& limits(const Limits& limits) { return set(edited().limits, limits); }

  /// Makes the flows' own seeds the same in every run. If random numbers are World, it is ink's `storySeed`.
  WorldBuilder& seed(std::uint64_t seed) { return set(edited().seed, seed); }

  /// The object that `HostContext::host` gives to kinds and bindings. It must outlive the world.
  template <class T>
  WorldBuilder& context(T& host) {
    return set(edited().context, &host);
  }

  /// Registers a kind. If it has a member `install(builder)`, that is called to add the kind's own bindings.
  template <HandleKind K>
  WorldBuilder& kind(K kind, Pinned pinned = {}) {
    if constexpr (requires { kind.install(*this); }) kind.install(*this);
    auto erased = std::make_shared<detail::TypedKind<K>>(std::move(kind));
    erased->pinned = std::move(pinned.pump);
    detail::KindsAccess::add(edited().kinds, std::move(erased));
    return *this;
  }

  WorldBuilder& pure(std::string name, auto function, auto... options) {
    return bind(detail::make_binding<BindingClass::Pure>(std::move(name), std::move(function), std::move(options)...));
  }
  WorldBuilder& query(std::string name, auto function, auto... options) {
    return bind(detail::make_binding<BindingClass::Query>(std::move(name), std::move(function), std::move(options)...));
  }
  WorldBuilder& action(std::string name, auto function, auto... options) {
    return bind(
        detail::make_binding<BindingClass::Action>(std::move(name), std::move(function), std::move(options)...));
  }

  /// Calls appear in `Turn::cues`.
  WorldBuilder& cue(const std::string& name) { return bind({.name = name, .type = BindingClass::Cue}); }
  /// `function` also gets each call, once the step can no longer run again and before its turn is answered.
  /// With `pinned_to`, it gets them in that loop's next `pump` or `drain`, and the turn does not wait.
  WorldBuilder& cue(std::string name, auto function, std::same_as<Pinned> auto... pinned) {
    return bind(detail::make_binding<BindingClass::Cue>(std::move(name), std::move(function), std::move(pinned)...));
  }

  /// The call appears in `Turn::call`, and the flow's `resolve` answers it.
  WorldBuilder& async(const std::string& name) { return bind({.name = name, .type = BindingClass::Async}); }
  /// `function` also gets each call, and may take a `Resolver` to answer it with later, from any thread.
  /// It can be pinned as a cue's can.
  WorldBuilder& async(std::string name, auto function, std::same_as<Pinned> auto... pinned) {
    return bind(detail::make_binding<BindingClass::Async>(std::move(name), std::move(function), std::move(pinned)...));
  }

  WorldBuilder& fallback(FallbackHandler handler = {}) {
    edited().fallbacks.push_back(std::move(handler));
    return *this;
  }

  /// Hears of every turn and dead handle, on the actor that it happened in. This is how wakings arrive.
  WorldBuilder& on_event(std::function<void(Event)> listener) { return set(edited().on_event, std::move(listener)); }
  /// Queues those events for a `FrameLoop` to drain, with the changes to variables that `World::observe` names.
  /// While `most_events` are waiting, and one more for each flow, steps are refused as `Limit` and wakings wait.
  WorldBuilder& events_to(const auto& loop, std::size_t most_events = detail::default_most_events) {
    edited().most_events = most_events;
    return set(edited().event_pump, pinned_to(loop).pump);
  }

  /// Hears of all that must be stored to keep a world across a crash. See journal.hpp.
  WorldBuilder& journal(Journal journal, JournalPlaces places = JournalPlaces::Include) {
    edited().journal_places = places;
    return set(edited().journal, std::move(journal));
  }

  /// The world moves in `World::tick`s: wakings and sweeps wait for the next one.
  WorldBuilder& lockstep() { return set(edited().lockstep, true); }

  /// Throws a `PolicyError`, or `BadBinding` with every external that is unbound or bound wrongly.
  [[nodiscard]] World start() const { return start_(story_, plan_); }

private:
  friend detail::BuilderAccess;
  friend detail::CheckAccess;

  detail::WorldPlan& edited() {
    plan_.prepared.setups.clear();
    return plan_;
  }

  WorldBuilder& set(auto& field, auto value) {
    field = std::move(value);
    return *this;
  }

  WorldBuilder& bind(detail::Binding binding) {
    edited().bindings.push_back(std::move(binding));
    return *this;
  }

  Story story_;
  Start start_;
  detail::WorldPlan plan_;
};

}  // namespace troupe
