#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "routes/route.hpp"

namespace troupe::server {

/// A `GET`'s query or any other request's body, checked against the route's fields. Throws a `Refusal`.
boost::json::object read_fields(const Route& route, const HttpRequest& request);

/// Godot, and any client whose numbers are all floats, writes 1 as 1.0.
void make_integer_if_whole(boost::json::value& json);

/// Takes the text up to a separator off the front.
std::string_view take_until(std::string_view& text, char separator);

/// Such as `7`, or `7.0` as Godot writes it.
std::optional<std::int64_t> whole_number(std::string_view text);

}  // namespace troupe::server
