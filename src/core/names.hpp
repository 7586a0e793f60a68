#pragma once

// Finding what the host names in a story.

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "story/program.hpp"

namespace troupe::detail {

/// Throws `UnknownName`, with the nearest of the names that are known. The last part of a dotted one counts too, so
/// that `pay` leads to `inn.pay`.
[[noreturn]] void throw_unknown(std::string_view what, std::string_view name, const std::vector<std::string>& known);

/// Knots, stitches and functions, in the story's order.
std::vector<std::string> knot_names(const story::Program& program);

// These throw `UnknownName`, with the nearest name that the story has.
story::ContainerId find_knot(const story::Program& program, std::string_view name);
std::uint32_t find_variable(const story::Program& program, std::string_view name);
/// Takes `List.item` or `item`. A bare name that several lists have means the one in `preferred`; if that does not
/// settle it, this throws `InvalidArgument`.
story::ItemId find_list_item(const story::Program& program, std::string_view name,
                             std::span<const story::ListId> preferred);

}  // namespace troupe::detail
