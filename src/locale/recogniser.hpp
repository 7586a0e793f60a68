#pragma once

#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include <boost/unordered/unordered_flat_set.hpp>

#include "locale/phrase.hpp"
#include "locale/story_messages.hpp"

namespace troupe::locale {

/// Finds the phrases of a text that has no notes, by matching it against the source of messages. That is whatever comes
/// from a save, from the host, from a constant or from `+`. Text that fits no message has none.
class Recogniser {
public:
  explicit Recogniser(const StoryMessages& story);

  /// Of messages that fit equally well, it takes the nearest to `near`, which may be `none`.
  [[nodiscard]] Phrases line(std::string_view text, MessageId near) const;
  [[nodiscard]] Phrases choice(std::string_view text, MessageId offer) const;
  /// A string that is printed in a slot of this group.
  [[nodiscard]] Phrases value(std::string_view text, Holder group) const;
  /// The message of a constant string, or `none`. Of several, it takes that of the group.
  [[nodiscard]] MessageId constant(std::string_view text, Holder group) const;

private:
  [[nodiscard]] Phrases among(std::string_view text, std::span<const MessageId> all, MessageId near) const;

  const StoryMessages& story_;
  std::vector<std::string_view> anchors_;  // By message: the longest word that it always has.
  std::vector<MessageId> worded_;
  boost::unordered_flat_map<Holder, std::vector<MessageId>> groups_;
  boost::unordered_flat_map<std::pair<std::string_view, Holder>, MessageId> constants_;  // With `none`, the first.
  boost::unordered_flat_set<std::string_view> values_;  // Of constant strings and list items.
};

}  // namespace troupe::locale
