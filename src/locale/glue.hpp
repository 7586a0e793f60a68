#pragma once

#include <span>
#include <vector>

#include "locale/message.hpp"

namespace troupe::locale {

/// A stretch of one line that always runs from its start to its end.
struct Piece {
  MessageId message = none;
  story::Spot start;
  story::Spot end;  ///< Just after it.
  bool starts_with_glue = false;
  bool ends_with_glue = false;  ///< In the text that it shares with its choice, which is not at `end`.
  bool has_inner_glue = false;  ///< In a branch, so it joins only sometimes.
};

/// Where one piece always goes on with another, which nothing else leads to, the first message takes the parts of
/// the second. Messages that are glued in any other way learn their neighbours. Returns which of them took parts.
std::vector<bool> join_glued_pieces(const story::Program& program, std::span<const Piece> pieces,
                                    std::vector<Message>& messages);

}  // namespace troupe::locale
