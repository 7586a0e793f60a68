#include "vm/notes.hpp"

#include "vm/machine.hpp"
#include "vm/print.hpp"
#include "vm/sizes.hpp"

namespace troupe::vm {
namespace {

/// A string that is built from itself in a loop would otherwise have notes that grow with the square of its length.
constexpr std::size_t most_notes_of_a_string = 16 << 10;

Value with_notes(std::string_view text, std::string_view notes) {
  return Value::noted_string(text, notes.size() <= most_notes_of_a_string ? notes : "");
}

}  // namespace

void NoteWriter::begin(std::uint32_t site, std::uint32_t depth, const Value* printed) {
  number(site);
  number(depth);
  printed != nullptr ? value(*printed) : out_.push_back(static_cast<char>(NotedValue::Kind::Nothing));
  variables_ = begin_bytes();
}

void NoteWriter::variable(std::uint32_t number, const Value& held) {
  this->number(number);
  // Printing a collection can cost any amount, and a translation has no way to look into one.
  value(held.is_collection() ? Value() : held);
}

void NoteWriter::value(const Value& held) {
  using Kind = NotedValue::Kind;
  const Kind kind = held.is(Type::Void)    ? Kind::Nothing
                    : held.is(Type::Int)   ? Kind::Int
                    : held.is(Type::Float) ? Kind::Float
                    : held.is_list()       ? Kind::List
                                           : Kind::Text;
  out_.push_back(static_cast<char>(kind));
  if (kind == Kind::Nothing) return;
  std::string scratch;
  const std::size_t text = begin_bytes();
  out_ += printed(script_, held, scratch);
  end_bytes(text);
  const std::size_t detail = begin_bytes();
  out_ += held.notes();
  for (const ItemId item : held.is_list() ? script_.lists.sorted(held) : Items()) number(item);
  end_bytes(detail);
}

std::size_t NoteWriter::begin_bytes() {
  number(0);
  return out_.size();
}

void NoteWriter::end_bytes(std::size_t start) {
  const auto size = static_cast<std::uint32_t>(out_.size() - start);
  std::memcpy(out_.data() + start - sizeof size, &size, sizeof size);
}

// The machine's part.

/// The notes so far of the innermost open string.
std::string& Machine::string_notes() {
  if (!std::exchange(outcome_.noted_a_string, true)) {
    for (std::string& left_over : string_notes_) left_over.clear();
  }
  if (string_notes_.size() <= draft_.outer.size()) string_notes_.resize(draft_.outer.size() + 1);
  return string_notes_[draft_.outer.size()];
}

void Machine::note(std::uint32_t site, const Value* printed) {
  // An output that printed nothing after a newline is no part of the line before.
  if (draft_.level.is_tag || (checking_condition() && !rehearsing())) return;
  if (draft_.line_pending() && printed != nullptr && (!printed->is_string() || !printed->text().ends_with('\n')))
    return;
  scratch_.clear();
  NoteWriter writer(rules_->script, scratch_);
  writer.begin(site, stack_.depth(), printed);
  for (const std::uint32_t number : program_->notes->sites[site].variables) {
    const story::NotePlan::Variable& variable = program_->notes->variables[number];
    if (const Value* temporary = stack_.find_in(stack_.depth() - 1, variable.temporary)) {
      writer.variable(number, temporary->is(Type::Ref) ? read_through(*temporary) : *temporary);
    } else if (variable.global != none) {
      writer.variable(number, view_.variable(variable.global));
    }
  }
  writer.end();
  charge(cost::of_bytes(scratch_.size()));
  if (!draft_.in_string()) {
    check_output(scratch_.size());
    output_.transcript.add(Transcript::Kind::Note, scratch_);
  } else if (std::string& notes = string_notes(); notes.size() <= most_notes_of_a_string) {
    notes += scratch_;
  }
}

bool Machine::print_noted_value(std::uint32_t site, Address next) {
  if (operands_.empty()) return true;
  const Value value = operands_.back();
  if (!print_value(next)) return false;
  note(site, &value);
  return true;
}

void Machine::end_noted_string() {
  while (draft_.in_string() && draft_.level.is_tag) end_tag();
  std::string& notes = string_notes();
  end_string();
  if (!notes.empty()) operands_.top() = with_notes(operands_.top().text(), notes);
  notes.clear();
}

Value Machine::join_choice_text(const Value& start, const Value& rest) {
  if (start.notes().empty() && rest.notes().empty()) return Value::string(start.text(), rest.text());
  scratch_.assign(start.text()).append(rest.text());
  return with_notes(scratch_, std::string(start.notes()).append(rest.notes()));
}

/// A flow that waits in the middle of a line has that line's notes at the end of what it last said.
void Machine::resume_notes() {
  Transcript unfinished;
  flow_->said.for_each([&](Transcript::Kind kind, std::string_view text) {
    if (kind == Transcript::Kind::Line) unfinished.clear();
    if (kind == Transcript::Kind::Note) unfinished.add(kind, text);
  });
  output_.transcript.add(unfinished);
}

// A load's part.

void Rehearsal::note_variables(FlowState& loaded) {
  const std::vector<story::NotePlan::Variable>& variables = rules_.script.program.notes->variables;
  machine_->begin(rules_, flow_, {});
  machine_->share_world(*world_);
  const auto note_with = [&](const SharedStack& stack) {
    std::string note;
    NoteWriter writer(rules_.script, note);
    writer.begin(none, 0, nullptr);
    for (std::uint32_t number = 0; number < variables.size(); ++number) {
      const Value* temporary = stack ? stack->find(variables[number].temporary) : nullptr;
      if (temporary != nullptr && !temporary->is(Type::Ref)) {
        writer.variable(number, *temporary);
      } else if (variables[number].global != none) {
        writer.variable(number, machine_->view().variable(variables[number].global));
      }
    }
    writer.end();
    return note;
  };

  for (FlowState* place = &loaded; place != nullptr; place = place->interrupted.get()) {
    for (PendingChoice& choice : place->choices) {
      if (choice.text.notes().empty()) choice.text = with_notes(choice.text.text(), note_with(choice.stack));
    }
  }
  const std::string note = note_with(loaded.position          ? loaded.position->stack
                                     : loaded.choices.empty() ? nullptr
                                                              : loaded.choices.front().stack);
  Transcript said;
  said.add(Transcript::Kind::Note, note);
  loaded.said.for_each([&](Transcript::Kind kind, std::string_view text) {
    said.add(kind, text);
    if (kind == Transcript::Kind::Line) said.add(Transcript::Kind::Note, note);
  });
  loaded.said = std::move(said);
  machine_->abandon();
}

}  // namespace troupe::vm
