#pragma once

// A save's values as the host's values, which belong to no story.

#include <array>
#include <string_view>

#include <boost/json/value.hpp>

#include <troupe/value.hpp>

#include "save/field.hpp"

namespace troupe::save {

/// What each format calls the table that gives an id its dotted name, or else text with a `/` in it.
inline constexpr std::array<std::string_view, 2> place_tables{"places", "fingerprints"};

/// `save` is the top of the save, whose table gives the names of divert targets and of closures' functions. One that
/// has no name there keeps its id as its path. Void reads as Null. Throws `BadSave`, also for a `ref` or a tag.
Value read_plain(const Field& saved, const Field& save);

/// The reverse. It writes divert targets and closures' functions as their paths.
boost::json::value write_plain(const Value& value);

}  // namespace troupe::save
