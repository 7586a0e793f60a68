#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include <troupe/save_state.hpp>

namespace troupe::save {

/// SipHash-1-3 with a zero key. Saves hold its results, so it can never change.
std::uint64_t hash_bytes(std::string_view bytes);

/// Folds one more number into a hash. It too is part of the format.
constexpr std::uint64_t mix(std::uint64_t hash, std::uint64_t more) {
  hash = (hash + 0x9E3779B97F4A7C15) * 0xBF58476D1CE4E5B9 + more;
  hash = (hash ^ (hash >> 31)) * 0x94D049BB133111EB;
  return hash ^ (hash >> 29);
}

using troupe::DefinitionId;

enum class IdTag : std::uint8_t { Address = 1, Variable = 2, ListItem = 4 };

/// `module` is empty outside a declared module.
DefinitionId definition_id(IdTag tag, std::string_view module, std::string_view dotted_name);

std::optional<DefinitionId> parse_id(std::string_view text);

/// Nothing unless the text is all lower-case hex digits, and at most 16 of them.
std::optional<std::uint64_t> parse_hex(std::string_view digits);

}  // namespace troupe::save
