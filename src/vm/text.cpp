#include <fmt/format.h>

#include "story/builtins.hpp"
#include "vm/machine.hpp"
#include "vm/print.hpp"
#include "vm/sizes.hpp"

namespace troupe::vm {

[[TROUPE_NOINLINE]] void Machine::throw_too_much_output() const {
  throw Fault{
      fmt::format("the step printed more than {} bytes; look for an endless loop, or raise Limits::output_bytes",
                  rules_->limits.output_bytes),
      true};
}

/// What ran since the newline only served to show that no glue follows. It runs again next time.
void Machine::end_step_at_newline() {
  restore(last_newline_);
  finish(Status::Ready);
}

void Machine::print_later_constant(const story::Literal& literal) {
  // Only a string shows its white space as it was written.
  if (!literal.tidy && !draft_.in_string()) return print_constant(program_->literals[literal.tidied]);
  print_solid(literal.text, literal.tidy);
}

void Machine::break_silence() {
  const std::span<Frame> frames = stack_.frames();
  for (auto frame = frames.rbegin(); frame->text_start != none; ++frame) frame->text_start = none;
}

void Machine::mark_newline(Address next) {
  if (!draft_.line_pending()) return;
  charge(cost_of_checkpoint());
  save(last_newline_);
  last_newline_.position.next = next;
}

bool Machine::print(std::string_view text, Address next) {
  check_output(text.size());
  if (text == " ") return draft_.add_space(text), true;
  charge(cost::operation + cost::of_bytes(text.size()));
  constexpr auto npos = std::string_view::npos;
  const auto is_space = [](char c) { return c == ' ' || c == '\t' || c == '\n'; };
  const auto first = static_cast<std::size_t>(std::ranges::find_if_not(text, is_space) - text.begin());
  const bool solid = first < text.size();
  if (solid && draft_.line_pending() && !close_pending_line()) return false;

  // A newline among the white space at either end acts as a newline of the story's. Others are just text.
  const std::string_view head = text.substr(0, first);
  if (head.find('\n') != npos) {
    draft_.add_space(head.substr(0, head.find('\n')));
    print_newline(next);
    text.remove_prefix(head.rfind('\n') + 1);
  }
  if (!solid) {
    draft_.add_space(text);
    return true;
  }
  const auto last =
      static_cast<std::size_t>(std::find_if_not(text.rbegin(), text.rend(), is_space).base() - text.begin());
  const std::string_view body = text.substr(0, text.find('\n', last));
  // A string keeps its white space, so there is no need to look through it.
  print_solid(body, !draft_.in_string() && story::is_tidy(body));
  if (body.size() == text.size()) return true;
  print_newline(next);
  draft_.add_space(text.substr(text.rfind('\n') + 1));
  return true;
}

bool Machine::print_value(Address next) {
  if (operands_.empty()) return true;
  if (operands_.back().is(Type::Int)) {
    if (draft_.line_pending() && !close_pending_line()) return false;
    const fmt::format_int digits(operands_.pop().as_int());
    print_solid({digits.data(), digits.size()}, true);
    return true;
  }
  const Value value = operands_.pop();
  if (checking_condition()) forecast_.lose_track_of(value);
  if (!value.is_string() && !value.is(Type::Void)) charge_for_printing(value);
  return value.is(Type::Void) || print(printed(rules_->script, value, scratch_), next);
}

/// For a value that is not a string already.
void Machine::charge_for_printing(const Value& value) {
  charge(cost::allocation);
  if (value.is_collection()) check_string_size(text_size(value));
  charge_for_copy(value);
}

void Machine::add_glue() {
  draft_.add_glue();
  // The glue may have taken back a newline from before the running functions began.
  const std::span<Frame> frames = stack_.frames();
  for (auto frame = frames.rbegin(); frame->text_start != none && frame->text_start > draft_.size(); ++frame) {
    frame->text_start = draft_.size();
  }
}

void Machine::begin_string() {
  check_output(draft_.outer.size() * sizeof(Draft::Level));
  draft_.begin_string(stack_.depth());
}

void Machine::end_string() {
  if (!draft_.in_string()) throw Fault{"a string ends that never began; compile the story again"};
  while (draft_.level.is_tag) end_tag();
  check_string_size(draft_.captured().size());
  charge(cost::allocation + cost::of_bytes(draft_.captured().size()));
  operands_.push(Value::string(draft_.captured()));
  draft_.end_capture();
}

bool Machine::begin_tag() {
  if (draft_.line_pending() && !close_pending_line()) return false;
  end_tag();
  draft_.begin_tag();
  return true;
}

void Machine::end_tag() {
  if (!draft_.level.is_tag) return;
  output_.tally.extra_bytes += tag_bytes;
  if (!draft_.in_string()) return draft_.end_line_tag();
  operands_.push(Value::string(draft_.tidied(draft_.captured()), {}, Type::Tag));
  draft_.end_capture();
}

bool Machine::add_whole_tag(std::string_view text) {
  if (text.empty()) return true;
  if (draft_.line_pending() && !close_pending_line()) return false;
  check_output(text.size());
  output_.tally.extra_bytes += tag_bytes;
  draft_.tags.add(Transcript::Kind::Tag, text);
  return true;
}

}  // namespace troupe::vm
