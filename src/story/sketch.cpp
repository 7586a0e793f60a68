#include "story/sketch.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "story/hash.hpp"
#include "story/utf8.hpp"

namespace troupe::story {
namespace {

using Word = Sketch::Word;

/// Saves hold what follows from these, so they cannot depend on a locale or on a version of Unicode.
char32_t lower_case(char32_t letter) {
  const auto within = [&](char32_t first, char32_t last) { return first <= letter && letter <= last; };
  if (within('A', 'Z') || within(U'À', U'Þ') || within(U'Α', U'Ω') || within(U'А', U'Я')) return letter + 32;
  if (within(U'Ѐ', U'Џ')) return letter + 80;
  if (within(U'Ā', U'ķ') || within(U'Ŋ', U'ŷ')) return letter | 1;
  return within(U'Ĺ', U'ň') || within(U'Ź', U'ž') ? letter + (letter & 1) : letter;
}

bool is_digit(char32_t sign) { return sign >= '0' && sign <= '9'; }
bool is_apostrophe(char32_t sign) { return sign == '\'' || sign == U'’'; }

bool parts_words(char32_t sign) {
  if (sign < 0xC0) return !is_digit(sign) && (sign < 'a' || sign > 'z');
  return (sign >= 0x2000 && sign <= 0x206F) || (sign >= 0x3000 && sign <= 0x303F) ||
         (sign >= 0xFF01 && sign <= 0xFF0F) || (sign >= 0xFF1A && sign <= 0xFF1F);
}

/// Chinese and Japanese have no spaces, so each of their characters counts as a word.
bool is_word_by_itself(char32_t sign) { return sign >= 0x2E80; }

Word scrambled(std::uint64_t hash) {
  Word word = 0;
  for (int bit = 0; bit < 4; ++bit, hash >>= 16) word |= Word{1} << ((hash & 0xFFFF) % Sketch::word_bits);
  return word;
}

float word_likeness(Word left, Word right) {
  const int differing = std::popcount(left ^ right);
  const int shared = std::popcount(left & right);
  if (differing == 0) return 1;
  if (differing == 1 && shared >= 3) return 0.85F;
  return differing == 2 && shared >= 4 ? 0.7F : 0;
}

}  // namespace

void Sketch::add(Word word) {
  const auto rank = [](Word one) { return std::pair(std::popcount(one), one * 0x9E3779B1U); };
  const auto own = rank(word);
  if (word == 0 || (size_ == most_words && own < rank(words_.back())) || std::ranges::count(words(), word) > 0) return;
  std::size_t at = size_ < most_words ? size_++ : most_words - 1;
  for (; at > 0 && own > rank(words_[at - 1]); --at) words_[at] = words_[at - 1];
  words_[at] = word;
}

void Sketch::add(const Sketch& more) {
  for (const Word word : more.words()) add(word);
}

int Sketch::weight() const {
  int letters = 0;
  for (const Word word : words()) letters += std::popcount(word);
  return letters;
}

float Sketch::likeness(const Sketch& other) const {
  std::array<Word, most_words> mine = words_;
  std::array<Word, most_words> theirs = other.words_;
  float shared = 0;
  // Equal words pair off before a near one can take their partners.
  for (const float least : {1.0F, 0.5F}) {
    for (Word& word : mine) {
      for (Word& partner : theirs) {
        const float like = word != 0 && partner != 0 ? word_likeness(word, partner) : 0;
        if (like < least) continue;
        shared += like * static_cast<float>(std::popcount(word) + std::popcount(partner));
        word = partner = 0;
      }
    }
  }
  return shared == 0 ? 0 : shared / static_cast<float>(weight() + other.weight());
}

void Wording::add_text(std::string_view text) {
  std::uint64_t spelling = 0;
  Word letters = 0;
  bool by_letters = true;
  const auto end_word = [&] {
    if (letters == 0) return;
    hash = mix(hash, spelling);
    sketch.add(by_letters ? letters : scrambled(mix(0, spelling)));
    spelling = letters = 0;
    by_letters = true;
  };
  while (!text.empty()) {
    const auto byte = static_cast<unsigned char>(text.front());
    const auto [raw, size] = byte < 0x80 ? std::pair<char32_t, std::size_t>(byte, 1) : first_code_point(text);
    text.remove_prefix(std::max<std::size_t>(size, 1));
    const char32_t sign = lower_case(raw);
    if (is_apostrophe(sign)) continue;
    if (parts_words(sign) || is_word_by_itself(sign)) end_word();
    if (parts_words(sign)) continue;
    spelling = spelling * 0x100000001B3 + sign;
    // In English only `a` and `q`, and `b` and `z`, share a bit.
    letters |= Word{1} << ((sign == 'q' ? 'y' : sign == 'y' ? 'q' : sign) % Sketch::word_bits);
    by_letters &= !is_digit(sign) && !is_word_by_itself(sign);
    if (is_word_by_itself(sign)) end_word();
  }
  end_word();
}

void Wording::add_token(std::uint64_t token) {
  hash = mix(hash, token);
  sketch.add(scrambled(mix(0, token)));
}

void Wording::add(const Wording& more) {
  if (more.empty()) return;
  hash = empty() ? more.hash : mix(hash, more.hash);
  sketch.add(more.sketch);
}

}  // namespace troupe::story
