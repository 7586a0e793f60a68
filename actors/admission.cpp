#include "actors/admission.hpp"

namespace troupe::actors {

void Admission::with_pass(std::function<void(Pass)> work) {
  if (Pass pass = gate.try_enter()) return work(std::move(pass));
  gate.enter_later(std::move(work));
}

std::shared_ptr<const detail::Setup> Admission::latest_setup() const {
  const std::scoped_lock lock(setup_mutex_);
  return setup_;
}

std::shared_ptr<const detail::Setup> Admission::replace(const Lease& /*lease*/,
                                                        std::shared_ptr<const detail::Setup> setup,
                                                        std::shared_ptr<detail::OrphanRecipes> orphans) {
  orphans_ = std::move(orphans);
  const std::scoped_lock lock(setup_mutex_);
  return std::exchange(setup_, std::move(setup));
}

}  // namespace troupe::actors
