#pragma once

// A turn is stored in the source language. That of a translated story also has notes, by which it is worded in any
// language as it is read. They hold variables' values, so no client is given them.

#include <string>
#include <string_view>
#include <vector>

#include <boost/json/object.hpp>

#include <troupe/story.hpp>

#include "store/rows.hpp"

namespace troupe::server {

/// What it takes to word a turn, besides its body.
struct TurnNotes {
  std::string story;
  VersionNumber version = unknown_version;  ///< The one that said it.
  std::string language;                     ///< Its flow's at the time.
  std::vector<std::string> texts;           ///< For each line, then each choice, and then the pick.
};

std::string with_notes(std::string_view body, const TurnNotes& notes);
bool has_notes(std::string_view body);

/// A turn's body, parted from any notes that it has.
class NotedTurn {
public:
  explicit NotedTurn(std::string_view body);

  [[nodiscard]] const TurnNotes& notes() const { return notes_; }
  /// Whether a story can read the notes, as any can that differs from their own only in the words of translations.
  [[nodiscard]] bool fits(const Story& story);
  /// The body in the nearest language that a story has, with utterances. It may be called once.
  std::string word(const Story& story, std::string_view language);
  /// The body without its notes.
  [[nodiscard]] std::string to_text() const;

private:
  /// An object of the body, and which of its members is a text of the story's.
  struct Text {
    boost::json::object* holder;
    std::string_view member;
  };

  std::vector<Text> texts();

  boost::json::object body_;
  TurnNotes notes_;
};

/// Gives the tag. Throws a `Refusal` unless it is empty or could name a language.
std::string checked_language(std::string_view tag);

}  // namespace troupe::server
