#pragma once

#include <string>
#include <vector>

#include "locale/story_messages.hpp"

namespace troupe::locale {

/// A story's messages as the entries of a new catalog.
struct StoryEntries {
  explicit StoryEntries(const StoryMessages& messages);

  std::vector<CatalogEntry> entries;
  std::vector<MessageId> messages;  ///< For each entry.
  std::vector<bool> authored;       ///< For each entry, whether a `#line:` tag gives its id.
  std::vector<std::string> warnings;
};

/// An id that follows from an entry's kind, knot and source. Each `attempt` gives another.
std::string derived_id(const CatalogEntry& entry, std::uint32_t attempt);

/// For messages: `story.ink:12`, or its knot for a story from JSON.
std::string place_of(const CatalogEntry& entry);
/// The start of a text, in quotes.
std::string quoted(std::string_view text, std::size_t letters = 40);

}  // namespace troupe::locale
