#pragma once

// The protocol. One table of routes drives dispatch, access, the checking of bodies and the OpenAPI document.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <boost/json/object.hpp>

#include "house.hpp"
#include "http.hpp"
#include "script.hpp"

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

/// The story that is being served, and the latest attempt to replace it.
struct Edition {
  [[nodiscard]] boost::json::object to_json() const;

  StoryFiles files;
  std::uint64_t number = 1;
  std::string error = {};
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

  House& house;
  HttpServer& http;
  Edition& edition;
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
  std::string_view answer;  ///< A schema in openapi.json, or a media type; empty for 204.
  std::vector<Field> fields = {};  ///< In the query of a `GET`, and otherwise in the body.
  bool visits = true;              ///< If not, the handler enters the house by itself when it needs to.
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

/// Brings stored handles into memory, for the exchange to hold.
Task<> hold(Exchange& exchange, WorldPtr world, std::vector<Token> tokens);
/// JSON values for the story. It mints each `{"$mint", "recipe"}` in them, and holds every handle.
Task<std::vector<Value>> values_for(Exchange& exchange, WorldPtr world, boost::json::array json);
/// The same, for the members of an object in the body.
Task<std::map<std::string, Value>> variables_for(Exchange& exchange, WorldPtr world, std::string_view field);

/// Serves a story, which `check_story` has passed, from now on.
Task<> publish_story(House& house, Edition& edition, Story story);

}  // namespace troupe::server
