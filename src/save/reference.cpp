#include "save/reference.hpp"

#include <algorithm>
#include <charconv>

#include <fmt/core.h>

namespace troupe::save {

std::optional<Reference> Reference::parse(std::string_view text) {
  if (is_name(text)) return std::nullopt;
  Reference reference{.description = text.substr(text.find('/') + 1)};
  text = text.substr(0, text.find('/'));
  const auto next = [&] {
    const std::string_view field = text.substr(0, text.find('.'));
    text.remove_prefix(std::min(field.size() + 1, text.size()));
    return field;
  };
  bool sound = true;
  const auto number = [&] {
    const std::string_view digits = next();
    std::uint32_t value = 0;
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
    sound &= digits.empty() || (error == std::errc{} && end == digits.data() + digits.size());
    return value;
  };
  reference.element = number();
  const std::string_view kind = next();
  if (kind.empty()) return std::nullopt;
  reference.unread = kind.ends_with('?');
  reference.part = {static_cast<MarkKind>(kind.front()), number(), number(), number()};
  reference.behind = next();
  reference.ahead = next();
  reference.parameters = next();
  return sound ? std::optional(reference) : std::nullopt;
}

std::string Reference::to_string() const {
  const auto unless_zero = [](std::uint32_t number) { return number == 0 ? "" : std::to_string(number); };
  std::string fields = fmt::format("{}.{}{}.{}.{}.{}.{}.{}.{}", element, static_cast<char>(part.kind),
                                   unread ? "?" : "", unless_zero(part.callee), unless_zero(part.nth),
                                   unless_zero(part.operands), behind, ahead, parameters);
  fields.erase(fields.find_last_not_of('.') + 1);
  return fields.append("/").append(description);
}

}  // namespace troupe::save
