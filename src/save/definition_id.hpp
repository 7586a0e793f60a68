#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include <troupe/save_state.hpp>

namespace troupe::save {

using troupe::DefinitionId;

enum class IdTag : std::uint8_t { Address = 1, Variable = 2, Numbered = 3, ListItem = 4 };

/// `module` is empty outside a declared module.
DefinitionId definition_id(IdTag tag, std::string_view module, std::string_view dotted_name);

/// For a place that has no name. It means something only in stories that have one digest.
DefinitionId numbered_id(char kind, std::uint32_t number);

inline constexpr std::size_t id_size = 18;
/// As `to_string`, with nothing allocated.
std::array<char, id_size> spell_id(DefinitionId id);

bool is_numbered(DefinitionId id);

std::optional<DefinitionId> parse_id(std::string_view text);

/// Nothing unless the text is all lower-case hex digits, and at most 16 of them.
std::optional<std::uint64_t> parse_hex(std::string_view digits);

}  // namespace troupe::save
