#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include <boost/unordered/unordered_flat_map.hpp>

#include "save/version1/survey.hpp"

namespace troupe::save::version1 {

/// What a save keeps of an unnamed place, to find it again in an edited story.
///
/// Each clue pairs part of what the place says with part of its surroundings. A clue counts only if it
/// singled the place out in the story that was saved, and singles one out in the story that loads. So the
/// deletion of one of two like choices never passes its count to the other.
struct Fingerprint {
  enum class Says : std::uint8_t { Both, Text, Body };
  enum class Around : std::uint8_t { Anywhere, Parent, Before, ParentAndBefore, InParent, InScope };

  struct Clue {
    Says says;
    Around around;
  };

  /// The order is that of the bits of `telling`.
  static constexpr auto clues = [] {
    std::array<Clue, 14> all{};
    for (std::size_t index = 0; index < all.size(); ++index) {
      all[index] = index < 12 ? Clue{static_cast<Says>(index / 4), static_cast<Around>(index % 4)}
                              : Clue{Says::Both, static_cast<Around>(index - 8)};
    }
    return all;
  }();

  /// Nothing if the text is no fingerprint. The result points into it.
  static std::optional<Fingerprint> parse(std::string_view text);
  [[nodiscard]] std::string to_string() const;
  /// What to look a clue up by, in a scope of the story at hand.
  [[nodiscard]] std::uint64_t key(Clue clue, ContainerId in) const;

  std::string_view scope;
  PlaceKind kind = PlaceKind::Block;
  std::uint16_t telling = 0;  ///< A bit for each clue that singled it out.
  std::uint32_t text = 0;
  std::uint32_t body = 0;
  Surroundings around;
};

/// Which place each clue singles out.
class ClueIndex {
public:
  void add(const Fingerprint& print, ContainerId scope, PlaceId place);
  /// `none` if no place answers to the key, or several do.
  [[nodiscard]] PlaceId find(std::uint64_t key) const;

private:
  boost::unordered_flat_map<std::uint64_t, PlaceId> places_;
};

/// Such as "a choice in 'forest'", for reports.
std::string describe(PlaceKind kind, std::string_view scope);

}  // namespace troupe::save::version1
