#include "core/environment.hpp"

#include <utility>

#include <troupe/detail/host_scope.hpp>

namespace troupe::detail {

Environment::Environment(std::shared_ptr<const WorldPlan> plan, WorldId id, std::uint64_t seed,
                         std::shared_ptr<RootSink> roots)
    : plan(std::move(plan)),
      id(id),
      seed(seed),
      roots(std::move(roots)),
      retention(this->plan->kinds.size()),
      journal(this->plan->journal) {}

void Environment::emit(Event event) {
  event.world = id;
  if (plan->on_event) call_host([&] { plan->on_event(std::move(event)); });
}

std::unique_ptr<ResourceStore> Environment::make_store(std::size_t kind) {
  return std::make_unique<ResourceStore>(plan->kind(kind), roots, retention[kind], token_base(entropy()));
}

}  // namespace troupe::detail
