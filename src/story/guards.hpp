#pragma once

// A guard is an expression whose value can decide which choices are offered: a choice's own condition, the condition of
// a block that holds a choice or a divert, and the temporaries and arguments that those read. The machine notes what
// each one reads, so that it can tell at a pick whether the choice would still be offered.

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include <boost/unordered/unordered_flat_set.hpp>

#include "story/program.hpp"

namespace troupe::story {

/// Tells which of a story's expressions are guards.
class GuardFinder {
public:
  struct Found {
    GuardSite site;       ///< Without its addresses.
    std::uint32_t first;  ///< The index of the node that it starts before,
    std::uint32_t last;   ///< and of its `EndEval`.
    bool of_choice = false;
  };

  /// The program's paths must be resolved.
  explicit GuardFinder(const Program& program);

  /// The guard in the expression that starts at a spot, if there is one.
  [[nodiscard]] std::optional<Found> at(Spot start) const;

  [[nodiscard]] bool steers(std::string_view name) const { return steering_names_.contains(name); }

private:
  /// What running something can do, apart from printing and setting variables.
  enum Steers : std::uint8_t { Offers = 1, Leaves = 2 };

  void find_steering_names(ContainerId id);
  void find_steering(ContainerId id);
  [[nodiscard]] unsigned steering_of(Spot at) const;
  [[nodiscard]] bool sets_temporaries(Spot first, std::uint32_t last) const;
  [[nodiscard]] bool is_branch(Spot at) const;
  [[nodiscard]] std::optional<GuardSite> site_before(Spot next) const;

  const Program& program_;
  const Layout& layout_;
  boost::unordered_flat_set<std::string_view> steering_names_;  // Read for something other than printing.
  std::vector<std::uint8_t> steering_;  // By container. For a branch it covers the later ones of its block too.
};

}  // namespace troupe::story
