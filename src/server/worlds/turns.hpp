#pragma once

// Turns as clients get them.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <troupe/journal.hpp>

#include "store/rows.hpp"

namespace troupe::server {

/// What the runtime says of a turn, as JSON.
struct TurnText {
  TurnText() = default;
  /// Drops the utterances, which depend on the language that the turn is read in.
  TurnText(Turn& turn, const std::vector<std::string>& choice_ids);

  /// For a turn that ends with an async call.
  void add_call_id(std::string_view id);
  /// For a turn that does not follow from the one before it.
  void mark_rewound();
  /// Leaves only the last event, which says what the flow waits for.
  void drop_lines();
  /// Whether a turn's body asks of the client just what this does.
  [[nodiscard]] bool ends_like(std::string_view body) const;
  /// `pick` is what `pick_member` gave, or empty.
  [[nodiscard]] std::string body(FlowNumber flow, std::int64_t turn, bool refused, std::string_view pick) const;

  std::string events;
  std::size_t last_event = 0;  ///< Where it starts.
  std::string members;         ///< Those that stand beside the events, each with a comma after it.
};

/// One of the choices that a flow offers.
struct OfferedChoice {
  std::string id;
  std::string text;
  std::string notes = {};  ///< In a translated story.
};

/// `number` counts from 1.
std::string pick_member(std::size_t number, const OfferedChoice& choice);

/// The number of the choice that has this id in a turn's body, if one does.
std::optional<std::int64_t> choice_with_id(std::string_view body, std::string_view id);

/// Says that a flow has become unresumable, or has stopped being so.
HistoryEvent resumability_event(FlowNumber flow, bool unresumable);

/// A turn's body without what only the admin may see: a call's id and arguments, an error's text, and warnings.
std::string for_player(std::string body);

}  // namespace troupe::server
