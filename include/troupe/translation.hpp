#pragma once

/// @file
/// Translation and voice-over. Link `troupe::locale`, which brings in ICU; see docs/translation.md.

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <troupe/story.hpp>

namespace troupe {

/// One message of a story, with its translation. Both are in ICU's MessageFormat.
struct CatalogEntry {
  std::string id;
  std::string source;
  std::string translation = {};  ///< Empty if there is none.
  bool needs_review = false;     ///< Its source has changed, or the translator is unsure. Play does not use it.
  bool obsolete = false;         ///< The story no longer has it.

  std::string previous_source = {};  ///< What was translated, if it needs review.
  std::string kind = {};             ///< `line`, `choice`, `string` or `list item`.
  std::string knot = {};
  std::string file = {};
  std::uint32_t line = 0;
  std::string speaker = {};  ///< From a `#speaker:` tag.
  std::string comment = {};  ///< The writer's.
  std::string context = {};  ///< What its slots stand for, and what it is glued to; a line for each.
  std::string translator_comment = {};
  std::string status = {};  ///< That a reviewer gave it, such as XLIFF's `final`. It lasts until the source changes.
  std::vector<std::pair<std::string, std::string>> other_columns = {};  ///< That somebody added to a CSV file.

  bool operator==(const CatalogEntry&) const = default;
};

/// Lets catalogs be read and written as PO from now on, in the whole process. It is in `troupe::locale_po`, which links
/// libgettextpo. That is under the GPL, and no other part of Troupe's libraries links any such code.
void use_po_catalogs();

/// A story's messages in one language. The extension of a file's name gives its format: `.xlf` or `.xliff` for
/// XLIFF 2.0; `.csv`; or after `use_po_catalogs`, `.po` or `.pot` for gettext.
struct MessageCatalog {
  /// Throws `Io` or `Limit`; or `InvalidArgument`, with the file and the place, if it is not of its format.
  static MessageCatalog load(const std::filesystem::path& path, const LoadLimits& limits = {});
  static MessageCatalog parse(std::string_view text, const std::filesystem::path& name);

  /// In the format that `name` gives.
  [[nodiscard]] std::string to_text(const std::filesystem::path& name) const;

  std::string name = {};      ///< Of its file, for messages.
  std::string language = {};  ///< A tag such as `fr-CA`. Empty for a template.
  std::string source_language = "en";
  std::string header = {};  ///< Of a PO file.
  std::string header_comment = {};
  std::vector<CatalogEntry> entries = {};
};

/// The same story, whose flows can be in any of the catalogs' languages, and whose turns have `utterances`. Its logic,
/// random numbers and saves are those of `story`. The catalogs may be from an earlier version of it.
/// Throws `InvalidArgument`, with the file and entry of each message that is broken.
Story translated(const Story& story, std::span<const MessageCatalog> catalogs);
inline Story translated(const Story& story, const MessageCatalog& catalog) { return translated(story, {&catalog, 1}); }

/// A tag in its usual spelling, as `fr-CA` for `fr_ca`. Throws `InvalidArgument` if it names no language.
std::string language_tag(std::string_view tag);

/// What `update_catalog` did.
struct CatalogUpdate {
  std::size_t messages = 0;
  std::size_t translated = 0;
  std::size_t to_review = 0;
  std::size_t obsolete = 0;
  std::vector<std::string> warnings;  ///< Each starts with its place in the story or the catalog.
};

/// Gives a catalog an entry for each of the story's messages. Those that it had keep their ids and translations, also
/// if they moved; those that changed or are broken need review; and translations that are left over become obsolete.
/// A message that is new to it takes the id that it has in `ids_from`, if that is given.
CatalogUpdate update_catalog(MessageCatalog& catalog, const Story& story, const MessageCatalog* ids_from = nullptr);

/// Translates each message by putting an accent on every ASCII letter of its text, so that what play leaves out shows.
/// A real translation is left alone, and it returns how many there were. The catalog must be up to date.
std::size_t pseudo_translate(MessageCatalog& catalog, const Story& story);

struct CatalogProblem {
  enum class Kind : std::uint8_t {
    Missing,     ///< The message has no translation.
    Stale,       ///< Its translation needs review, or is of another source.
    WrongSlots,  ///< Its translation leaves out a slot, a select or a plural form, or has a case that cannot happen.
    Broken,      ///< It is no MessageFormat, names what the story lacks, or contains itself. `translated` refuses it.
  };

  Kind kind = Kind::Missing;
  std::string id;
  std::string message;  ///< With the file and the entry.
};

std::string_view to_string(CatalogProblem::Kind kind);

/// What keeps the first catalog from being a whole translation of the story. The others are those that it falls back
/// to, and a message is not missing if one of them has it.
std::vector<CatalogProblem> check_catalog(const Story& story, std::span<const MessageCatalog> catalogs);

/// One thing for an actor to record.
struct ScriptLine {
  std::string speaker;
  std::string id;
  std::string variant;  ///< As in an `Utterance`.
  std::string text;
  bool fixed = true;  ///< If not, its text has a `{slot}` that only play can fill.
  bool ready = true;  ///< If not, it has no translation yet, and its text is the source's.
  std::string kind;
  std::string knot;
  std::string comment;
};

struct RecordingScript {
  /// A CSV file of one speaker's lines.
  [[nodiscard]] std::string to_csv(std::string_view speaker) const;

  std::vector<ScriptLine> lines;  ///< In the story's order.
  std::vector<std::string> warnings;
};

/// Each variant of each message, as a flow in the first catalog's language says it. Throws as `translated` does.
RecordingScript recording_script(const Story& story, std::span<const MessageCatalog> catalogs);

}  // namespace troupe
