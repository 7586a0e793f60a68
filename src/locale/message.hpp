#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "locale/value_flow.hpp"

namespace troupe::locale {

using MessageId = std::uint32_t;

struct Part;
using Parts = std::vector<Part>;

/// One part of a message, as the story has it.
struct Part {
  enum class Kind : std::uint8_t { Text, Slot, Select };

  Kind kind = Kind::Text;
  std::string_view text = {};
  std::uint32_t spot = none;               ///< The number of the node that prints it, if that makes a note.
  const Expression* expression = nullptr;  ///< A slot's, or a condition's. Null for a sequence.
  std::vector<Parts> branches = {};
  std::uint32_t argument = none;  ///< In `Message::arguments`.
};

/// A slot or a select, as a translator names it.
struct Argument {
  std::string name;
  const Expression* expression = nullptr;
  std::vector<std::string> keys = {};  ///< Of a select's branches. The last is `other`.
  bool optional = false;               ///< It is only inside a branch.

  [[nodiscard]] bool is_select() const { return !keys.empty(); }
};

/// What is translated as a whole: a line or a piece of one, a choice, a string or a list's item.
struct Message {
  enum class Kind : std::uint8_t { Line, Choice, String, ListItem };

  [[nodiscard]] bool is_constant() const { return arguments.empty(); }
  /// In `arguments`, or `none`.
  [[nodiscard]] std::uint32_t argument_named(std::string_view name) const;
  /// A string that is the same in every use, or a list's item. It is known by its text, since it makes no notes.
  [[nodiscard]] bool is_value() const {
    return kind == Kind::ListItem || (kind == Kind::String && parts.size() == 1 && is_constant());
  }

  Kind kind = Kind::Line;
  Parts parts = {};
  story::ContainerId scope = 0;
  story::SourceLine where = {};
  std::vector<std::string> tags = {};
  std::string_view list = {};          ///< Of an item.
  Holder group = none;                 ///< Of the slots that can print it.
  bool is_piece = false;               ///< Glue or `+` joins it to text that only play can tell.
  std::vector<MessageId> before = {};  ///< Such text, where it is known.
  std::vector<MessageId> after = {};
  MessageId choice = none;                       ///< For a choice's spoken text, its offered one.
  std::vector<std::string_view> starts_in = {};  ///< Of a value: the variables that are declared with it in them.

  // These follow from the parts.
  std::vector<Argument> arguments = {};
  std::string source = {};  ///< In MessageFormat; or just its text, if it is constant.
  bool has_words = false;   ///< It has text of its own, and not only slots.
  bool exported = false;    ///< It has words, or slots to put in order.
};

std::string_view to_string(Message::Kind kind);

/// Fills in what follows from a message's parts. A variable that is printed twice has one name, unless it `may_change`.
void name_arguments(Message& message, bool may_change);

/// A message's source, with `change` applied to its text.
std::string spell(const Message& message, std::string (*change)(std::string_view));

constexpr std::string_view white_space = " \t\n";
constexpr bool is_white(char c) { return c == ' ' || c == '\t' || c == '\n'; }

inline std::string_view without_white_ends(std::string_view text) {
  while (!text.empty() && is_white(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_white(text.back())) text.remove_suffix(1);
  return text;
}

}  // namespace troupe::locale
