// Offering choices, taking one, and reviewing those that another flow may have made stale.

#include <algorithm>

#include "vm/collections.hpp"
#include "vm/machine.hpp"
#include "vm/operators.hpp"

namespace troupe::vm {

using story::ChoicePoint;

/// Pops one of a choice's two strings, and the tags that were pushed while it was being made, last first.
Value Machine::pop_choice_text(std::vector<Value>& tags) {
  Value text = operands_.pop();
  if (!text.is_string()) throw Fault{"a choice's text is not a string; compile the story again"};
  while (!operands_.empty() && operands_.top().is(Type::Tag)) tags.push_back(Value::string(operands_.pop().text()));
  return text;
}

void Machine::offer(std::uint32_t site_index) {
  const story::ChoiceSite& site = program_->choices[site_index];
  const auto has = [&](ChoicePoint::Flag flag) { return (site.flags & flag) != 0; };
  const bool holds = !has(ChoicePoint::Condition) || is_truthy(operands_.pop());
  std::vector<Value> tags;
  Value text = has(ChoicePoint::ChoiceOnlyText) ? pop_choice_text(tags) : Value::literal("");
  const Value start = has(ChoicePoint::StartText) ? pop_choice_text(tags) : Value::literal("");
  if (!holds || (site.visits != none && view_.counter(site.visits) > 0)) return;

  if (text.text().empty()) {
    text = start;
  } else if (!start.text().empty()) {
    text = Value::string(start.text(), text.text());
  }
  PendingChoice& choice = choices_.emplace_back();
  choice.site = site_index;
  choice.fallback = has(ChoicePoint::Fallback);
  choice.text = std::move(text);
  choice.stack = stack_.freeze();
  if (!tags.empty()) {
    std::vector<Entries::Entry> entries;
    for (auto tag = tags.rbegin(); tag != tags.rend(); ++tag) {
      extra_output_ += tag->text().size();
      entries.push_back({{}, std::move(*tag)});
    }
    choice.tags = make_collection(Type::Array, Entries(entries));
  }
  const bool shares_stack = choices_.size() > 1 && choices_[choices_.size() - 2].stack == choice.stack;
  extra_output_ +=
      sizeof choice + choice.text.text().size() + (shares_stack ? 0 : values_in(choice.stack) * sizeof(Temporary));
  check_output(0);
}

Machine::Halt Machine::choose(std::uint32_t index) {
  // A pick that needs the world asks for it before the review, which then cannot go stale in between.
  if (!view_.can_write_counter(story::TurnCounter)) return Stop::NeedsWorld;
  const PendingChoice& choice = flow_->choices[index];
  // A step that shares the world always reviews: the condition's cells must be among its reads, in case it goes on to
  // write.
  const bool unchanged = !rules_->shares_state || (view_.has_world() && view_.last_flow_write() <= flow_->offered_at);
  if (unchanged || program_->choices[choice.site].condition == none) return take(choice, true);
  choices_ = flow_->choices;
  return review(index);
}

Machine::Halt Machine::take(PendingChoice choice, bool new_turn) {
  if (new_turn) begin_turn();
  stack_.thaw(choice.stack);
  choices_.clear();
  reviewing_ = none;
  next_ = program_->choices[choice.site].target;
  return {};
}

/// Runs a choice's condition again. That ends at its `Choice` instruction, which calls `reviewed`.
Machine::Halt Machine::review(std::uint32_t index) {
  reviewing_ = index;
  stack_.thaw(choices_[index].stack);
  next_ = program_->choices[choices_[index].site].condition;
  begin_condition(Checking::Choice);
  return {};
}

Machine::Halt Machine::review_from(std::uint32_t index) {
  while (index < choices_.size() && program_->choices[choices_[index].site].condition == none) ++index;
  return index < choices_.size() ? review(index) : conclude_review();
}

/// `holds` is empty if the condition cannot run again without effects.
Machine::Halt Machine::reviewed(std::optional<bool> holds) {
  end_condition();
  PendingChoice& choice = choices_[reviewing_];
  // The flow's own later writes can falsify a condition too, and ink lets such a choice stand.
  const bool changed_by_another =
      std::ranges::any_of(condition_reads_, [&](Cell cell) { return view_.last_flow_write(cell) > flow_->offered_at; });
  if (holds && (choice.withdrawn || changed_by_another)) choice.withdrawn = !*holds;
  if (refused_ || request_.kind != Request::Kind::Choose) return review_from(reviewing_ + 1);
  if (!choice.withdrawn) {
    awaited_.clear();
    return take(std::move(choice), true);
  }
  refused_ = true;
  return review_from(0);
}

Machine::Halt Machine::conclude_review() {
  reviewing_ = next_ = none;
  const auto standing = std::ranges::find(choices_, false, &PendingChoice::withdrawn);
  if (standing == choices_.end()) return finish(Status::Sleeping);
  woke_ = true;
  awaited_.clear();
  if (std::ranges::any_of(choices_, &PendingChoice::shown)) return finish(Status::Choosing);
  return take(std::move(*standing), false);
}

}  // namespace troupe::vm
