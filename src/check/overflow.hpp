#pragma once

#include <string>
#include <vector>

#include "check/state_graph.hpp"

namespace troupe::checker {

/// A variable that only grows has one state for all its values past those that it is compared with. That leaves out
/// the states in which it has overflowed and turned negative.
///
/// Gives, for each node, a global that may do so on some way from there; or `none`, if the graph lacks no such state.
std::vector<Slot> find_overflows(const StateGraph& graph);

/// Such as `'laps' grows past 2,147,483,647 and turns negative`.
std::string describe_overflow(const Model& model, Slot global);

}  // namespace troupe::checker
