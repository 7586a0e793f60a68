// Completing a save that a journal gave without its places.

#include <troupe/journal.hpp>

#include "core/story_data.hpp"
#include "save/writer.hpp"

namespace troupe {
namespace {

/// No string can hold this, since its quotes would be escaped.
constexpr std::string_view no_places = R"(,"places":{})";

/// Where a save's own table of places is, if that is empty. The tables of carried state come before it.
std::size_t find_empty_places(std::string_view save) {
  const std::size_t start = save.rfind(R"(,"places":)");
  return start != std::string_view::npos && save.substr(start).starts_with(no_places) ? start : std::string_view::npos;
}

/// The members `places` and `outline` of a save that has these mentions, each after a comma.
std::string tables_for(const save::Identities& identities, save::Piece piece, save::Purpose purpose) {
  std::string json = save::finish(identities, std::move(piece), {}, purpose).json;
  json.pop_back();
  return json.substr(json.rfind(R"(,"places":)"));
}

/// It may also find ids in strings and in carried state. Those only make the tables a little longer.
save::Piece mentions_in(std::string_view json, const save::Identities& identities) {
  save::Piece piece;
  for (std::size_t at = json.find("\"$"); at != std::string_view::npos; at = json.find("\"$", at + 1)) {
    const auto id = save::parse_id(json.substr(at + 1, json.find('"', at + 1) - at - 1));
    const save::MarkId mark = id ? identities.find(*id) : story::none;
    if (mark == story::none) continue;
    piece.mentions.push_back(
        {mark, json.substr(0, at).ends_with(R"({"id":)") ? align::Need::Count : align::Need::Place});
  }
  return piece;
}

}  // namespace

std::string places_digest(const Story& story) { return detail::StoryAccess::data(story).identities().digest; }

std::string with_places(std::string save, const Story& story) {
  if (find_empty_places(save) == std::string::npos) return save;
  const save::Identities& identities = detail::StoryAccess::data(story).identities();
  const std::string tables = tables_for(identities, mentions_in(save, identities), save::Purpose::Storing);
  return with_places(std::move(save), tables);
}

std::string all_places(const Story& story) {
  const save::Identities& identities = detail::StoryAccess::data(story).identities();
  save::Piece piece;
  for (save::MarkId mark = 0; mark < identities.marks.size(); ++mark)
    piece.mentions.push_back({mark, align::Need::Place});
  return tables_for(identities, std::move(piece), save::Purpose::Reloading);
}

std::string with_places(std::string save, std::string_view all_places) {
  if (const std::size_t start = find_empty_places(save); start != std::string::npos)
    save.replace(start, no_places.size(), all_places);
  return save;
}

}  // namespace troupe
