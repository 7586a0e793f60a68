#pragma once

/// @file
/// Values and turns as Boost.JSON, for tools and protocols. Any thread may call these.

#include <map>
#include <string>
#include <string_view>

#include <boost/json/value.hpp>

#include <troupe/limits.hpp>
#include <troupe/turn.hpp>
#include <troupe/value.hpp>

namespace troupe {

/// As `boost::json::parse`, but each number is the double nearest to its digits, and an error names its line and
/// column. Throws `InvalidArgument` or `Limit`.
boost::json::value parse_json(std::string_view text, const LoadLimits& limits = {});

/// Null, bools, numbers, strings, arrays and maps with string keys become the same in JSON. The rest
/// become objects with a `$` key:
///
///     {"$list": ["colours.red"]}         with "origins" too, if it is empty
///     {"$divert": "knot.stitch"}
///     {"$handle": "Timer", "id": 42}
///     {"$map": [[1, "one"]]}             a map with an int key, or with a key that starts with `$`
///     {"$record": "Npc", "fields": {"name": "Ann"}}
///     {"$closure": "greet", "arguments": []}
///     {"$float": "inf"}                  also "-inf" and "nan"
boost::json::value to_json(const Value& value);

/// Variables, as an object with a member for each.
boost::json::object to_json(const std::map<std::string, Value>& variables);

/// `{"id", "variant"}`.
boost::json::value to_json(const Utterance& said);

/// The reverse of `to_json` for a value. A handle that it gives names a token and does not keep it alive.
/// Throws `InvalidArgument` for a number that ink cannot hold, or a `$` object of any other form.
Value value_from_json(const boost::json::value& json);

/// A turn as the events that `troupe play --json` prints: `{"line", "tags"}` for each line, with
/// `{"cue", "arguments"}` among them; `{"warning"}` for each warning; and then, unless the flow is ready to go
/// on, one of `{"choices": [{"text", "tags"}]}`, `{"call", "arguments"}`, `{"sleeping"}`, `{"end"}` and `{"error"}`.
/// In a translated story, each line and choice also has `"utterances"`.
boost::json::array to_events(const Turn& turn, const boost::json::storage_ptr& storage = {});

}  // namespace troupe
