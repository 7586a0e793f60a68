#include "story/gist.hpp"

#include <bit>
#include <utility>

#include <boost/algorithm/string/trim.hpp>

#include "story/hash.hpp"

namespace troupe::story {

void Gist::add(const Program& program, Spot at) {
  const auto& node = program.layout[at.container].container->content[at.index].value;
  if (const auto* text = std::get_if<Text>(&node)) return add_text(text->text);
  if (const auto* command = std::get_if<Command>(&node)) return add_command(*command);
  if (const auto* tag = std::get_if<WholeTag>(&node)) return add_tag(tag->text);
  if (in_tag_) return;
  if (const auto* op = std::get_if<Operator>(&node)) return add_sign(spelling(*op));
  if (const auto* number = std::get_if<std::int32_t>(&node))
    return names.add_token(static_cast<std::uint32_t>(*number));
  if (const auto* number = std::get_if<float>(&node)) return names.add_token(std::bit_cast<std::uint32_t>(*number));
  if (const auto* truth = std::get_if<bool>(&node)) return names.add_text(*truth ? "true" : "false");
  if (const auto* read = std::get_if<VariableRead>(&node)) return add_name(read->name);
  if (const auto* list = std::get_if<const ListLiteral*>(&node)) {
    for (const auto& item : (*list)->items) add_name(item.first);
  } else if (const auto* pointer = std::get_if<VariablePointer>(&node)) {
    changes_state = true;
    add_name(pointer->name);
  } else if (const auto* set = std::get_if<Assignment>(&node)) {
    if (set->name == made_names::text_return) return;
    changes_state |= set->global;
    add_name(subject = set->name);
  } else if (const auto* divert = std::get_if<Divert>(&node);
             divert != nullptr && (divert->through_variable || divert->kind == Divert::Kind::External)) {
    if (divert->target != made_names::text_return) add_name(subject = divert->target);
  } else if (divert != nullptr || std::holds_alternative<CountRead>(node) ||
             std::holds_alternative<DivertTarget>(node)) {
    add_place(program, at);
  }
}

/// A path to something without a name is the compiler's own plumbing, and says nothing.
void Gist::add_place(const Program& program, Spot at) {
  const ContainerId place = program.target_of(at);
  if (place == none || !program.layout.is_named(place)) return;
  const Container& container = *program.layout[place].container;
  if (!container.label.empty()) return;  // Compiled JSON lacks a choice's label, and must have the same outline.
  add_name(container.name);
  const auto* divert = program.layout[at.container].container->node<Divert>(at.index);
  if (divert == nullptr) return;
  subject = container.name;
  if (divert->kind == Divert::Kind::Function) callees.push_back(place);
}

void Gist::add_text(std::string_view text) {
  if (in_tag_) return add_tag(text);
  if (evaluating_) return add_name(text);
  // A string may be a CONST with any number of uses, and its start is enough to know it by.
  constexpr std::size_t most_of_a_string = 4096;
  if (!shows()) text = text.substr(0, most_of_a_string);
  const std::uint64_t before = spoken.hash;
  spoken.add_text(text);
  text_ += shows() ? text : "";
  const std::size_t first = spoken.hash == before ? text.find_first_not_of(" \t\n") : std::string_view::npos;
  if (first != std::string_view::npos)
    signs_ = mix(signs_, hash_bytes(text.substr(first, text.find_last_not_of(" \t\n") + 1 - first)));
}

void Gist::add_tag(std::string_view tag) {
  const std::string_view key = tag.substr(0, tag.find(':'));
  if (key.size() < tag.size() && (key == "line" || key == "id"))
    line_id = boost::trim_copy(std::string(tag.substr(key.size() + 1)));
}

void Gist::add_name(std::string_view name) {
  names.add_text(name);
  shape = mix(shape, hash_bytes(name));
}

void Gist::add_sign(std::string_view sign) {
  const std::uint64_t hash = hash_bytes(sign);
  names.hash = mix(names.hash, hash);
  shape = mix(shape, hash);
}

void Gist::add_command(Command command) {
  switch (command) {
  case Command::BeginTag:
  case Command::EndTag: in_tag_ = command == Command::BeginTag; break;
  case Command::BeginEval:
  case Command::EndEval: evaluating_ = command == Command::BeginEval; break;
  case Command::BeginString:
  case Command::EndString:
    evaluating_ = command == Command::EndString;
    strings_ += evaluating_ ? -1 : 1;
    break;
  case Command::Output:
    open_braces();
    text_ += shows() ? "..." : "";
    close_braces();
    break;
  case Command::Glue:
  case Command::Nop:
  case Command::Pop:
  case Command::Duplicate: break;
  case Command::Done:
  case Command::End: add_name(subject = command == Command::End ? "END" : "DONE"); break;
  case Command::SeedRandom: changes_state = true; [[fallthrough]];
  default: add_sign(spelling(command));
  }
}

void Gist::open_braces() {
  if (!shows()) return;
  if (braces_++ == 0) cuts_.push_back(text_.size());
  text_ += '{';
}

void Gist::next_alternative() { text_ += shows() ? "|" : ""; }

void Gist::close_braces() {
  if (!shows() || braces_ == 0) return;
  text_ += '}';
  if (--braces_ == 0) cuts_.push_back(text_.size());
}

Gist::Mark Gist::begin_sequence() {
  const Mark start{std::exchange(spoken, {}), text_.size()};
  open_braces();
  return start;
}

std::pair<Wording, std::string_view> Gist::end_sequence(const Mark& start) {
  close_braces();
  const Wording own = std::exchange(spoken, start.spoken);
  spoken.add(own);
  return {own, std::string_view(text_).substr(start.text_size)};
}

Wording Gist::wording() const {
  if (!spoken.empty()) return spoken;
  Wording words = names;
  if (signs_ != 0) words.add_token(signs_);
  return words;
}

std::string Gist::text() const {
  std::string tidy;
  tidy.reserve(text_.size());
  const auto is_blank = [](char sign) { return sign == ' ' || sign == '\t' || sign == '\n'; };
  for (const char sign : text_) {
    if (!is_blank(sign) || (!tidy.empty() && !is_blank(tidy.back()))) tidy += sign;
  }
  if (!tidy.empty() && is_blank(tidy.back())) tidy.pop_back();
  return tidy;
}

std::vector<std::string_view> Gist::fixed_text(Arena& owner) const {
  const std::string_view text = owner.keep(text_);
  std::vector<std::string_view> pieces;
  for (std::size_t cut = 0; cut <= cuts_.size(); cut += 2) {
    const std::size_t start = cut == 0 ? 0 : cuts_[cut - 1];
    pieces.push_back(text.substr(start, cut < cuts_.size() ? cuts_[cut] - start : std::string::npos));
  }
  return pieces;
}

}  // namespace troupe::story
