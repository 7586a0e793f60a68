#pragma once

// A request's JSON as values for the story. Each `{"$mint", "recipe"}` in it is minted, and the exchange holds
// every handle.

#include <map>
#include <string>
#include <vector>

#include "routes/route.hpp"

namespace troupe::server {

Task<std::vector<Value>> values_for(Exchange& exchange, WorldPtr world, boost::json::array json);
/// The body's `arguments`, if it has any.
Task<std::vector<Value>> arguments_for(Exchange& exchange, WorldPtr world);
/// The body's `variables`, if it has any.
Task<std::map<std::string, Value>> variables_for(Exchange& exchange, WorldPtr world);

/// Sets variables on a scratch world or flow, so that a bad name or value fails before any is set in earnest.
void rehearse(auto scratch, const std::map<std::string, Value>& variables) {
  for (const auto& [name, value] : variables) scratch.set(name, value);
}

/// Brings stored handles into memory, and gives their recipes. A batch that was being written may have collected one.
Task<std::vector<Recipe>> hold(Exchange& exchange, WorldPtr world, std::vector<Token> tokens);

}  // namespace troupe::server
