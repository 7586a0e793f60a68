#pragma once

// A story may have a variable, and lack a list item or a knot that its value names. The variable then holds a stand-in,
// which the story may go on to change, while the whole value is carried.

#include <functional>
#include <string>

#include <troupe/value.hpp>

namespace troupe::save {

/// The value with `item` applied to each list item, and `path` to each divert target and closure. Items are sorted.
Value respelt(const Value& value, const std::function<std::string(const std::string&)>& item,
              const std::function<std::string(const std::string&)>& path);

/// Puts back into `live` what `stand_in` lacked of `whole`, unless the story has replaced the part that lacked it.
/// A list that `is_state` holds one item at a time, so a new item in it replaces the old.
Value made_whole(const Value& live, const Value& stand_in, const Value& whole, bool is_state);

}  // namespace troupe::save
