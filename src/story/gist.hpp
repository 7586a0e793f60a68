#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "story/program.hpp"
#include "story/sketch.hpp"

namespace troupe::story {

/// What one statement says and does, gathered from its nodes in order.
class Gist {
public:
  struct Mark {
    Wording spoken;
    std::size_t text_size;
  };

  /// `at` is the node's spot. A container adds nothing: give the nodes inside it.
  void add(const Program& program, Spot at);
  /// What follows, up to `close_braces`, is chosen in play.
  void open_braces();
  void next_alternative();
  void close_braces();

  /// The same for a sequence, which has words of its own. Its end gives those, and its text.
  Mark begin_sequence();
  std::pair<Wording, std::string_view> end_sequence(const Mark& start);

  /// Nothing was read but white space, glue, tags and the compiler's own plumbing.
  [[nodiscard]] bool empty() const { return spoken.empty() && names.empty() && signs_ == 0; }
  /// The words to know it by: those that it says, or else its punctuation, or else the names in its logic.
  [[nodiscard]] Wording wording() const;
  /// Its text, tidied.
  [[nodiscard]] std::string text() const;
  /// The pieces of its text that are outside braces.
  [[nodiscard]] std::vector<std::string_view> fixed_text(Arena& owner) const;

  Wording spoken;
  Wording names;                     ///< Those in its logic, with its constants and operators.
  std::uint64_t shape = 0;           ///< The same, without the constants.
  std::string subject;               ///< The last variable that it sets or thing that it calls or goes to.
  std::string line_id;               ///< From its tags.
  bool changes_state = false;        ///< By itself, whatever the functions that it calls do.
  std::vector<ContainerId> callees;  ///< Those functions.

  /// How many strings its text stands inside. Those of a choice stand in one.
  int string_depth = 0;

private:
  [[nodiscard]] bool shows() const { return !in_tag_ && strings_ == string_depth; }
  void add_text(std::string_view text);
  void add_tag(std::string_view tag);
  void add_name(std::string_view name);
  void add_place(const Program& program, Spot at);
  void add_command(Command command);
  void add_sign(std::string_view sign);

  std::string text_;
  std::uint64_t signs_ = 0;        // A hash of text that has no words, such as "...".
  std::vector<std::size_t> cuts_;  // Where in the text each outermost pair of braces begins and ends.
  std::uint32_t braces_ = 0;
  int strings_ = 0;
  bool evaluating_ = false;
  bool in_tag_ = false;
};

}  // namespace troupe::story
