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

bool is_printable(std::string_view text) {
  return std::ranges::all_of(text, [](unsigned char c) { return std::isprint(c) != 0; });
}

/// Every parameter's value is a number or a plain word, so none needs decoding.
boost::json::object read_query(const Route& route, std::string_view query) {
  if (!is_printable(query)) throw bad_request("the query must be ASCII");
  boost::json::object fields;
  while (!query.empty()) {
    std::string_view value = take_until(query, '&');
    const auto field = std::ranges::find(route.fields, take_until(value, '='), &Field::name);
    if (field == route.fields.end()) continue;  // Caches and links add their own.
    const std::optional<std::int64_t> number = field->type == "integer" ? whole_number(value) : std::nullopt;
    fields[field->name] = number ? boost::json::value(*number) : boost::json::value(value);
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

void check_fields(const Route& route, const boost::json::object& fields) {
  for (const auto& member : fields) {
    const std::string_view name = member.key();
    const auto field = std::ranges::find(route.fields, name, &Field::name);
    if (field == route.fields.end()) {
      std::vector<std::string_view> known;
      std::ranges::transform(route.fields, std::back_inserter(known), &Field::name);
      throw bad_request(fmt::format("this route takes no '{}'; its members are [{}]", name, fmt::join(known, ", ")));
    }
    if (!field->type.empty() && field->type != type_of(member.value()))
      throw bad_request(fmt::format("'{}' must be of type {}, not {}", name, field->type, type_of(member.value())));
  }
  for (const Field& field : route.fields) {
    if (field.required && !fields.contains(field.name))
      throw bad_request(fmt::format("the body needs '{}': {}", field.name, field.description));
  }
}

}  // namespace

boost::json::object read_fields(const Route& route, std::string_view query, std::string_view body) {
  boost::json::object fields = route.method == "GET" ? read_query(route, query) : read_body(body);
  check_fields(route, fields);
  return fields;
}

std::string_view take_until(std::string_view& text, char separator) {
  const std::string_view taken = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(text.size(), taken.size() + 1));
  return taken;
}

std::optional<std::int64_t> whole_number(std::string_view text) {
  std::int64_t number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc() && end == text.end() ? std::optional(number) : std::nullopt;
}

}  // namespace troupe::server
