#pragma once

// A request's JSON as values for the story of its world, which must be running. Each `{"$mint", "recipe"}` in it is
// minted, and the exchange holds every handle. These wait for the disk, so they come before `begin_change`.

#include <map>
#include <string>
#include <vector>

#include "routes/route.hpp"

namespace troupe::server {

Task<std::vector<Value>> values_for(Exchange& exchange, boost::json::array json);
/// The body's `arguments`, if it has any.
Task<std::vector<Value>> arguments_for(Exchange& exchange);
/// The body's `variables`, if it has any. A variable that is declared with an int takes `5.0` as `5`.
Task<std::map<std::string, Value>> variables_for(Exchange& exchange);

/// Brings stored handles into memory, and gives their recipes. A commit that was under way may have collected one.
Task<std::vector<Recipe>> hold(Exchange& exchange, std::vector<Token> tokens);

/// Variables as a JSON object. If they are many, another thread writes and frees them.
Task<std::string> variables_text(Context& context, std::map<std::string, Value> variables);
/// `{"result", "events"}`.
HttpResponse call_response(CallResult result);
/// `{"$handle", "id", "recipe"}`.
boost::json::object handle_json(const StoredHandle& handle);

}  // namespace troupe::server
