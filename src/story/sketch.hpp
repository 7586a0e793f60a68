#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

namespace troupe::story {

/// Enough of a text's words to tell how like another it is, and too little to read it.
///
/// A word is kept as the set of its letters, so that a typo barely changes it. Only the words with the most letters
/// are kept. Case, punctuation and spacing do not count.
class Sketch {
public:
  using Word = std::uint32_t;
  static constexpr int word_bits = 24;
  static constexpr std::size_t most_words = 6;

  void add(Word word);
  void add(const Sketch& more);

  [[nodiscard]] std::span<const Word> words() const { return {words_.data(), size_}; }
  [[nodiscard]] bool empty() const { return size_ == 0; }
  /// How much it says: about one for each letter.
  [[nodiscard]] int weight() const;
  /// From 0, for no word in common, to 1.
  [[nodiscard]] float likeness(const Sketch& other) const;

private:
  std::array<Word, most_words> words_{};  // Heaviest first.
  std::uint8_t size_ = 0;
};

/// A text, as it is read piece by piece.
struct Wording {
  void add_text(std::string_view text);
  /// Adds something that has no letters to compare, such as a number: it is either the same or not.
  void add_token(std::uint64_t token);
  void add(const Wording& more);

  [[nodiscard]] bool empty() const { return hash == 0; }

  std::uint64_t hash = 0;  ///< Of all the words, in order.
  Sketch sketch;
};

}  // namespace troupe::story
