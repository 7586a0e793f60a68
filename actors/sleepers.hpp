#pragma once

#include <optional>
#include <set>
#include <utility>
#include <vector>

#include <boost/unordered/unordered_flat_map.hpp>
#include <boost/unordered/unordered_flat_set.hpp>

#include <troupe/kind.hpp>
#include <troupe/turn.hpp>

namespace troupe::actors {

/// Flows that wait for something to change or for a time to come, indexed so that they cost nothing
/// until it does. A subject is a cell for the world, and a token's id for a registry. Waking a flow
/// forgets all that it waited for, since it says so again if its condition is still false.
class Sleepers {
public:
  using Subject = std::uint64_t;

  [[nodiscard]] bool empty() const { return flows_.empty(); }

  void add(FlowId flow, Subject subject);
  void add(FlowId flow, Time time);
  void remove(FlowId flow);

  // These append the flows to wake.
  void changed(Subject subject, std::vector<FlowId>& woken);
  void reached(Time now, std::vector<FlowId>& woken);

  [[nodiscard]] std::optional<Time> next_time() const;

private:
  struct Waits {
    std::vector<Subject> subjects;
    std::optional<Time> time;
  };

  boost::unordered_flat_map<FlowId, Waits> flows_;
  boost::unordered_flat_map<Subject, boost::unordered_flat_set<FlowId>> by_subject_;
  std::set<std::pair<Time, FlowId>> by_time_;
};

}  // namespace troupe::actors
