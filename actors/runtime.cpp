#include <algorithm>
#include <thread>

#include "actors/access.hpp"
#include "actors/runtime_core.hpp"
#include "actors/world_core.hpp"

namespace troupe {
namespace actors {

RuntimeCore::RuntimeCore(System::Options options, ClockMode clock) : system(options), clock(clock) {
  if (options.interleaving_seed) seeded_.emplace(~*options.interleaving_seed);
}

void RuntimeCore::advance_clock(Time by) {
  if (clock != ClockMode::Manual)
    throw Error(ErrorCode::WrongState, "only a manual clock can be advanced; set RuntimeOptions::clock");
  if (by < Time{}) throw Error(ErrorCode::InvalidArgument, "the clock cannot go back");
  manual_now_ += by.count();
  for (const auto& world : worlds.all()) world->clock_moved();
}

std::uint64_t RuntimeCore::entropy() {
  if (!seeded_) return detail::fresh_entropy();
  const std::scoped_lock lock(seeded_mutex_);
  return (*seeded_)();
}

void RuntimeCore::shut_down() {
  worlds.close();
  std::vector<Future<void>> stops;
  for (const auto& world : worlds.all()) stops.push_back(world->stop());
  for (Future<void>& stop : stops) stop.get();
  system.shut_down();
}

}  // namespace actors

Runtime::Runtime(const RuntimeOptions& options)
    : core_(std::make_shared<actors::RuntimeCore>(
          actors::System::Options{
              .threads = options.threads != 0 ? options.threads : std::max(1U, std::thread::hardware_concurrency()),
              .on_error = options.on_error},
          options.clock)) {}

Runtime::Runtime(caf::actor_system& system, const RuntimeOptions& options)
    : core_(std::make_shared<actors::RuntimeCore>(
          actors::System::Options{.host = &system, .on_error = options.on_error}, options.clock)) {}

Runtime::~Runtime() { core_->shut_down(); }

WorldBuilder<World> Runtime::world(Story story) {
  return {std::move(story), [core = core_](const Story& loaded, const detail::WorldPlan& plan) {
            return actors::RuntimeAccess::world(actors::WorldCore::start(core, loaded, plan));
          }};
}

Time Runtime::now() const { return core_->now(); }
void Runtime::advance_clock(Time by) { core_->advance_clock(by); }

}  // namespace troupe
