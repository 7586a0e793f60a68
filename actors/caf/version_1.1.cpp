#include <mutex>
#include <utility>

#include <caf/action.hpp>
#include <caf/actor_clock.hpp>
#include <caf/detail/actor_system_access.hpp>
#include <caf/detail/test_coordinator.hpp>
#include <caf/disposable.hpp>
#include <caf/init_global_meta_objects.hpp>
#include <caf/scheduler.hpp>

#include "actors/caf/version.hpp"

namespace troupe::actors::version {
namespace {

/// `Workers` as CAF's scheduler.
class WorkerScheduler final : public caf::scheduler {
public:
  explicit WorkerScheduler(Workers& workers) : workers_(workers) {}

  void schedule(caf::resumable* job) override { workers_.push({job}); }
  void delay(caf::resumable* job) override { schedule(job); }
  void start() override {}
  void stop() override { workers_.stop(); }

private:
  Workers& workers_;
};

void install_scheduler(caf::actor_system& system, caf::actor_system_config& /*config*/, void* workers) {
  caf::detail::actor_system_access(system).scheduler(
      std::make_unique<WorkerScheduler>(*static_cast<Workers*>(workers)));
}

}  // namespace

ReturnAddress return_address(caf::strong_actor_ptr receiver, const caf::mailbox_element& element) {
  return {std::move(receiver), element.sender, element.mid};
}

bool answer(ReturnAddress address, caf::message message) {
  if (!address.sender) return false;
  address.sender->enqueue(
      caf::make_mailbox_element(std::move(address.receiver), address.id.response_id(), std::move(message)),
      ContextScope::of(*address.sender));
  return true;
}

void send(const caf::strong_actor_ptr& receiver, caf::message message) {
  receiver->enqueue(caf::make_mailbox_element(nullptr, caf::make_message_id(), std::move(message)),
                    ContextScope::of(*receiver));
}

std::unique_ptr<caf::actor_system> make_system(caf::actor_system_config& config, Workers* workers) {
  static std::once_flag registered;
  std::call_once(registered, caf::core::init_global_meta_objects);
  if (workers != nullptr) return std::make_unique<caf::actor_system>(config, install_scheduler, workers);
  return std::make_unique<caf::actor_system>(config.set("caf.scheduler.policy", "testing"));
}

// This version starts its own.
void start_clock(caf::actor_system& /*system*/) {}

std::deque<caf::resumable*>& test_jobs(caf::actor_system& system) {
  return static_cast<caf::detail::test_coordinator&>(system.scheduler()).jobs;
}

void schedule(caf::actor_system& system, caf::resumable* job) { system.scheduler().schedule(job); }
void schedule_next(Context& context, caf::resumable* job) { context.delay(job); }
Context* context_of(caf::actor_system& system) { return &system.scheduler(); }

void call_at(caf::actor_system& system, std::chrono::steady_clock::time_point time, std::function<void()> function) {
  system.clock().schedule(time, caf::make_single_shot_action(std::move(function)));
}

}  // namespace troupe::actors::version
