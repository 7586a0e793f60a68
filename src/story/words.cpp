#include "story/words.hpp"

#include <algorithm>
#include <array>

namespace troupe::story {
namespace {

#define TROUPE_SPELLING(name, word, ...) std::string_view(word),
constexpr std::array command_words{TROUPE_COMMANDS(TROUPE_SPELLING)};
constexpr std::array operator_words{TROUPE_BINARY_OPERATORS(TROUPE_SPELLING, )
                                        TROUPE_UNARY_OPERATORS(TROUPE_SPELLING, )};

/// A word of up to seven bytes, with its size, as one number. A longer one shares its number with others.
constexpr std::uint64_t packed(std::string_view word) {
  std::uint64_t number = word.size();
  for (const char byte : word.substr(0, 7)) number = number << 8 | static_cast<unsigned char>(byte);
  return number;
}

template <class Word, const auto& words>
std::optional<Word> find_word(std::string_view word) {
  static constexpr auto numbers = [] {
    std::array<std::uint64_t, words.size()> all{};
    std::ranges::transform(words, all.begin(), packed);
    return all;
  }();
  const std::uint64_t number = packed(word);
  for (std::size_t index = 0; index < words.size(); ++index) {
    if (numbers[index] == number && words[index].size() == word.size() && (word.size() <= 7 || words[index] == word))
      return static_cast<Word>(index);
  }
  return std::nullopt;
}

}  // namespace

std::string_view spelling(Command command) { return command_words[static_cast<std::size_t>(command)]; }
std::string_view spelling(Operator op) { return operator_words[static_cast<std::size_t>(op)]; }
std::optional<Command> command_spelled(std::string_view word) { return find_word<Command, command_words>(word); }
std::optional<Operator> operator_spelled(std::string_view word) { return find_word<Operator, operator_words>(word); }

bool reads_as_directive(std::string_view tag) {
  const std::size_t open = tag.find('(');
  std::string_view word = tag.substr(0, open);
  word.remove_prefix(std::min(word.find_first_not_of(" \t"), word.size()));
  word = word.substr(0, word.find_last_not_of(" \t") + 1);
  return open == std::string_view::npos ? word == "@local" || word == "@world" : word == "@module" || word == "@was";
}

}  // namespace troupe::story
