#pragma once

// The protocol. One table of routes drives dispatch, access, the checking of bodies and the OpenAPI document.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <boost/json/object.hpp>

#include "house/house.hpp"
#include "http.hpp"

namespace troupe::server {

/// Who may use a route, besides the admin.
enum class Access : std::uint8_t { Anyone, AnyoneIfOpen, Player, Admin };

/// A member of a request's body, or a parameter of its query.
struct Field {
  std::string_view name;
  std::string_view type;  ///< As in JSON Schema; empty for any.
  std::string_view description;
  bool required = false;
};

/// A request that has passed its route's checks.
struct Exchange {
  // Each of these gives a member of the body or a parameter of the query, which the route has checked.
  [[nodiscard]] bool has(std::string_view name) const { return fields.contains(name); }
  [[nodiscard]] std::string text(std::string_view name) const;
  [[nodiscard]] std::int64_t number(std::string_view name, std::int64_t otherwise = 0) const;
  [[nodiscard]] bool flag(std::string_view name) const;
  /// The `limit` of a page.
  [[nodiscard]] std::int64_t page_size() const;
  /// The flow that the path names.
  [[nodiscard]] Task<FlowLease> lease() const;

  House& house;
  const HttpRequest& request;
  bool admin = false;
  std::string world = {};
  FlowNumber flow = 0;
  boost::json::object fields = {};
  std::vector<Handle> held = {};  ///< These stay in memory until the request is answered.
};

struct Route {
  std::string_view method;
  std::string_view path;
  std::string_view operation;
  Access access;
  Task<HttpResponse> (*handle)(Exchange&);
  std::string_view summary;
  std::string_view answer;         ///< A schema in openapi.json, or a media type; empty for 204.
  std::vector<Field> fields = {};  ///< In the query of a `GET`, and otherwise in the body.
  bool visits = true;              ///< If not, the handler goes through the door when it needs to.
  bool creates = false;            ///< It may answer 201.
};

/// The routes, in the order documented.
const std::vector<Route>& routes();
std::vector<Route> flow_routes();
std::vector<Route> world_routes();
std::vector<Route> stream_routes();
std::vector<Route> story_routes();
std::vector<Route> service_routes();

inline const Field page_limit{"limit", "integer", "How many to give, from 1 to 1,000. The default is 100."};

HttpResponse json_response(const boost::json::value& body);
/// `{name: items, "next": next}`, where `next` is null on the last page.
HttpResponse page_response(std::string_view name, boost::json::array items, boost::json::value next);

}  // namespace troupe::server
