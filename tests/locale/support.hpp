#pragma once

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include <troupe/translation.hpp>

#include "vm/support.hpp"

namespace troupe::test {

using Strings = std::vector<std::string>;
/// Translations, by their source.
using Phrasing = std::map<std::string, std::string>;

inline CatalogEntry& entry_of(MessageCatalog& catalog, std::string_view source) {
  const auto found = std::ranges::find(catalog.entries, source, &CatalogEntry::source);
  INFO("no entry has the source: " << source);
  REQUIRE(found != catalog.entries.end());
  return *found;
}

inline MessageCatalog catalog_of(const Story& story, const std::string& language = "fr",
                                 const Phrasing& phrasing = {}) {
  MessageCatalog catalog{.name = language + ".po", .language = language};
  update_catalog(catalog, story);
  for (const auto& [source, translation] : phrasing) entry_of(catalog, source).translation = translation;
  return catalog;
}

inline Strings sources_of(std::string_view ink) {
  Strings sources;
  for (const CatalogEntry& entry : catalog_of(Story::from_source(ink)).entries) sources.push_back(entry.source);
  return sources;
}

inline Story translate(std::string_view ink, const std::string& language, const Phrasing& phrasing) {
  const Story story = Story::from_source(ink);
  return translated(story, catalog_of(story, language, phrasing));
}

inline DirectFlow flow_in(const Story& story, std::string_view language) {
  DirectFlow flow = flow_for(story);
  flow.set_language(language);
  return flow;
}

/// A turn's lines, and then each choice after a star.
inline std::string page_of(const Turn& turn) {
  std::string page = turn.text();
  for (const Choice& choice : turn.choices) page += "* " + choice.text + '\n';
  return page;
}

inline std::string first_page(std::string_view ink, const std::string& language, const Phrasing& phrasing) {
  return page_of(flow_in(translate(ink, language, phrasing), language).advance());
}

}  // namespace troupe::test
