#pragma once

// Part of an outline as text, for a save to carry. docs/save-format.md specifies it.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "story/outline.hpp"

namespace troupe::align {

/// The records of some elements, in the order of their ids, are an excerpt.
void append_record(std::string& text, const story::Element& element);
/// Nothing if the text is damaged, or lacks an ancestor of one of its elements.
std::optional<story::Outline> read_excerpt(std::string_view text);

/// Appends so many bits of a number, six to a character.
void append_bits(std::string& text, std::uint32_t number, int bits);
/// Takes them off the front again. Nothing if they are not there.
std::optional<std::uint32_t> take_bits(std::string_view& text, int bits);

}  // namespace troupe::align
