#include "save/version1/fingerprint.hpp"

#include <fmt/core.h>

#include "save/definition_id.hpp"
#include "story/lookup.hpp"

namespace troupe::save::version1 {
namespace {

/// The clues that use a place in the parent or the scope, which only a place that has a twin needs.
constexpr std::uint16_t place_clues = 0x3000;

std::string_view noun(PlaceKind kind) {
  switch (kind) {
  case PlaceKind::Choice: return "a choice";
  case PlaceKind::Gather: return "a gather";
  case PlaceKind::Sequence: return "a sequence";
  case PlaceKind::Block: return "a block";
  case PlaceKind::Line:
  case PlaceKind::Print: return "a line";
  case PlaceKind::Call: return "a function call";
  case PlaceKind::Tunnel: return "a tunnel call";
  case PlaceKind::External: return "a call to an external";
  case PlaceKind::Thread: return "the start of a thread";
  case PlaceKind::SharedText: return "a choice's text";
  default: return {};
  }
}

}  // namespace

std::optional<Fingerprint> Fingerprint::parse(std::string_view text) {
  const std::size_t slash = text.rfind('/');
  if (slash == std::string_view::npos) return std::nullopt;
  Fingerprint print{text.substr(0, slash)};
  text.remove_prefix(slash + 1);
  bool sound = text.size() > 5;
  const auto take = [&](std::size_t digits) {
    const auto number = text.size() >= digits ? parse_hex(text.substr(0, digits)) : std::nullopt;
    sound = sound && number;
    if (sound) text.remove_prefix(digits);
    return static_cast<std::uint32_t>(number.value_or(0));
  };
  if (!sound) return std::nullopt;
  print.kind = static_cast<PlaceKind>(text.front());
  text.remove_prefix(1);
  print.telling = static_cast<std::uint16_t>(take(4));
  for (std::uint32_t* part : {&print.text, &print.body, &print.around.parent, &print.around.before}) *part = take(8);
  if ((print.telling & place_clues) != 0) {
    for (std::uint32_t* part : {&print.around.in_parent, &print.around.in_scope}) *part = take(8);
  }
  return sound && text.empty() && !noun(print.kind).empty() ? std::optional(print) : std::nullopt;
}

std::string Fingerprint::to_string() const {
  const std::string places =
      (telling & place_clues) != 0 ? fmt::format("{:08x}{:08x}", around.in_parent, around.in_scope) : "";
  return fmt::format("{}/{}{:04x}{:08x}{:08x}{:08x}{:08x}{}", scope, static_cast<char>(kind), telling, text, body,
                     around.parent, around.before, places);
}

std::uint64_t Fingerprint::key(Clue clue, ContainerId in) const {
  const auto pair = [](std::uint64_t high, std::uint64_t low) { return high << 32 | low; };
  const std::array<std::uint64_t, 3> said{pair(text, body), text, body};
  const std::array<std::uint64_t, 6> seen{
      0, around.parent, around.before, pair(around.parent, around.before), around.in_parent, around.in_scope};
  const auto says = static_cast<std::size_t>(clue.says);
  const auto where = static_cast<std::size_t>(clue.around);
  return mix(mix(mix(0, pair(in, static_cast<std::size_t>(kind) << 16 | says << 8 | where)), said[says]), seen[where]);
}

void ClueIndex::add(const Fingerprint& print, ContainerId scope, PlaceId place) {
  for (const Fingerprint::Clue clue : Fingerprint::clues) {
    PlaceId& owner = places_.try_emplace(print.key(clue, scope), place).first->second;
    if (owner != place) owner = none;
  }
}

PlaceId ClueIndex::find(std::uint64_t key) const { return story::index_in(places_, key); }

std::string describe(PlaceKind kind, std::string_view scope) {
  return scope.empty() ? fmt::format("{} at the top of the story", noun(kind))
                       : fmt::format("{} in '{}'", noun(kind), scope);
}

}  // namespace troupe::save::version1
