#pragma once

#include <cstdint>
#include <map>
#include <string>

#include <boost/json/object.hpp>

#include "worlds/trial.hpp"

namespace troupe::server {

/// The sum of many outcomes.
class TrialReport {
public:
  /// Gives whether the outcome would hold its world back.
  bool add(const std::string& world, const Outcome& outcome);
  void add_world(bool held_back);

  [[nodiscard]] bool is_lossy() const { return worlds_held_back_ > 0; }
  /// For one that is lossy.
  [[nodiscard]] const std::string& first_loss() const { return losses_.begin()->first; }
  /// Throws a `Refusal` that names a loss, and ends with the cure.
  [[noreturn]] void refuse(std::string_view cure) const;
  [[nodiscard]] boost::json::object to_json() const;

private:
  using Counts = std::map<std::string, std::uint64_t>;

  void count(Counts& counts, const std::string& sentence, const std::string& world, FlowNumber flow);

  std::uint64_t worlds_ = 0;
  std::uint64_t worlds_held_back_ = 0;
  std::uint64_t flows_ = 0;
  std::uint64_t approximate_ = 0;
  std::uint64_t unresumable_ = 0;
  std::uint64_t already_unresumable_ = 0;
  Counts unresumable_by_knot_;
  Counts losses_;
  Counts adjustments_;
  std::map<std::string, boost::json::array> examples_;
};

enum class TrialExtent : std::uint8_t {
  All,
  Sample,  ///< The first few flows of the first few worlds, so its time does not grow with the database.
};

/// What a version would make of the stored worlds of its story. Turns go on meanwhile.
Task<TrialReport> try_version(Context& context, std::string story, VersionPtr version,
                              TrialExtent extent = TrialExtent::All);

}  // namespace troupe::server
