#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include <troupe/future.hpp>

#include "actors/addresses.hpp"
#include "actors/admission.hpp"
#include "actors/backlog.hpp"
#include "actors/published_version.hpp"
#include "actors/runtime_core.hpp"
#include "actors/subscribers.hpp"
#include "core/environment.hpp"
#include "core/thread_number.hpp"

namespace troupe::actors {

using detail::Reply;

/// What one world's actors and the host's handles to it share: the `Environment`, which never changes; the actors'
/// addresses; admission; and the newest version. Each part keeps itself safe, so any thread may use them.
class WorldCore final : public detail::Environment, public std::enable_shared_from_this<WorldCore> {
public:
  static std::shared_ptr<WorldCore> start(const std::shared_ptr<RuntimeCore>& runtime, const Story& story,
                                          const detail::WorldPlan& plan);
  WorldCore(const std::shared_ptr<RuntimeCore>& runtime, const std::shared_ptr<const detail::Setup>& setup);

  [[nodiscard]] Time now() const override { return runtime->now(); }
  std::uint64_t entropy() override { return runtime->entropy(); }
  [[nodiscard]] std::uint64_t last_commit() const override { return version.get()->sequence; }
  [[nodiscard]] VersionPtr last_version() const override { return version.get(); }
  [[nodiscard]] bool has_listener() const override {
    return plan->on_event || plan->event_pump || !subscribers.empty();
  }
  void emit(Event event) override;
  void queue_call(detail::Pump& loop, FlowId flow, detail::Outbox::Entry&& call, bool first_of_step) override {
    backlog.add(loop, flow, std::move(call), first_of_step);
  }
  void fail_call(const Resolver& resolver, const std::string& reason) const override;
  /// Whether the host learns of a turn other than from its future.
  [[nodiscard]] bool hears_turns() const { return has_listener() || plan->journal; }

  FlowPtr spawn(const SpawnOptions& options);
  /// Spawns a flow under its saved id, unless that is taken. `first` sends it a message before anyone can find it.
  FlowPtr restore(FlowId saved_id, const std::string& key, std::uint32_t era,
                  const std::function<void(const FlowPtr&)>& first);
  /// Something that the flow's conditions read has changed. It checks them now, or in a lockstep world at the next
  /// tick.
  void wake(FlowId flow);
  /// A manual clock has moved on.
  void clock_moved();
  [[nodiscard]] bool superseded(const TurnId& turn) const;
  Future<void> stop();

  const std::shared_ptr<RuntimeCore> runtime;
  const bool lockstep;
  const std::uint8_t made_by = detail::number_of_this_thread();
  Addresses addresses;
  Admission admission;
  PublishedVersion version;
  Subscribers subscribers;
  Backlog backlog{*this};
  Affinity affinity{static_cast<std::size_t>(id)};

private:
  void shut_down(const Lease& lease);

  std::mutex stop_mutex_;
  std::vector<Reply<void>> stop_replies_;
  bool stopping_ = false;
  bool stopped_ = false;
};

}  // namespace troupe::actors
