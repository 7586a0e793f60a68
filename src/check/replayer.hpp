#pragma once

#include <optional>
#include <vector>

#include "check/runner.hpp"

namespace troupe::checker {

/// Plays from the start, in a world of the host's own policy that is never copied, and words what that meets.
class Replayer {
public:
  /// The runner looks ahead from a trap.
  explicit Replayer(Runner& runner);

  /// Nothing if the play does not show its fault.
  std::optional<Finding> confirm(const Candidate& candidate);
  std::vector<Finding> replay(const Replay& replay, const ReplayListener& listener);

private:
  [[nodiscard]] Finding finding_of(const Fault& fault, const Play& play) const;
  [[nodiscard]] std::string describe_trap(const Fault& trap, const Play& play) const;
  [[nodiscard]] std::string describe_sleep(const Fault& sleep) const;

  Runner& runner_;
  const Model& model_;
  Sandbox ordinary_;
};

}  // namespace troupe::checker
