#pragma once

// All that the core knows of translation. `troupe::locale` does the work, so that the core links no ICU.

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <troupe/turn.hpp>

namespace troupe::detail {

/// Stands for a language's tag in every story of the process, so that a flow keeps its language through a reload.
enum class LanguageId : std::uint32_t { Source };

LanguageId language_id(std::string_view tag);
std::string language_tag(LanguageId id);

/// A line or a choice, in the source language.
struct SourceText {
  std::string_view text;
  std::string_view notes;  ///< See vm/notes.hpp.
  Utterance::Of of = Utterance::Of::Line;
  std::uint32_t index = 0;  ///< Among the turn's lines, or its choices.
  /// In `Program::choices`. For a line, that of the flow's first choice if it has any, which tells twins apart.
  std::uint32_t choice_site = 0;
};

/// A story's translations. They never change, so any thread may use them.
class Languages {
public:
  virtual ~Languages() = default;

  [[nodiscard]] virtual std::vector<std::string> tags() const = 0;
  /// Stories that share it read each other's notes alike.
  [[nodiscard]] virtual std::uint64_t digest() const = 0;
  /// The nearest one that there is to a tag, by dropping subtags from its end.
  [[nodiscard]] virtual LanguageId nearest(std::string_view tag) const = 0;
  /// Gives the text in a language, and adds its utterances. The result may be in `scratch`.
  virtual std::string_view word(LanguageId language, const SourceText& source, std::string& scratch,
                                std::vector<Utterance>& utterances) const = 0;
};

}  // namespace troupe::detail
