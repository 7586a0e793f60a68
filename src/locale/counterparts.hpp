#pragma once

#include <string>
#include <vector>

#include "locale/entries.hpp"

namespace troupe::locale {

/// What a catalog has for one of a story's entries.
struct Counterpart {
  const CatalogEntry* entry = nullptr;  ///< Null if the message is new to it. Its source may differ.
  std::string id;                       ///< That entry's, or else one that the catalog does not use.
};

/// For each of the story's entries. The catalog may be of any version of the story, and in any order.
std::vector<Counterpart> find_counterparts(const StoryEntries& now, const MessageCatalog& catalog);

/// Whether a translation needs review for its counterpart: the words differ, or somebody else says them.
bool has_changed(const CatalogEntry& old, const CatalogEntry& now);

}  // namespace troupe::locale
