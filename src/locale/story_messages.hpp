#pragma once

#include <string>
#include <vector>

#include <boost/unordered/unordered_flat_map.hpp>

#include <troupe/translation.hpp>

#include "locale/message.hpp"

namespace troupe::locale {

/// All of a story's messages, in the order of its source.
class StoryMessages {
public:
  explicit StoryMessages(Story source);
  StoryMessages(const StoryMessages&) = delete;
  StoryMessages& operator=(const StoryMessages&) = delete;

  Story story;
  const story::Program& program;
  ValueFlow values;
  std::vector<Message> all;
  boost::unordered_flat_map<std::uint32_t, MessageId> offers;  ///< By the number of the choice point's spot.
  boost::unordered_flat_map<story::ItemId, MessageId> items;
  MessageId list_joiner = none;  ///< Says how a list of several items reads, if the story prints any list.
};

/// The index after a node, or after the whole expression, string or tag that it begins.
std::uint32_t index_after(const story::Container& holder, std::uint32_t index);

}  // namespace troupe::locale
