// Offering choices, and taking one.

#include <algorithm>

#include "story/builtins.hpp"
#include "vm/collections.hpp"
#include "vm/machine.hpp"
#include "vm/operators.hpp"

namespace troupe::vm {

using story::ChoicePoint;

/// Pops one of a choice's two strings, and the tags that were pushed while it was being made.
[[TROUPE_ALWAYS_INLINE]] inline Value Machine::pop_choice_text() {
  Value text = operands_.pop();
  if (!text.is_string()) throw Fault{"a choice's text is not a string; compile the story again"};
  while (!operands_.empty() && operands_.back().is(Type::Tag)) choice_tags_.push_back(operands_.pop().untagged());
  return text;
}

Value Machine::take_choice_tags() {
  boost::container::small_vector<Entries::Entry, 4> entries;
  for (; !choice_tags_.empty(); choice_tags_.pop_back()) {
    output_.tally.extra_bytes += choice_tags_.back().text().size();
    entries.push_back({{}, std::move(choice_tags_.back())});
  }
  return make_collection(Type::Array, Entries({entries.data(), entries.size()}));
}

/// Pops a choice's condition, if it has one.
bool Machine::choice_stands(const story::Instruction& instruction) {
  const story::ChoiceSite& site = program_->choices[instruction.a];
  const bool holds = (site.flags & ChoicePoint::Condition) == 0 || is_truthy(operands_.pop());
  return holds && (site.visits == none || view_.counter(site.visits) <= 0);
}

/// For the last choice, if it is offered inside a tunnel or a thread, or with temporaries.
[[TROUPE_NOINLINE, TROUPE_FLATTEN]] void Machine::note_place_of(PendingChoice& choice) {
  choice.stack = stack_.freeze();
  if (!threads_.empty()) choice.note_fork(threads_.waiting().front().resume_at, threads_.waiting().front().stack);
  const std::size_t values = values_in(choice.stack);
  const bool shares_stack = choices_.size() > 1 && choices_.end()[-2].stack == choice.stack;
  if (!shares_stack) output_.tally.extra_bytes += values * sizeof(Temporary);
  if (choice.stack) charge(values * 2);
}

[[TROUPE_ALWAYS_INLINE]] inline PendingChoice& Machine::add_choice(const story::Instruction& instruction,
                                                                   Value&& text) {
  output_.tally.extra_bytes += sizeof(PendingChoice) + text.text().size();
  const bool fallback = (program_->choices[instruction.a].flags & ChoicePoint::Fallback) != 0;
  PendingChoice& choice = choices_.emplace_back(instruction.a, fallback, false, false, false, std::uint8_t{0},
                                                instruction.b, none, std::move(text));
  if (!stack_.is_bare() || !threads_.empty()) note_place_of(choice);
  return choice;
}

/// The usual choice: its text is one constant, and it has no tags. Returns false, having done nothing, for any other.
[[TROUPE_ALWAYS_INLINE]] inline bool Machine::gather_plain(const story::Instruction& instruction, bool stands) {
  const std::size_t strings = program_->choices[instruction.a].strings;
  if (strings == 0 || operands_.size() != strings || !operands_[0].is(Type::Literal)) return false;
  if (strings == 2 && !(operands_[1].is(Type::Literal) && operands_[1].text().empty())) return false;
  operands_.forget_all();
  if (stands) {
    const std::string_view text = operands_[0].text();
    TROUPE_PREFETCH(text.data());
    add_choice(instruction, Value::literal(text));
    check_output(0);
  }
  return true;
}

/// Pops a choice's text, and adds the choice if it stands.
[[TROUPE_NOINLINE, TROUPE_FLATTEN]] void Machine::gather(const story::Instruction& instruction, bool stands) {
  const story::ChoiceSite& site = program_->choices[instruction.a];
  const auto has = [&](ChoicePoint::Flag flag) { return (site.flags & flag) != 0; };
  choice_tags_.clear();
  Value text = has(ChoicePoint::ChoiceOnlyText) ? pop_choice_text() : Value::literal("");
  Value start = has(ChoicePoint::StartText) ? pop_choice_text() : Value::literal("");
  if (!stands) return;

  if (!start.text().empty()) text = text.text().empty() ? std::move(start) : join_choice_text(start, text);
  PendingChoice& choice = add_choice(instruction, std::move(text));
  if (!choice_tags_.empty()) choice.tags = take_choice_tags();
  check_output(0);
}

[[TROUPE_FLATTEN]] void Machine::offer(const story::Instruction& instruction) {
  const bool stands = choice_stands(instruction);
  if (!gather_plain(instruction, stands)) gather(instruction, stands);
}

[[TROUPE_FLATTEN]] void Machine::offer_and_log(const story::Instruction& instruction) {
  const story::ChoiceSite& site = program_->choices[instruction.a];
  const bool shared_count = site.visits != none && rules_->counter_scope(site.visits) == Scope::World;
  if (site.condition == none && shared_count) begin_guard(site.guard);
  const bool stands = choice_stands(instruction);
  if (stands || guards_.is_open()) log_guard(site.guard, {}, stands);
  if (!gather_plain(instruction, stands)) gather(instruction, stands);
  if (!guards_.log().empty()) guards_.decide(view_, choices_.size());
}

[[TROUPE_FLATTEN]] Machine::Halt Machine::choose(std::uint32_t index) {
  // A pick that needs the world asks for it before the review, which then cannot go stale in between.
  if (!view_.ask_to_write_counter(story::TurnCounter)) return Stop::NeedsWorld;
  return offer_may_be_stale() ? review(*flow_) : take(flow_->choices[index], true);
}

[[TROUPE_FLATTEN]] Machine::Halt Machine::take(const PendingChoice& choice, bool new_turn) {
  if (new_turn) begin_turn();
  // A fallback that the story comes to by itself is no pick of the player's, so the guards before it still count.
  if (new_turn || outcome_.reviewed || guards_.log().empty() || is_expiry(choice)) {
    guards_.clear();
  } else {
    guards_.fall_to(*program_, choice);
  }
  choice.stack ? stack_.thaw(choice.stack) : stack_.clear();
  next_ = choice.detour != none ? choice.detour : program_->choices[choice.site].target;
  choices_.clear();  // `choice` may be one of these.
  outcome_.returned = outcome_.reviewed = false;
  return {};
}

std::size_t Machine::choice_count() const {
  if (!outcome_.reviewed) return choices_.size();
  return static_cast<std::size_t>(std::ranges::count(choices_, false, &PendingChoice::withdrawn));
}

}  // namespace troupe::vm
