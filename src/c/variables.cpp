#include <map>
#include <string>
#include <utility>

#include "c/request.hpp"

using namespace troupe;
using namespace troupe::c;

namespace {

/// `ask` takes the flow, or the world if there is none. Their calls for variables are the same.
void variables_request(troupe_world* world, troupe_flow_id flow, troupe_future* when, const auto& store,
                       const auto& ask) {
  request(world, when, store,
          [&](auto& side) { return flow == TROUPE_NO_FLOW ? ask(side.world) : ask(side.flow(flow)); });
}

}  // namespace

troupe_code troupe_variable_get(troupe_world* world, troupe_flow_id flow, const char* name, troupe_value* value,
                                troupe_future* when) {
  return attempt(__func__, [&] {
    const std::string variable(text_in(name, "name"));
    variables_request(world, flow, when, Into{output(value, when, "value")},
                      [&](auto&& owner) { return owner.get(variable); });
  });
}

troupe_code troupe_variable_set(troupe_world* world, troupe_flow_id flow, const char* name, const troupe_value* value,
                                troupe_future* when) {
  return attempt(__func__, [&] {
    const std::string variable(text_in(name, "name"));
    variables_request(world, flow, when, NoOutput{},
                      [&](auto&& owner) { return owner.set(variable, need(value, "value")); });
  });
}

troupe_code troupe_variable_add(troupe_world* world, troupe_flow_id flow, const char* name, const troupe_value* amount,
                                troupe_value* result, troupe_future* when) {
  return attempt(__func__, [&] {
    const std::string variable(text_in(name, "name"));
    variables_request(world, flow, when, Into{native(result)},
                      [&](auto&& owner) { return owner.add(variable, need(amount, "amount")); });
  });
}

troupe_code troupe_variable_subtract(troupe_world* world, troupe_flow_id flow, const char* name,
                                     const troupe_value* amount, troupe_value* result, troupe_future* when) {
  return attempt(__func__, [&] {
    const std::string variable(text_in(name, "name"));
    variables_request(world, flow, when, Into{native(result)},
                      [&](auto&& owner) { return owner.subtract(variable, need(amount, "amount")); });
  });
}

troupe_code troupe_variables_get(troupe_world* world, troupe_flow_id flow, troupe_value* values, troupe_future* when) {
  return attempt(__func__, [&] {
    const auto as_map = [into = Into{output(values, when, "values")}](std::map<std::string, Value> all) {
      into(Map(std::make_move_iterator(all.begin()), std::make_move_iterator(all.end())));
    };
    variables_request(world, flow, when, as_map, [](auto&& owner) { return owner.variables(); });
  });
}

troupe_code troupe_variables_set(troupe_world* world, troupe_flow_id flow, const troupe_value* values,
                                 troupe_future* when) {
  return attempt(__func__, [&] {
    need(values, "values");
    variables_request(world, flow, when, NoOutput{},
                      [&](auto&& owner) { return owner.set(variables_in(values, "values")); });
  });
}
