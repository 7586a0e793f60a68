#include "actors/parked_steps.hpp"

#include <utility>

#include "actors/registry_actor.hpp"
#include "core/insist.hpp"

namespace troupe::actors {

void ParkedSteps::add(StepPtr step) {
  const WorldCore& core = step->core();
  const std::uint32_t registry = step->trip.parked_for = step->registry;
  Queue& queue = *detail::insist([&] { return &queues_[registry]; });
  detail::insist([&] { queue.steps.push_back(std::move(step)); });
  if (!std::exchange(queue.summoned, true)) summon(core, registry);
}

StepPtr ParkedSteps::take(std::uint32_t registry) {
  // Now and then the newest goes first, so that the player's one step does not wait for all of a crowd's.
  constexpr std::uint32_t newest_one_in = 8;
  Queue& queue = queues_.at(registry);
  const bool newest = ++queue.taken % newest_one_in == 0;
  StepPtr step = std::move(newest ? queue.steps.back() : queue.steps.front());
  newest ? queue.steps.pop_back() : queue.steps.pop_front();
  return step;
}

void ParkedSteps::note_finished(const ActorStep& step) {
  Queue& queue = queues_.at(step.trip.parked_for);
  queue.summoned = !queue.steps.empty();
  if (queue.summoned) summon(step.core(), step.trip.parked_for);
}

void ParkedSteps::summon(const WorldCore& core, std::uint32_t registry) {
  send(*core.addresses.registry(registry), RegistryActor::Summon{});
}

}  // namespace troupe::actors
