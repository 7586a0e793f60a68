#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <typeindex>
#include <vector>

#include <troupe/events.hpp>
#include <troupe/flow.hpp>
#include <troupe/registry.hpp>
#include <troupe/story.hpp>
#include <troupe/tick.hpp>

namespace troupe {

namespace actors {
class WorldCore;
}

template <HandleKind K>
class RegistryRef;

/// Whether a write by the host can withdraw a choice that is on offer, as another flow's write can. `Keep` lets picks
/// through as if the write had not been made.
enum class StaleChoices : std::uint8_t { Keep, Recheck };

/// A flow that was spawned from its save.
struct RestoredFlow {
  Flow flow;
  LoadResult loaded;
};

/// One story's shared state and its flows. Any thread may use it, and copies name the same world.
/// It lives until it is stopped or its runtime is destroyed; after that, each request is answered `Gone`.
class World {
public:
  [[nodiscard]] WorldId id() const;
  [[nodiscard]] Story story() const;

  /// The flow is `Ready`, and does nothing until it is advanced or ticked. Throws if the options do not
  /// fit the story, or the key is in use.
  Flow spawn(const SpawnOptions& options = {}) const;
  // A template, or g++ 12 would take `{.knot = "a", .key = "b"}` for a string too.
  Flow spawn(const std::convertible_to<std::string_view> auto& knot, std::vector<Value> arguments = {}) const {
    return spawn({.knot = std::string(knot), .arguments = std::move(arguments)});
  }

  [[nodiscard]] std::optional<Flow> find(std::string_view key) const;
  [[nodiscard]] std::optional<Flow> find(FlowId id) const;
  /// In the order spawned.
  [[nodiscard]] std::vector<Flow> flows() const;
  [[nodiscard]] std::size_t flow_count() const;

  /// A World variable. A Local one is reached through its flow.
  [[nodiscard]] Future<Value> get(std::string variable) const;
  /// Fails as `InvalidArgument` if a list's variable is given anything else, or a `LIST` an item of another.
  Future<void> set(std::string variable, Value value, StaleChoices choices = StaleChoices::Recheck) const;
  /// Sets them all in one commit, or fails and sets none.
  Future<void> set(std::map<std::string, Value> values, StaleChoices choices = StaleChoices::Recheck) const;
  /// Ink's `+=` and `-=`, with no step between the read and the write: a number to a number, or a `List` to a list.
  /// Each answers with the new value.
  Future<Value> add(std::string variable, Value amount, StaleChoices choices = StaleChoices::Recheck) const;
  Future<Value> subtract(std::string variable, Value amount, StaleChoices choices = StaleChoices::Recheck) const;
  [[nodiscard]] Future<std::map<std::string, Value>> variables() const;

  /// Tells `observer` once for each step or write that leaves a variable changed, before that is answered.
  /// An empty name means every variable. For World variables it runs on the world actor, in commit order.
  /// For Local ones it runs on each flow's actor, so perhaps on several threads at once.
  ObserverId observe(std::string_view variable, Observer observer) const;
  /// Makes each such change an `Event`.
  ObserverId observe(std::string_view variable) const;
  /// A call that has already begun may still finish.
  void unobserve(ObserverId id) const;

  [[nodiscard]] const HandleKinds& kinds() const;
  template <HandleKind K>
  [[nodiscard]] RegistryRef<K> registry(std::string_view name = K::KIND) const {
    return {*this, name};
  }

  /// Sweeps every resource that was unreachable when it was called, and answers when they are destroyed.
  Future<HandleRetentionMetrics> collect() const;
  [[nodiscard]] HandleRetentionMetrics retention() const;

  /// For a lockstep world: makes the moves, and advances each flow that is ready or has woken. They run
  /// in parallel, with the same result for any number of threads. Requests made before it finish first,
  /// and those made after it wait for it.
  Future<TickResult> tick(std::vector<Move> moves = {}, Pace pace = Pace::Turn) const;

  /// The world, its flows and its resources, as they are once the requests already made have finished.
  [[nodiscard]] Future<Save> save() const;
  /// Replaces all of those with a save, which may be one of C# ink or inkjs; or fails and changes nothing.
  /// A flow with the id and key of a saved one lives on as that one, and the others are despawned.
  /// Until it is answered, `spawn` throws `WrongState`.
  Future<LoadResult> load(std::string save, LoadOptions options = {}) const;
  /// Carries the world over to an edited story, as a save and a load would, and keeps its live resources.
  Future<LoadResult> reload(Story story, LoadOptions options = {}) const;

  // For a host that stores each flow, entry and recipe by itself.

