#include "story/words.hpp"

#include <algorithm>
#include <array>

namespace troupe::story {
namespace {

#define TROUPE_SPELLING(name, word, ...) std::string_view(word),
constexpr std::array command_words{TROUPE_COMMANDS(TROUPE_SPELLING)};
constexpr std::array operator_words{TROUPE_BINARY_OPERATORS(TROUPE_SPELLING, )
                                        TROUPE_UNARY_OPERATORS(TROUPE_SPELLING, )};

template <class Word>
std::optional<Word> find_word(const auto& words, std::string_view word) {
  const auto found = std::ranges::find(words, word);
  if (found == words.end()) return std::nullopt;
  return static_cast<Word>(found - words.begin());
}

}  // namespace

std::string_view spelling(Command command) { return command_words[static_cast<std::size_t>(command)]; }
std::string_view spelling(Operator op) { return operator_words[static_cast<std::size_t>(op)]; }
std::optional<Command> command_spelled(std::string_view word) { return find_word<Command>(command_words, word); }
std::optional<Operator> operator_spelled(std::string_view word) { return find_word<Operator>(operator_words, word); }

bool reads_as_directive(std::string_view tag) {
  const std::size_t open = tag.find('(');
  std::string_view word = tag.substr(0, open);
  word.remove_prefix(std::min(word.find_first_not_of(" \t"), word.size()));
  word = word.substr(0, word.find_last_not_of(" \t") + 1);
  return open == std::string_view::npos ? word == "@local" || word == "@world" : word == "@module" || word == "@was";
}

}  // namespace troupe::story
