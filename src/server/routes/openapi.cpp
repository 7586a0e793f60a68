#include "routes/openapi.hpp"

#include <algorithm>
#include <array>

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/json.hpp>
#include <fmt/core.h>

#include "embedded.hpp"
#include "routes/fields.hpp"

namespace troupe::server {
namespace {

using boost::json::array;
using boost::json::object;

/// Whether a field's items or members are all strings. Those of any other may be any value.
bool holds_text(const Field& field) {
  constexpr std::array names{"assertions", "asyncs", "cues", "fallbacks", "files", "kinds"};
  return std::ranges::find(names, field.name) != names.end();
}

object schema_of(const Field& field) {
  object schema{{"description", field.description}};
  if (!field.type.empty()) schema["type"] = field.type;
  object inner;
  if (holds_text(field)) inner["type"] = "string";
  if (field.type == "array") schema["items"] = inner;
  // A generator takes an object without this for an empty one.
  if (field.type == "object") schema["additionalProperties"] = inner;
  return schema;
}

object content(std::string_view type, const object& schema) {
  object media;
  media[type].emplace_object()["schema"] = schema;
  return media;
}

object reference(std::string_view section, std::string_view name) {
  object link;
  link["$ref"] = fmt::format("#/components/{}/{}", section, name);
  return link;
}

void describe_request(const Route& route, object& operation) {
  array& parameters = operation["parameters"].emplace_array();
  for (std::string_view rest = route.path; !rest.empty();) {
    const std::string_view segment = take_until(rest, '/');
    if (segment.starts_with('{')) parameters.push_back(reference("parameters", segment.substr(1, segment.size() - 2)));
  }
  if (route.method != "GET") {
    parameters.push_back(
        {{"name", "Idempotency-Key"},
         {"in", "header"},
         {"schema", schema_of({"", "string", "The same request with the same key gets the same answer."})}});
  }
  object properties;
  array required;
  for (const Field& field : route.fields) {
    if (route.method == "GET") {
      parameters.push_back({{"name", field.name}, {"in", "query"}, {"schema", schema_of(field)}});
    } else {
      properties[field.name] = schema_of(field);
      if (field.required) required.emplace_back(field.name);
    }
  }
  if (properties.empty()) return;
  const object body{
      {"type", "object"}, {"properties", properties}, {"required", required}, {"additionalProperties", false}};
  operation["requestBody"] = {{"required", !required.empty()}, {"content", content("application/json", body)}};
}

object describe(const Route& route) {
  object operation{{"operationId", route.operation}, {"summary", route.summary}};
  describe_request(route, operation);

  array& security = operation["security"].emplace_array();
  if (route.access != Access::Anyone) security.emplace_back(object{{"admin", array()}});
  if (route.access == Access::Player) security.emplace_back(object{{"flow", array()}});
  if (route.access == Access::AnyoneIfOpen) security.emplace_back(object());

  object success{{"description", "Done."}};
  if (route.answer.find('/') != std::string_view::npos) {
    success["content"] =
        content(route.answer, route.answer == "application/json" ? object() : object{{"type", "string"}});
  } else if (!route.answer.empty()) {
    success["content"] = content("application/json", reference("schemas", route.answer));
  }
  object& responses = operation["responses"].emplace_object();
  responses[route.answer.empty() ? "204" : "200"] = success;
  if (route.creates) responses["201"] = success;
  responses["default"] = reference("responses", "Error");
  return operation;
}

}  // namespace

boost::json::value openapi_document() {
  boost::json::value document = boost::json::parse(embedded::openapi_json);
  object& paths = document.as_object()["paths"].emplace_object();
  for (const Route& route : routes()) {
    object& path = paths.emplace(route.path, object()).first->value().as_object();
    path[boost::algorithm::to_lower_copy(std::string(route.method))] = describe(route);
  }
  return document;
}

}  // namespace troupe::server
