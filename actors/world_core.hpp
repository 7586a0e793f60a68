#pragma once

#include <atomic>
#include <deque>
#include <memory>
#include <mutex>
#include <vector>

#include <troupe/future.hpp>

#include "actors/actor.hpp"
#include "actors/gate.hpp"
#include "actors/journal.hpp"
#include "actors/roster.hpp"
#include "actors/runtime_core.hpp"
#include "actors/subscribers.hpp"
#include "core/resource_store.hpp"
#include "core/setup.hpp"
#include "core/variables.hpp"
#include "vm/version.hpp"

namespace troupe::detail {
class OrphanRecipes;
}

namespace troupe::actors {

class CollectorActor;
class LoadCoordinator;
class RegistryActor;
class SaveCoordinator;
class WorldActor;

using detail::Reply;
using VersionPtr = std::shared_ptr<const vm::Version>;

/// A message that comes through the gate.
struct Request {
  Pass pass;
};

/// The last message to each of a world's actors. The world has stopped when every copy is destroyed.
struct Quit {
  std::shared_ptr<const void> stopped;
};

/// The newest version of a world's state. The world actor writes it, and any thread reads it.
class PublishedVersion {
public:
  void publish(VersionPtr version);

  /// Costs one load when `cached` is the newest already.
  void refresh(VersionPtr& cached) const {
    if (cached.get() != newest_.load(std::memory_order_acquire)) cached = get();
  }
  [[nodiscard]] VersionPtr get() const;

private:
  alignas(64) std::atomic<const vm::Version*> newest_{nullptr};
  mutable std::mutex mutex_;
  VersionPtr version_;
};

/// What one world's actors and the host's handles to it share. Any thread may use it, except as noted.
class WorldCore : public std::enable_shared_from_this<WorldCore> {
public:
  static std::shared_ptr<WorldCore> start(const std::shared_ptr<RuntimeCore>& runtime, const Story& story,
                                          const detail::WorldPlan& plan);
  WorldCore(std::shared_ptr<RuntimeCore> runtime, std::shared_ptr<const detail::Setup> setup);

  /// Sends a request through the gate.
  template <class Receiver, class Message>
  void submit(const std::shared_ptr<Receiver>& receiver, Message message, Lane lane) {
    message.pass = gate.try_enter();
    if (message.pass) {
      send(*receiver, std::move(message), lane);
      return detail::enter_host([] {});  // The caller may be the host's code.
    }
    gate.enter_later([receiver, lane, held = std::make_shared<Message>(std::move(message))](Pass pass) {
      held->pass = std::move(pass);
      send(*receiver, std::move(*held), lane);
    });
  }

  FlowPtr spawn(const SpawnOptions& options);
  /// Spawns a flow under its saved id, unless that is taken. `first` sends it a message before anyone can find it.
  FlowPtr restore(FlowId saved_id, std::string key, std::uint32_t flow_era,
                  const std::function<void(const FlowPtr&)>& first);
  /// Something that the flow's conditions read has changed.
  void wake(FlowId flow);
  void emit(Event event);
  [[nodiscard]] bool has_listener() const { return plan->on_event || plan->event_pump || !subscribers.empty(); }
  [[nodiscard]] bool superseded(const TurnId& turn) const;
  Future<void> stop();

  /// For a caller that has neither a pass nor the lease.
  [[nodiscard]] std::shared_ptr<const detail::Setup> current_setup() const;
  [[nodiscard]] vm::Holder* holder() const { return roots.get(); }

  const std::shared_ptr<RuntimeCore> runtime;
  const std::shared_ptr<const detail::WorldPlan> plan;
  const WorldId id;
  const std::uint64_t seed;
  const bool lockstep;
  const std::unique_ptr<JournalQueue> journal;  ///< Null unless the host keeps one.

  /// Read it with a pass or the lease. Change it with the lease, under `mutex`.
  std::shared_ptr<const detail::Setup> setup;
  std::shared_ptr<detail::OrphanRecipes> orphans;  ///< Read it with a pass or the lease, and change it with the lease.
  std::atomic<std::uint32_t> era{0};               ///< That of the last load of the whole world.
  std::atomic<std::uint32_t> save_mark{0};  ///< Counts the saves begun. It changes under `mutex` and the roster's lock.
  std::atomic<std::uint32_t> eras{0};       ///< Counts the loads, of single flows too.
  std::vector<std::shared_ptr<SaveCoordinator>> saves;  ///< Those still gathering. Use it under `mutex`.

  // These never change once the world has started. An actor lets go of the world when it quits.
  std::shared_ptr<WorldActor> world;
  std::vector<std::shared_ptr<RegistryActor>> registries;  ///< Numbered as in `Setup`.
  std::shared_ptr<CollectorActor> collector;               ///< These two are null in a world without kinds.
  std::shared_ptr<detail::RootSink> roots;

  std::deque<detail::RetentionCounters> retention;
  detail::Observers observers;
  Subscribers subscribers;
  Home home{static_cast<std::size_t>(id)};
  Gate gate;
  PublishedVersion version;
  Roster roster;
  mutable std::mutex mutex;

private:
  void launch();
  void shut_down(Lease lease);

  std::vector<Reply<void>> stop_replies_;
  bool stopping_ = false;
  bool stopped_ = false;
};

/// Fails a request that would pass the limit with this name.
void refuse_request(std::string_view limit, auto& reply) {
  reply(std::make_exception_ptr(Error(
      ErrorCode::Limit, "too many requests are unanswered; wait for some, or raise Limits::" + std::string(limit))));
}

/// Fails `reply` and returns true if the world has too many requests.
bool is_overloaded(const WorldCore& core, auto& reply) {
  const bool full = core.gate.is_loaded_with(core.plan->limits.world_requests);
  if (full) refuse_request("world_requests", reply);
  return full;
}

}  // namespace troupe::actors
