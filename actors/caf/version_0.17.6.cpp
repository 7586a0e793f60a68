#include <thread>
#include <utility>

#include <caf/detail/thread_safe_actor_clock.hpp>
#include <caf/make_actor.hpp>
#include <caf/scheduler/abstract_coordinator.hpp>
#include <caf/scheduler/test_coordinator.hpp>

#include "actors/caf/version.hpp"

namespace troupe::actors::version {
namespace {

/// `Workers` as CAF's scheduler, which in this version also runs the clock.
class WorkerScheduler final : public caf::scheduler::abstract_coordinator {
public:
  WorkerScheduler(caf::actor_system& system, Workers& workers) : abstract_coordinator(system), workers_(workers) {}

  void enqueue(caf::resumable* job) override { workers_.push({job}); }
  caf::actor_clock& clock() noexcept override { return clock_; }

  // The base class would start a thread for `caf::aout`, which Troupe's actors never use.
  void start() override {}
  void start_clock() {
    clock_thread_ = std::thread([this] { clock_.run_dispatch_loop(); });
  }

  void stop() override {
    workers_.stop();
    if (!clock_thread_.joinable()) return;
    clock_.cancel_dispatch_loop();
    clock_thread_.join();
  }

private:
  Workers& workers_;
  caf::detail::thread_safe_actor_clock clock_;
  std::thread clock_thread_;
};

/// This version's clock can only send messages, so this calls a function when it gets one.
class DelayedCall final : public caf::monitorable_actor {
public:
  DelayedCall(caf::actor_config& config, std::function<void()> function)
      : monitorable_actor(config), function_(std::move(function)) {}

  using monitorable_actor::enqueue;
  void enqueue(caf::mailbox_element_ptr /*element*/, Context* /*context*/) override { function_(); }

private:
  std::function<void()> function_;
};

}  // namespace

ReturnAddress return_address(caf::strong_actor_ptr receiver, const caf::mailbox_element& element) {
  return {std::move(receiver), element.sender, element.mid, element.stages};
}

bool answer(ReturnAddress address, caf::message message) {
  if (!address.stages.empty()) {
    const caf::strong_actor_ptr next = std::move(address.stages.back());
    address.stages.pop_back();
    next->enqueue(caf::make_mailbox_element(address.sender, address.id, std::move(address.stages), std::move(message)),
                  ContextScope::of(*next));
    return true;
  }
  if (!address.sender) return false;
  address.sender->enqueue(std::move(address.receiver), address.id.response_id(), std::move(message),
                          ContextScope::of(*address.sender));
  return true;
}

void send(const caf::strong_actor_ptr& receiver, caf::message message) {
  receiver->enqueue(nullptr, caf::make_message_id(), std::move(message), ContextScope::of(*receiver));
}

std::unique_ptr<caf::actor_system> make_system(caf::actor_system_config& config, Workers* workers) {
  if (workers == nullptr) {
    config.set("scheduler.policy", caf::atom("testing"));
  } else {
    config.module_factories.emplace_back(
        [workers](caf::actor_system& system) { return new WorkerScheduler(system, *workers); });
  }
  return std::make_unique<caf::actor_system>(config);
}

void start_clock(caf::actor_system& system) { static_cast<WorkerScheduler&>(system.scheduler()).start_clock(); }

std::deque<caf::resumable*>& test_jobs(caf::actor_system& system) {
  return static_cast<caf::scheduler::test_coordinator&>(system.scheduler()).jobs;
}

void schedule(caf::actor_system& system, caf::resumable* job) { system.scheduler().enqueue(job); }
void schedule_next(Context& context, caf::resumable* job) { context.exec_later(job); }
Context* context_of(caf::actor_system& system) { return system.dummy_execution_unit(); }

void call_at(caf::actor_system& system, std::chrono::steady_clock::time_point time, std::function<void()> function) {
  caf::actor_config config;
  auto call = caf::make_actor<DelayedCall, caf::strong_actor_ptr>(system.next_actor_id(), system.node(), &system,
                                                                  config, std::move(function));
  system.clock().schedule_message(time, std::move(call),
                                  caf::make_mailbox_element(nullptr, caf::make_message_id(), {}, caf::message()));
}

}  // namespace troupe::actors::version
