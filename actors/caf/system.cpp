#include "actors/caf/system.hpp"

#include <system_error>
#include <thread>
#include <utility>

#include <caf/logger.hpp>
#include <caf/make_actor.hpp>
#include <fmt/core.h>

#include <troupe/error.hpp>

#include "actors/caf/mailbox.hpp"
#include "core/thread_number.hpp"
#include "vm/unique_number.hpp"

namespace troupe::actors {
namespace {

/// Runs a job for at most so many messages. A job that is not to run again gives up its reference.
void run_job(caf::actor_system& system, caf::resumable* job, std::size_t most) {
  if (job->resume(version::context_of(system), most) == caf::resumable::resume_later)
    version::schedule(system, job);
  else
    intrusive_ptr_release(job);
}

void run_test_job(caf::actor_system& system, std::size_t index) {
  std::deque<caf::resumable*>& jobs = version::test_jobs(system);
  caf::resumable* job = std::exchange(jobs[index], jobs.front());
  jobs.pop_front();
  run_job(system, job, 1);
}

/// CAF tells actors apart by their ids, so those of Troupe's own systems count from where no other system's do.
caf::actor_id next_id_of_own_system() { return (caf::actor_id{1} << 62) + vm::unique_number(); }

}  // namespace

std::uint8_t RunningActors::add() {
  const auto shard = static_cast<std::uint8_t>(detail::number_of_this_thread() % shards_.size());
  if (shards_[shard].actors++ == 0) ++shards_in_use_;
  return shard;
}

void RunningActors::remove(std::uint8_t shard) {
  if (--shards_[shard].actors == 0) remove_shard();
}

void RunningActors::remove_shard() {
  if (--shards_in_use_ > 0) return;
  const std::scoped_lock lock(mutex_);
  none_ = true;
  none_left_.notify_one();
}

void RunningActors::wait_for_none() {
  remove_shard();
  std::unique_lock lock(mutex_);
  none_left_.wait(lock, [&] { return none_; });
}

System::State::State(const Options& options) : system(options.host), random(options.interleaving_seed.value_or(0)) {
  if (system != nullptr) return;
  if (!options.interleaving_seed) workers = std::make_unique<Workers>(options.threads);
  config = std::make_unique<caf::actor_system_config>();
  own_system = version::make_system(*config, workers.get());
  system = own_system.get();
  // CAF has given this thread a reference to its logger, which a destructor on any other would wait for for ever.
  CAF_SET_LOGGER_SYS(nullptr);
  if (workers) {
    workers->start(
        [owner = system](void* job, std::size_t most) { run_job(*owner, static_cast<caf::resumable*>(job), most); });
    version::start_clock(*system);
  } else {
    // CAF 1.1 starts with jobs of its own. With those done, a seed draws the same actors in each version.
    while (!version::test_jobs(*system).empty()) run_test_job(*system, 0);
  }
}

System::System(Options options) : options_(std::move(options)) {
  on_error_ = std::make_shared<const detail::ErrorReporter>(std::move(options_.on_error));
  // A future keeps a copy, and may outlive the runtime and whatever the host's function refers to.
  options_.on_error = [host = std::weak_ptr(on_error_)](std::string_view message) {
    const auto alive = host.lock();
    if (!alive) return detail::HostScope::report(nullptr, message);
    detail::HostScope::report(*alive, message);
  };
  try {
    state_ = std::make_unique<State>(options_);
  } catch (const std::system_error& error) {
    throw Error(ErrorCode::Limit, fmt::format("cannot start the runtime's threads ({}); lower RuntimeOptions::threads, "
                                              "which is {}, or raise the process's limits on threads and memory",
                                              error.code().message(), options_.threads));
  }
}

System::~System() = default;

// A host's scheduler has as many as the machine has cores, unless it says otherwise.
unsigned System::workers() const {
  static const unsigned cores = std::thread::hardware_concurrency();
  if (options_.interleaving_seed) return 2;  // It stands in for threads.
  return options_.host != nullptr ? cores : options_.threads;
}

void System::spawn(const std::shared_ptr<Actor>& actor, std::shared_ptr<detail::Pump> pump) {
  caf::actor_system& system = *state_->system;
  caf::actor_config config;
  const caf::actor_id id = options_.host != nullptr ? system.next_actor_id() : next_id_of_own_system();
  auto handle = detail::insist([&] {
    return caf::make_actor<Mailbox, caf::strong_actor_ptr>(id, system.node(), &system, config, *this, actor, pump);
  });
  actor->mailbox_ = static_cast<Mailbox*>(handle.release()->get());
}

void System::post_at(std::chrono::steady_clock::time_point time, std::weak_ptr<Actor> receiver,
                     std::unique_ptr<AnyMessage> message) {
  auto held = std::make_shared<std::unique_ptr<AnyMessage>>(std::move(message));
  version::call_at(*state_->system, time, [receiver = std::move(receiver), held = std::move(held)] {
    if (const std::shared_ptr<Actor> alive = receiver.lock()) alive->post(std::move(*held), Lane::InFlight);
  });
}

bool System::run_one() {
  const std::size_t jobs = version::test_jobs(*state_->system).size();
  if (jobs > 0) run_test_job(*state_->system, state_->random() % jobs);
  return jobs > 0;
}

void System::shut_down() {
  while (options_.interleaving_seed && run_one()) {
  }
  state_->running.wait_for_none();
  state_->own_system = nullptr;
  // Another thread may be dropping a future just now.
  const std::weak_ptr in_use = std::exchange(on_error_, nullptr);
  while (!in_use.expired()) std::this_thread::yield();
}

}  // namespace troupe::actors
