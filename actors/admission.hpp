#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include <troupe/detail/host_scope.hpp>

#include "actors/actor.hpp"
#include "actors/cache_line.hpp"
#include "actors/gate.hpp"
#include "actors/pending_saves.hpp"
#include "core/eras.hpp"
#include "core/recipes.hpp"
#include "core/setup.hpp"

namespace troupe::actors {

/// A message that comes through the gate.
struct Request {
  Pass pass;
};

/// The way into a world, and what only a load replaces. A load has the lease, so that is safe to read with any
/// permit, and each function here asks for the one that it needs. Any thread may use it.
class Admission {
public:
  /// `on_quiet` is the gate's.
  Admission(std::shared_ptr<const detail::Setup> setup, std::function<void()> on_quiet, const System& system)
      : gate(std::move(on_quiet), system.workers()),
        reporter_(system.reporter()),
        most_requests_(setup->plan->limits.world_requests),
        setup_(std::move(setup)) {}

  /// Fails a request on the thread that made it, where nothing else says which runtime to report that to.
  void refuse(auto& reply, const std::exception_ptr& error) const {
    const detail::HostScope scope(reporter_);
    reply(error);
  }

  /// Fails a request that would pass the limit with this name.
  void refuse_past(std::string_view limit, auto& reply) const {
    refuse(reply, std::make_exception_ptr(Error(
                      ErrorCode::Limit,
                      "too many requests are unanswered; wait for some, or raise Limits::" + std::string(limit))));
  }

  /// Fails `reply` and returns true if the world has too many requests.
  bool refuses(auto& reply) const {
    const bool full = gate.is_loaded_with(most_requests_);
    if (full) refuse_past("world_requests", reply);
    return full;
  }

  /// Sends a request with a pass, now or when the gate opens.
  template <class Receiver, class Message>
    requires std::is_base_of_v<Request, Message>
  void submit(const std::shared_ptr<Receiver>& receiver, Message&& message, Lane lane) {
    message.pass = gate.try_enter();
    if (message.pass) {
      send(*receiver, std::forward<Message>(message), lane);
      return detail::enter_host([] {});  // To return may be to enter the host's code.
    }
    const auto held = detail::insist([&] { return std::make_shared<Message>(std::forward<Message>(message)); });
    const auto send_later = [receiver, lane, held](Pass pass) {
      held->pass = std::move(pass);
      send(*receiver, std::move(*held), lane);
    };
    gate.enter_later(detail::insist([&] { return std::function<void(Pass)>(send_later); }));
  }

  /// Calls `work` with a pass, now or when the gate opens.
  void with_pass(std::function<void(Pass)> work);

  [[nodiscard]] const std::shared_ptr<const detail::Setup>& setup(const Permit& /*permit*/) const { return setup_; }
  /// For a caller with no permit, who may find that a load has replaced it by the time that it is used.
  [[nodiscard]] std::shared_ptr<const detail::Setup> latest_setup() const;
  [[nodiscard]] const std::shared_ptr<detail::OrphanRecipes>& orphans(const Permit& /*permit*/) const {
    return orphans_;
  }
  /// Returns the setup that it replaces.
  std::shared_ptr<const detail::Setup> replace(const Lease& lease, std::shared_ptr<const detail::Setup> setup,
                                               std::shared_ptr<detail::OrphanRecipes> orphans);

  /// That of the last load of the whole world.
  [[nodiscard]] std::uint32_t era() const { return era_; }
  std::uint32_t begin_flow_era(const Permit& /*permit*/) { return eras_.begin(); }
  std::uint32_t begin_world_era(const Lease& /*lease*/) { return era_ = eras_.begin(); }

  Gate gate;
  PendingSaves saves;

private:
  const detail::ErrorReporter* reporter_;
  const std::size_t most_requests_;
  std::shared_ptr<const detail::Setup> setup_;
  std::shared_ptr<detail::OrphanRecipes> orphans_ = std::make_shared<detail::OrphanRecipes>();
  detail::Eras eras_{*setup_->plan};
  std::atomic<std::uint32_t> era_{eras_.begin()};
  [[maybe_unused]] CacheLineGap before_setup_mutex_{};
  mutable std::mutex setup_mutex_;  // Every spawn takes it, so it is kept off the line that steps read.
};

}  // namespace troupe::actors
