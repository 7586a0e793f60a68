#include "routes/route.hpp"

#include <algorithm>

#include <boost/json.hpp>

namespace troupe::server {

const std::vector<Route>& routes() {
  static const std::vector<Route> all = [] {
    std::vector<Route> joined;
    for (const auto group : {play_routes, flow_routes, world_routes, transfer_routes, stream_routes, story_routes,
                             source_routes, page_routes, service_routes})
      std::ranges::move(group(), std::back_inserter(joined));
    return joined;
  }();
  return all;
}

HttpResponse json_response(const boost::json::value& body, unsigned status) {
  return text_response(boost::json::serialize(body), status);
}

HttpResponse text_response(std::string json, unsigned status) { return {.status = status, .body = std::move(json)}; }

}  // namespace troupe::server
