#pragma once

#include <cstddef>
#include <cstdint>
#include <random>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace saves::model {

/// Seeded draws that are the same with every standard library.
class Dice {
public:
  explicit Dice(std::uint64_t seed) : engine_(seed) {}

  std::size_t below(std::size_t bound) { return engine_() % bound; }
  bool one_in(std::size_t odds) { return below(odds) == 0; }
  const auto& among(const auto& items) { return items[below(items.size())]; }

private:
  std::mt19937_64 engine_;
};

/// How many different words two texts both have, whatever their case.
std::size_t shared_words(const std::string& left, const std::string& right);

/// Writes English from a small vocabulary, so that unrelated lines share words, as they do in a real story.
/// Only `stock_line` repeats itself.
class Prose {
public:
  explicit Prose(Dice& dice) : dice_(dice) {}

  std::string line();
  std::string stock_line();
  std::string question();
  /// The words of a choice.
  std::string action();
  /// The words of a choice that differs by a noun or two from all others of its kind.
  std::string topic();
  /// For a knot, stitch or label.
  std::string name();

  /// One word is misspelt, if any is long enough.
  std::string with_typo(std::string text);
  /// A word is replaced, or a few are added.
  std::string reworded(std::string text);

private:
  std::string fill(std::string_view pattern);
  std::string fresh(const std::vector<std::string_view>& patterns);

  Dice& dice_;
  std::set<std::string> written_;
};

}  // namespace saves::model
