#include "routes/route.hpp"

#include <algorithm>

#include <boost/json.hpp>
#include <fmt/core.h>

namespace troupe::server {

const std::vector<Route>& routes() {
  static const std::vector<Route> all = [] {
    std::vector<Route> joined;
    for (const auto group : {flow_routes, world_routes, stream_routes, story_routes, service_routes})
      std::ranges::move(group(), std::back_inserter(joined));
    return joined;
  }();
  return all;
}

std::string Exchange::text(std::string_view name) const {
  return has(name) ? std::string(fields.at(name).as_string()) : "";
}

std::int64_t Exchange::number(std::string_view name, std::int64_t otherwise) const {
  return has(name) ? fields.at(name).as_int64() : otherwise;
}

bool Exchange::flag(std::string_view name) const { return has(name) && fields.at(name).as_bool(); }

std::int64_t Exchange::page_size() const {
  const std::int64_t size = number("limit", 100);
  if (size < 1 || size > 1000) throw bad_request("'limit' must be from 1 to 1000");
  return size;
}

Task<FlowLease> Exchange::lease() const {
  std::optional<FlowLease> found = co_await house.find_flow(world, flow);
  if (found) co_return std::move(*found);
  throw Refusal(404, "no_such_flow",
                fmt::format("world '{}' has no flow {}; list its flows, or make one", world, flow));
}

HttpResponse json_response(const boost::json::value& body) { return {.body = boost::json::serialize(body)}; }

HttpResponse page_response(std::string_view name, boost::json::array items, boost::json::value next) {
  boost::json::object page;
  page[name] = std::move(items);
  page["next"] = std::move(next);
  return json_response(page);
}

}  // namespace troupe::server
