#include "check/search.hpp"

#include <algorithm>

namespace troupe::checker {

Search::Search(const Model& model)
    : model(model),
      coverage(model.program.code.size()),
      corpus(coverage, model.options.memory_bytes / 8),
      passage_plays(model.passages.all().size()) {}

void Search::offer(Candidate candidate) {
  const auto rank = [](const Candidate& one) { return std::pair(one.play.moves.size(), !one.swept); };
  const std::scoped_lock lock(mutex);
  const auto known = candidates.find(candidate.fault.cause);
  if (known != candidates.end() && rank(known->second) <= rank(candidate)) return;
  const Cause cause = candidate.fault.cause;
  candidates.insert_or_assign(cause, std::move(candidate));
}

Clock::time_point Search::after(double share) const {
  constexpr std::chrono::duration<double> longest = std::chrono::years(10);
  return Clock::now() + std::chrono::duration_cast<Clock::duration>(std::min(model.options.time, longest) * share);
}

std::vector<bool> Search::reached() const {
  return model.passages.where([&](Address address) { return coverage.has_run(address); });
}

}  // namespace troupe::checker
