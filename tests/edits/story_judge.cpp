#include "story_judge.hpp"

#include <algorithm>
#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include <fmt/core.h>

#include <troupe/troupe.hpp>

#include "story_model.hpp"
#include "story_reader.hpp"

namespace saves::model {

bool recognisable(const Index& story, Id id) {
  return story.has(id) && (story[id].identified || story[id].wording != Wording::Rewritten);
}

Judge::Judge(const Index& story, Reader reader, const Tally& tally)
    : story_(&story), reader_(std::move(reader)), tally_(tally), unconfirmed_(reader_.used) {
  for (const auto& [sequence, runs] : reader_.runs) unconfirmed_.insert(sequence);
}

bool Judge::object(std::string objection) {
  objection_ = std::move(objection);
  return false;
}

bool Judge::accepts(const troupe::Turn& turn) {
  if (turn.ended()) return object("the flow ended: " + turn.error);
  if (!turn.warnings.empty()) return object("the flow warned: " + turn.warnings.front());
  for (const troupe::Line& line : turn.lines) {
    if (!accepts_line(line.text)) return false;
  }
  if (turn.status != troupe::Status::Choosing) return true;
  const Node* line = reader_.offer.empty() ? reader_.read(*story_) : nullptr;
  if (line != nullptr) return object(fmt::format("it offered choices in place of '{}'", line->text));
  return accepts_offer(turn.choices);
}

bool Judge::accepts_line(const std::string& text) {
  const Node* line = reader_.read(*story_);
  if (line == nullptr) return object(fmt::format("it said '{}' in place of an offer", text));
  std::string expected = line->text;
  if (line->kind == Kind::Sequence) {
    std::size_t& runs = reader_.runs[line->id];
    if (unconfirmed_.erase(line->id) > 0) {
      const bool restarted = text == line->items.front();
      tally_.sequences.count(restarted, "restarted the sequence '" + text + '\'');
      if (restarted) runs = 1;
    }
    expected = line->items[std::min(runs, line->items.size()) - 1];
  }
  return text == expected || object(fmt::format("it said '{}' in place of '{}'", text, expected));
}

bool Judge::accepts_offer(const std::vector<troupe::Choice>& choices) {
  shown_.clear();
  for (const Id id : reader_.offer) {
    const std::string& text = (*story_)[id].text;
    const bool shown = shown_.size() < choices.size() && choices[shown_.size()].text == text;
    if (unconfirmed_.erase(id) > 0) {
      if (recognisable(*story_, id)) tally_.used_choices.count(shown, "offered '" + text + "' again");
      if (shown) reader_.used.erase(id);
    }
    if (shown == reader_.used.contains(id))
      return object(fmt::format(fmt::runtime(shown ? "it offered '{}' again" : "it did not offer '{}'"), text));
    if (shown) shown_.push_back(id);
  }
  return shown_.size() == choices.size() ||
         object(fmt::format("it offered '{}', which is not there", choices[shown_.size()].text));
}

}  // namespace saves::model
