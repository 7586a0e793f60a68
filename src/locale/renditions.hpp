#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "locale/entries.hpp"
#include "locale/grammar.hpp"
#include "locale/pattern.hpp"
#include "story/note_plan.hpp"

namespace troupe::locale {

/// How one language words one message.
struct Rendition {
  /// Where one of the pattern's names gets its value: from a slot or select, or failing that from a variable.
  struct Source {
    std::uint32_t argument = none;  ///< In `Message::arguments`.
    std::uint32_t variable = none;  ///< In `Renditions::variables`.
  };

  Pattern pattern;
  std::vector<Source> sources = {};
  const Grammar* grammar = nullptr;  ///< Null for the source language, whose numbers stay as ink prints them.
};

/// What one language has for one message.
struct Wording {
  const Rendition* rendition = nullptr;  ///< Its own, that of a language that it falls back to, or the source's.
  std::string id;
  /// Set if it always reads the same, which is all that most lines need. Empty if that is as the source does.
  std::optional<std::string_view> constant = {};
};

/// A story's catalogs, parsed and checked against its messages.
class Renditions {
public:
  struct Language {
    std::string tag;                       ///< Empty for the source language.
    std::vector<Wording> wordings;         ///< By message.
    std::vector<CatalogProblem> problems;  ///< In the order of the story.
    const Grammar* grammar = nullptr;
  };

  /// Throws `InvalidArgument` if two catalogs are of one language, or one has translations and names none.
  Renditions(const StoryMessages& story, std::span<const MessageCatalog> catalogs);

  /// Throws `InvalidArgument` if any message is broken.
  void refuse_broken() const;
  /// The nearest to a tag, which may be the source language.
  [[nodiscard]] const Language& nearest(std::string_view tag) const;

  StoryEntries entries;
  std::vector<Language> languages;  ///< The source language, and then one for each catalog.
  std::vector<story::NotePlan::Variable> variables;
  std::vector<std::vector<std::uint32_t>> variables_of;  ///< By message, in any language.

private:
  class CatalogReader;

  void fall_back(Language& language) const;

  std::vector<std::unique_ptr<Rendition>> renditions_;
  std::vector<std::unique_ptr<Grammar>> grammars_;
};

}  // namespace troupe::locale
