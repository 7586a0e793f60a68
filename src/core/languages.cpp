#include "core/languages.hpp"

#include <mutex>

#include "story/layout.hpp"
#include "story/names.hpp"

namespace troupe::detail {
namespace {

/// Only the tags of catalogs that were loaded come here, and never one that a player asks for.
struct LanguageTags {
  LanguageTags() { names.add(""); }

  std::mutex mutex;
  story::Names names;
};

LanguageTags& language_tags() {
  static LanguageTags tags;
  return tags;
}

}  // namespace

LanguageId language_id(std::string_view tag) {
  const std::scoped_lock lock(language_tags().mutex);
  return LanguageId{language_tags().names.add(tag)};
}

std::string language_tag(LanguageId id) {
  const std::scoped_lock lock(language_tags().mutex);
  return language_tags().names[static_cast<std::uint32_t>(id)];
}

}  // namespace troupe::detail
