#pragma once

// The protocol. One table of routes drives dispatch, access, the checking of bodies and the OpenAPI document.

#include <cstdint>
#include <string_view>
#include <vector>

#include <boost/json/object.hpp>

#include "routes/exchange.hpp"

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

struct Route {
  std::string_view method;
  std::string_view path;
  std::string_view operation;
  Access access;
  Task<HttpResponse> (*handle)(Exchange&);
  std::string_view summary;
  std::string_view answer;         ///< A schema in openapi.json, or a media type; empty for 204.
  std::vector<Field> fields = {};  ///< In the query of a `GET`, and otherwise in the body.
  bool creates = false;            ///< It may answer 201.
  bool uploads = false;            ///< Its body may be as large as `--max-upload`.
};

/// The routes, in the order documented.
const std::vector<Route>& routes();
std::vector<Route> play_routes();
std::vector<Route> flow_routes();
std::vector<Route> world_routes();
std::vector<Route> transfer_routes();
std::vector<Route> stream_routes();
std::vector<Route> story_routes();
std::vector<Route> source_routes();
std::vector<Route> page_routes();
std::vector<Route> service_routes();

inline const Field page_after{"after", "integer", "The `next` of the page before."};
inline const Field page_limit{"limit", "integer", "The most to give, from 1 to 1,000. The default is 100."};
inline const Field other_language{"language", "string", "The one to read in, in place of the flow's own."};
inline const Field arguments_field{"arguments", "array", "Its arguments."};
inline const Field story_field{"story", "string", "The story to make a new world from. The default is `default`."};

HttpResponse json_response(const boost::json::value& body, unsigned status = 200);
HttpResponse text_response(std::string json, unsigned status = 200);

/// `{name: items, "next": next}`, where `next` is null on the last page, and otherwise the `key` of the last item.
template <class T>
HttpResponse page_response(std::string_view name, const Page<T>& page, auto to_item, auto key) {
  boost::json::object body;
  boost::json::array& items = body[name].emplace_array();
  for (const T& item : page.items) items.emplace_back(to_item(item));
  body["next"] = page.more ? boost::json::value(std::invoke(key, page.items.back())) : boost::json::value();
  return json_response(body);
}

}  // namespace troupe::server
