#include "save/definition_id.hpp"

#include <array>
#include <string>

#include "story/hash.hpp"

namespace troupe::save {
namespace {

constexpr std::string_view lower_hex = "0123456789abcdef";
constexpr int hash_bits = 56;
constexpr std::uint64_t hash_mask = (std::uint64_t{1} << hash_bits) - 1;

/// 16 for a byte that is no digit. Hashes are random, so a table beats a branch that cannot be predicted.
constexpr auto digit_values = [] {
  std::array<std::uint8_t, 256> values{};
  values.fill(16);
  for (std::uint8_t value = 0; value < 16; ++value) values[static_cast<std::uint8_t>(lower_hex[value])] = value;
  return values;
}();

}  // namespace

DefinitionId definition_id(IdTag tag, std::string_view module, std::string_view dotted_name) {
  std::string bytes(1, static_cast<char>(tag));
  if (!module.empty()) bytes.append(module).push_back('\xFF');
  bytes.append(dotted_name).push_back('\xFF');
  return DefinitionId{std::uint64_t{static_cast<std::uint8_t>(tag)} << hash_bits |
                      (story::hash_bytes(bytes) & hash_mask)};
}

DefinitionId numbered_id(char kind, std::uint32_t number) {
  return {std::uint64_t{static_cast<std::uint8_t>(IdTag::Numbered)} << hash_bits |
          std::uint64_t{static_cast<std::uint8_t>(kind)} << 32 | number};
}

std::array<char, id_size> spell_id(DefinitionId id) {
  std::array<char, id_size> text{'$', lower_hex[id.bits >> 60], lower_hex[id.bits >> hash_bits & 0xF], '_'};
  for (std::size_t at = id_size; at-- > 4; id.bits >>= 4) text[at] = lower_hex[id.bits & 0xF];
  return text;
}

bool is_numbered(DefinitionId id) { return id.bits >> hash_bits == static_cast<std::uint8_t>(IdTag::Numbered); }

std::optional<std::uint64_t> parse_hex(std::string_view digits) {
  std::uint64_t number = 0;
  unsigned seen = 0;
  for (const char digit : digits) {
    seen |= digit_values[static_cast<std::uint8_t>(digit)];
    number = number << 4 | digit_values[static_cast<std::uint8_t>(digit)];
  }
  return seen < 16 && !digits.empty() && digits.size() <= 16 ? std::optional(number) : std::nullopt;
}

std::optional<DefinitionId> parse_id(std::string_view text) {
  if (text.size() != id_size || text[0] != '$' || text[3] != '_') return std::nullopt;
  const auto tag = parse_hex(text.substr(1, 2));
  const auto hash = parse_hex(text.substr(4));
  return tag && hash ? std::optional(DefinitionId{*tag << hash_bits | *hash}) : std::nullopt;
}

}  // namespace troupe::save

namespace troupe {

DefinitionId DefinitionId::variable(std::string_view name, std::string_view module) {
  return save::definition_id(save::IdTag::Variable, module, name);
}

DefinitionId DefinitionId::place(std::string_view path, std::string_view module) {
  return save::definition_id(save::IdTag::Address, module, path);
}

std::optional<DefinitionId> DefinitionId::parse(std::string_view text) { return save::parse_id(text); }

std::string to_string(DefinitionId id) {
  const auto text = save::spell_id(id);
  return {text.data(), text.size()};
}

}  // namespace troupe
