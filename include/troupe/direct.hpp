#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <troupe/save.hpp>
#include <troupe/spawn.hpp>
#include <troupe/world_builder.hpp>

namespace troupe {

namespace detail {
class DirectCore;
struct DirectFlowOwner;
}  // namespace detail

/// A flow that runs on the calling thread. Its calls are those of `Flow`, with plain results.
/// Destroying it despawns it. It shares its world's thread rule, and keeps the world alive.
class DirectFlow {
public:
  /// A flow at the start of a story, in a world of its own whose externals run their ink fallbacks.
  explicit DirectFlow(const Story& story, const SpawnOptions& options = {});
  DirectFlow(DirectFlow&& other) noexcept;
  DirectFlow& operator=(DirectFlow other) noexcept;
  ~DirectFlow();

  [[nodiscard]] FlowId id() const;
  [[nodiscard]] const std::string& key() const;
  [[nodiscard]] Status status() const;

  /// Nothing wakes a direct flow by itself: advancing one that sleeps, or whose offer may expire, checks its condition
  /// again.
  Turn advance(std::optional<Pace> pace = {});
  /// Advances a flow that sleeps, and blocks the thread for as long as time alone could wake it. If time
  /// cannot, the flow sleeps on, and the turn's id is still that of its latest turn.
  Turn wait(std::optional<Pace> pace = {});
  /// For a host that cannot block: how long until it should `advance` a flow that sleeps or whose offer may expire;
  /// or nothing, if time alone cannot move it on.
  [[nodiscard]] std::optional<Time> next_wake() const;
  Turn choose(const Pick& pick, Pace pace = Pace::Turn);
  Turn choose(const Choice& choice, Pace pace = Pace::Turn) { return choose(choice.pick, pace); }
  /// Picks among the choices of the latest turn, from 0.
  Turn choose(std::size_t index, Pace pace = Pace::Turn);

  /// As `advance`, but it writes the result over `turn`, which may be any flow's or a new one, and uses its memory
  /// again. A request that is refused leaves `turn` as it was.
  void advance_into(Turn& turn, std::optional<Pace> pace = {});
  /// The same for `choose`. The pick may be one of `turn`'s own.
  void choose_into(Turn& turn, const Pick& pick, Pace pace = Pace::Turn);
  void choose_into(Turn& turn, std::size_t index, Pace pace = Pace::Turn);

  Turn jump(std::string_view knot, std::vector<Value> arguments = {}, Pace pace = Pace::Turn);
  Turn interrupt(std::string_view knot, std::vector<Value> arguments = {}, Pace pace = Pace::Turn);
  CallResult call(std::string_view function, std::vector<Value> arguments = {});

  Turn resolve(const AsyncCall& call, Value result, std::optional<Pace> pace = {});
  Turn fail(const AsyncCall& call, std::string reason);
  Turn cancel(const AsyncCall& call);

  [[nodiscard]] Turn last_turn() const;
  Turn set_language(std::string_view tag);
  [[nodiscard]] std::string language() const;
  [[nodiscard]] Value get(std::string_view variable) const;
  void set(std::string_view variable, const Value& value);
  void set(std::map<std::string, Value> values);
  Value add(std::string_view variable, const Value& amount);
  Value subtract(std::string_view variable, const Value& amount);
  [[nodiscard]] std::map<std::string, Value> variables() const;
  [[nodiscard]] std::int32_t visits(std::string_view knot) const;
  void reset(const SpawnOptions& options = {});

  [[nodiscard]] Save save_flow_state(Recipes recipes = Recipes::Include) const;
  LoadResult load_flow_state(std::string_view save, const LoadOptions& options = {});

private:
  friend class DirectWorld;

  DirectFlow(std::shared_ptr<detail::DirectCore> world, const SpawnOptions& options);
  DirectFlow(std::shared_ptr<detail::DirectCore> world, std::unique_ptr<detail::DirectFlowOwner> owner);
  [[nodiscard]] detail::DirectFlowOwner& living() const;

  std::shared_ptr<detail::DirectCore> world_;
  std::unique_ptr<detail::DirectFlowOwner> owner_;
};

/// What loading a direct world gives.
struct DirectLoad {
  LoadResult loaded;
  std::vector<DirectFlow> flows;  ///< The saved flows that the host did not already hold.
};

/// A world with no runtime, actors or threads: the same interpreter, bindings and collection, on the
/// calling thread. One thread at a time may use it and its flows. Copies name the same world.
class DirectWorld {
public:
  [[nodiscard]] DirectFlow spawn(const SpawnOptions& options = {});
  // A template, or g++ 12 would take `{.knot = "a", .key = "b"}` for a string too.
  [[nodiscard]] DirectFlow spawn(const std::convertible_to<std::string_view> auto& knot,
                                 std::vector<Value> arguments = {}) {
    return spawn({.knot = std::string(knot), .arguments = std::move(arguments)});
  }

  [[nodiscard]] Value get(std::string_view variable) const;
  void set(std::string_view variable, const Value& value);
  void set(std::map<std::string, Value> values);
  Value add(std::string_view variable, const Value& amount);
  Value subtract(std::string_view variable, const Value& amount);
  [[nodiscard]] std::map<std::string, Value> variables() const;

  ObserverId observe(std::string_view variable, Observer observer);
  void unobserve(ObserverId id);

  /// Calls `function` with a kind's registry, and returns its result.
  template <HandleKind K>
  auto with_registry(auto&& function, std::string_view name = K::KIND) {
    const Visit visit(*core_, name, typeid(K));
    Registry<K> registry(visit.resources());
    return function(registry);
  }

  [[nodiscard]] Save save() const;
  /// As `World::load`. Afterwards, a flow that the save does not have answers `Gone`.
  DirectLoad load(std::string_view save, const LoadOptions& options = {});
  LoadResult reload(const Story& story, const LoadOptions& options = {});

  /// Drops every resource that nothing holds, as the end of any flow does.
  HandleRetentionMetrics collect();
  [[nodiscard]] HandleRetentionMetrics retention() const;

private:
  friend WorldBuilder<DirectWorld> direct(Story story);

  /// The host's use of one registry, from its start to its end.
  class Visit {
  public:
    Visit(detail::DirectCore& core, std::string_view name, std::type_index kind);
    Visit(const Visit&) = delete;
    Visit& operator=(const Visit&) = delete;
    ~Visit();

    [[nodiscard]] detail::Resources& resources() const { return resources_; }

  private:
    detail::DirectCore& core_;
    detail::Resources& resources_;
  };

  DirectWorld(const Story& story, const detail::WorldPlan& plan);

  std::shared_ptr<detail::DirectCore> core_;
};

/// Describes a world to play on the calling thread. Its `start` throws `InvalidArgument` for what needs a `Runtime`:
/// `lockstep`, `events_to` and anything pinned.
WorldBuilder<DirectWorld> direct(Story story);

}  // namespace troupe