  /// Spawns a flow from `Flow::save_flow_state`. It keeps its turn number, and its id unless that is in use.
  Future<RestoredFlow> spawn_saved(std::string save, std::string key, LoadOptions options = {}) const;
  /// The entries that have changed since a mark.
  [[nodiscard]] Future<WorldEntries> save_entries(EntryMark since = {}) const;
  /// Restores entries, each given as its `Save::json`, and leaves the rest of the world as it is.
  Future<LoadResult> load_entries(std::vector<std::string> entries, LoadOptions options = {}) const;
  /// A recipe for each token, in the same order, and then for each that those hold. It fails if a `save_key` throws.
  [[nodiscard]] Future<std::vector<Recipe>> recipes(std::vector<Handle> tokens) const;
  /// A handle that keeps the token alive, after rebuilding its resource if need be; or nothing, if it stays dead.
  [[nodiscard]] Future<std::optional<Handle>> restore(Recipe recipe) const;
  /// Answers once the journal has had the record of every request answered so far, and of all that those saw.
  [[nodiscard]] Future<void> journaled() const;

  /// Whether a load has replaced the state that a turn came from.
  [[nodiscard]] bool superseded(const TurnId& turn) const;

  /// Finishes the requests already made, despawns every flow and destroys every resource.
  Future<void> stop() const;

  bool operator==(const World&) const = default;

private:
  friend actors::RuntimeAccess;
  template <HandleKind K>
  friend class RegistryRef;

  explicit World(std::shared_ptr<actors::WorldCore> core) : core_(std::move(core)) {}

  /// Runs `work` on a kind's registry actor, and then `answer`. Throws `UnknownName`.
  void visit_registry(std::string_view name, std::type_index kind, std::function<void(detail::Resources&)> work,
                      std::function<void()> answer) const;

  /// Answers with what `function` makes of a kind's resources.
  template <class T, class Function>
  Future<T> with_resources(std::string_view name, std::type_index kind, Function function) const {
    struct Job {
      std::optional<Function> function;
      detail::Reply<T> reply;
      std::optional<Result<T>> result;
    };
    Future<T> future;
    const auto job = std::make_shared<Job>(Job{std::move(function), detail::Reply<T>(future), {}});
    const auto work = [job](detail::Resources& resources) {
      job->result.emplace(detail::Reply<T>::attempt([&] { return (*job->function)(resources); }));
      job->function.reset();  // The handles that it captured must not outlast the answer.
    };
    try {
      visit_registry(name, kind, work, [job] { job->reply(std::move(*job->result)); });
    } catch (const Error&) {
      job->reply(std::current_exception());
    }
    return future;
  }

  std::shared_ptr<actors::WorldCore> core_;
};

/// The host's way to one kind's registry actor. Any thread may use it.
template <HandleKind K>
class RegistryRef {
public:
  using Resource = typename K::Resource;

  RegistryRef(World world, std::string_view name) : world_(std::move(world)), name_(name) {}

  [[nodiscard]] const World& world() const { return world_; }
  /// The kind's.
  [[nodiscard]] const std::string& name() const { return name_; }

  /// Calls `function(Registry<K>&)` on the registry actor, as one atomic action, and answers with its result.
  template <class Function, class T = std::invoke_result_t<Function&, Registry<K>&>>
  Future<T> with(Function function) const {
    return world_.with_resources<T>(name_, typeid(K), [function = std::move(function)](auto& resources) mutable -> T {
      Registry<K> registry(resources);
      return function(registry);
    });
  }

  Future<Handle> mint(Resource resource) const {
    return with(
        [resource = std::move(resource)](Registry<K>& registry) mutable { return registry.mint(std::move(resource)); });
  }

  /// As `mint`, as a value for a story; or nothing, if this world does not know the kind.
  Future<std::optional<Value>> mint_value(Resource resource) const {
    if (world_.kinds().contains(name_)) {
      return with([resource = std::move(resource)](Registry<K>& registry) mutable {
        return std::optional<Value>(registry.mint(std::move(resource)));
      });
    }
    Future<std::optional<Value>> future;
    detail::Reply<std::optional<Value>>{future}(std::optional<Value>());
    return future;
  }

  /// A copy of the resource, or nothing if it is dead.
  [[nodiscard]] Future<std::optional<Resource>> get(Handle handle) const {
    return with([handle = std::move(handle)](const Registry<K>& registry) {
      const Resource* resource = registry.get(handle);
      return resource != nullptr ? std::optional(*resource) : std::nullopt;
    });
  }

  [[nodiscard]] Future<bool> contains(Handle handle) const {
    return with([handle = std::move(handle)](const Registry<K>& registry) { return registry.contains(handle); });
  }

  Future<std::optional<Resource>> remove(Handle handle) const {
    return with([handle = std::move(handle)](Registry<K>& registry) { return registry.remove(handle); });
  }

private:
  World world_;
  std::string name_;
};

}  // namespace troupe
