#include "routes/fields.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include <boost/json.hpp>
#include <fmt/format.h>

#include <troupe/json.hpp>

namespace troupe::server {
namespace {

constexpr std::size_t deepest_body = 256;

const Field& field_named(const Route& route, std::string_view name, std::string_view kind) {
  const auto field = std::ranges::find(route.fields, name, &Field::name);
  if (field != route.fields.end()) return *field;
  std::vector<std::string_view> known;
  std::ranges::transform(route.fields, std::back_inserter(known), &Field::name);
  throw bad_request(fmt::format("this route takes no '{}'; its {} are [{}]", name, kind, fmt::join(known, ", ")));
}

/// Text that is not of the field's type stays text, for `check_fields` to refuse.
boost::json::value parameter_value(const Field& field, std::string_view text) {
  if (field.type == "boolean" && (text == "true" || text == "false")) return text == "true";
  const std::optional<std::int64_t> number = field.type == "integer" ? whole_number(text) : std::nullopt;
  return number ? boost::json::value(*number) : boost::json::value(text);
}

boost::json::object read_query(const Route& route, const HttpRequest& request) {
  boost::json::object fields;
  // Sites add their own parameters to a link, and a page does nothing that they could be taken to ask for.
  if (route.answer == "text/html") return fields;
  for (const auto& [name, text] : request.query) {
    if (!fields.emplace(name, parameter_value(field_named(route, name, "parameters"), text)).second)
      throw bad_request(fmt::format("the query has '{}' more than once; give it once", name));
  }
  return fields;
}

/// Boost reads a number past a double's range as infinity, and then writes that as something that is not JSON.
bool has_infinity(const boost::json::value& json) {
  if (const auto* array = json.if_array()) return std::ranges::any_of(*array, has_infinity);
  if (const auto* object = json.if_object())
    return std::ranges::any_of(*object, [](const auto& member) { return has_infinity(member.value()); });
  return json.is_double() && !std::isfinite(json.get_double());
}

boost::json::value parse_body(std::string_view body) try {
  return parse_json(body, {.file_bytes = body.size(), .nesting = deepest_body});
} catch (const Error& error) {
  throw bad_request(error.code() == ErrorCode::Limit ? fmt::format("the body nests deeper than {} levels", deepest_body)
                                                     : fmt::format("cannot read the body: {}", error.what()));
}

boost::json::object read_body(std::string_view body) {
  if (body.empty()) return {};
  boost::json::value json = parse_body(body);
  if (!json.is_object()) throw bad_request("the body must be a JSON object");
  if (has_infinity(json)) throw bad_request("the body has a number too great for a double; send it as a string");
  return std::move(json.get_object());
}

std::string_view type_of(const boost::json::value& json) {
  constexpr std::array names{"null", "boolean", "integer", "number", "number", "string", "array", "object"};
  return names[static_cast<std::size_t>(json.kind())];
}

void check_fields(const Route& route, boost::json::object& fields) {
  for (auto& member : fields) {
    const Field& field = field_named(route, member.key(), "members");
    if (field.type == "integer") make_integer_if_whole(member.value());
    const std::string_view given = type_of(member.value());
    if (!field.type.empty() && field.type != given)
      throw bad_request(fmt::format("'{}' must be of type {}, not {}", field.name, field.type, given));
  }
  for (const Field& field : route.fields) {
    if (field.required && !fields.contains(field.name))
      throw bad_request(fmt::format("the request needs '{}': {}", field.name, field.description));
  }
}

}  // namespace

boost::json::object read_fields(const Route& route, const HttpRequest& request) {
  if (route.method != "GET" && !request.query.empty()) {
    throw bad_request(fmt::format("a {} takes no query, and this one has '{}'; put its options in the JSON body",
                                  route.method, request.query.front().first));
  }
  boost::json::object fields = route.method == "GET" ? read_query(route, request) : read_body(request.body);
  check_fields(route, fields);
  return fields;
}

void make_integer_if_whole(boost::json::value& json) {
  boost::system::error_code inexact;
  const auto number = json.to_number<std::int64_t>(inexact);
  if (!inexact) json = number;
}

std::string_view take_until(std::string_view& text, char separator) {
  const std::string_view taken = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(text.size(), taken.size() + 1));
  return taken;
}

std::optional<std::int64_t> whole_number(std::string_view text) {
  if (text.ends_with(".0")) text.remove_suffix(2);
  std::int64_t number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc() && end == text.end() ? std::optional(number) : std::nullopt;
}

}  // namespace troupe::server
