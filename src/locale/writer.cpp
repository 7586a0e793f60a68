#include "locale/writer.hpp"

#include <algorithm>
#include <ranges>

#include "story/read_real.hpp"
#include "vm/draft.hpp"

namespace troupe::locale {
namespace {

using ValueKind = vm::NotedValue::Kind;

std::optional<double> number_in(const vm::NotedValue& value) {
  // Ink prints a float that is not finite as a word.
  const bool is_number = value.kind == ValueKind::Int ||
                         (value.kind == ValueKind::Float && value.text.find_first_of("IN") == std::string_view::npos);
  return is_number ? std::optional(story::read_real<double>(value.text)) : std::nullopt;
}

/// A wording has outgrown its source, as that of a list does if each join repeats the items so far.
struct Runaway {};

bool is_wide(char c) { return static_cast<unsigned char>(c) >= 0x80; }

}  // namespace

void add_to_variant(std::string& variant, std::string_view key) {
  variant.append(variant.empty() ? "" : "-").append(key);
}

void Writer::write(MessageId offer) {
  const bool in_choice = source_.of == Utterance::Of::Choice;
  thread_local Phrases phrases;
  phrases.clear();
  Variables loaded{{}, nullptr};
  if (!book_.sites.read(source_.text, source_.notes, in_choice, phrases, loaded.noted))
    phrases = in_choice && offer != none ? book_.recogniser.choice(source_.text, offer)
                                         : book_.recogniser.line(source_.text, offer);
  out_.clear();
  const std::size_t utterances = utterances_.size();
  try {
    write_phrases(source_.text, phrases, &loaded);
  } catch (const Runaway&) {
    out_ = source_.text;
    utterances_.resize(utterances);
    return;
  }
  for (const std::size_t gap : std::views::reverse(gaps_)) {
    if (gap > 0 && gap + 1 < out_.size() && out_[gap] == ' ' && is_wide(out_[gap - 1]) && is_wide(out_[gap + 1]))
      out_.erase(gap, 1);
  }
  if (!is_tidy_) out_.resize(vm::tidy_in_place(out_).size());
  if (out_.ends_with(' ')) out_.pop_back();
}

void Writer::count_piece() {
  const std::size_t most = (std::size_t{1} << 18) + 64 * (source_.text.size() + source_.notes.size());
  if (++pieces_ + out_.size() > most) throw Runaway{};
}

/// A slot holds a part of its phrase, so a function that calls itself nests its message only so far. A variable can
/// hold the whole phrase again.
bool Writer::leads_back_to(MessageId message) const {
  for (const Saying* each = naming_; each != nullptr; each = each->outer) {
    if (each->phrase.message == message) return true;
  }
  return false;
}

/// White space is tidied where two texts meet, since going over the whole line again takes longer than wording it.
void Writer::add(std::string_view text, bool tidy) {
  is_tidy_ &= tidy;
  if (text.starts_with(' ') && (out_.empty() || out_.back() == ' ')) text.remove_prefix(1);
  out_ += text;
}

void Writer::write_phrases(std::string_view text, const Phrases& phrases, const Variables* variables) {
  for (const Phrase& phrase : phrases) {
    const auto gap = static_cast<std::size_t>(phrase.span.data() - text.data());
    write_gap(text.substr(0, gap));
    write_phrase(phrase, variables);
    text.remove_prefix(gap + phrase.span.size());
  }
  write_gap(text);
}

void Writer::write_gap(std::string_view gap) {
  if (gap == " " && language_.grammar != nullptr && !language_.grammar->is_spaced()) gaps_.push_back(out_.size());
  if (!gap.empty()) add(gap, is_tidy(gap));
}

void Writer::write_phrase(const Phrase& phrase, const Variables* variables) {
  constexpr int deepest = 200;  // For the stack's sake.
  const Message& message = book_.story.all[phrase.message];
  const Wording& wording = language_.wordings[phrase.message];
  const std::size_t start = out_.size();
  const std::size_t gaps = gaps_.size();
  const bool translated = wording.rendition->grammar != nullptr;
  const int words = message.has_words || translated ? 1 : 0;
  Saying saying{phrase, *wording.rendition, {phrase.variables, variables}, innermost_};
  if (phrase.whole && depth_ < deepest && !leads_back_to(phrase.message)) {
    innermost_ = &saying;
    ++depth_;
    worded_depth_ += words;
    write_nodes(wording.rendition->pattern.nodes, saying, std::nullopt);
    worded_depth_ -= words;
    --depth_;
    innermost_ = saying.outer;
    if (words > 0 && worded_depth_ == 0)
      utterances_.push_back({source_.of, source_.index, wording.id, std::move(saying.variant)});
    // A function that prints several lines into a string can leave a break where the message has no place for it.
    const bool lost_a_break =
        phrase.span.find('\n') != std::string_view::npos &&
        std::ranges::count(std::string_view(out_).substr(start), '\n') < std::ranges::count(phrase.span, '\n');
    if ((translated || !message.has_words) && !lost_a_break) return;
  }
  // A sentence that has no translation stays whole, with what is in its slots.
  out_.resize(start);
  gaps_.resize(gaps);
  add(phrase.span, is_tidy(phrase.span));
}

void Writer::write_nodes(const std::vector<Pattern::Node>& nodes, Saying& saying, std::optional<double> count) {
  using Kind = Pattern::Node::Kind;
  for (const Pattern::Node& node : nodes) {
    count_piece();
    switch (node.kind) {
    case Kind::Text: add(node.text, node.is_tidy); break;
    case Kind::Value: write_operand(node, saying); break;
    case Kind::Count: count ? saying.rendition.grammar->write_number(*count, out_) : write_operand(node, saying); break;
    default: write_case(node, saying, count);
    }
  }
}

Writer::Operand Writer::operand_of(const Pattern::Node& node, const Saying& saying) const {
  const Rendition::Source& source = saying.rendition.sources[node.name];
  if (source.argument != none) {
    const Argument& argument = book_.story.all[saying.phrase.message].arguments[source.argument];
    const Filling& filling = saying.phrase.fillings[source.argument];
    if (argument.is_select())
      return {
          .value = {ValueKind::Text, argument.keys[std::min<std::size_t>(filling.branch, argument.keys.size() - 1)]}};
    if (filling.filled) return {&filling, filling.value, book_.story.values.group_of(argument.expression->holder)};
  }
  for (const Variables* each = &saying.variables; each != nullptr && source.variable != none; each = each->outer) {
    for (vm::NoteReader reader(each->noted); !reader.done();) {
      const std::uint32_t number = reader.number();
      const vm::NotedValue value = reader.value();
      if (number == source.variable) return {.value = value};
    }
  }
  return {};
}

void Writer::write_case(const Pattern::Node& node, Saying& saying, std::optional<double> count) {
  const Operand operand = operand_of(node, saying);
  const auto find = [&](const auto& fits) {
    const auto found = std::ranges::find_if(node.cases, fits);
    return found != node.cases.end() ? &*found : nullptr;
  };
  const Pattern::Case* taken = nullptr;
  if (node.kind == Pattern::Node::Kind::Select) {
    const Phrases* printed =
        operand.filling != nullptr && operand.value.text.empty() ? &operand.filling->printed : nullptr;
    const std::string_view key = printed != nullptr && !printed->empty()
                                     ? spanning(printed->front().span, printed->back().span)
                                     : without_white_ends(operand.value.text);
    taken = find([&](const Pattern::Case& one) { return is_key_of(one.key, key); });
  } else if (count = number_in(operand.value); count) {
    taken = find([&](const Pattern::Case& one) { return one.exact == count; });
    *count -= node.offset;
    const std::string form = saying.rendition.grammar->plural_form(*count, node.kind == Pattern::Node::Kind::Ordinal);
    if (taken == nullptr) taken = find([&](const Pattern::Case& one) { return one.key == form; });
  }
  if (taken == nullptr) taken = &other_case(node);
  if (node.cases.size() > 1) add_to_variant(saying.variant, taken->key);
  write_nodes(taken->nodes, saying, count);
}

void Writer::write_operand(const Pattern::Node& node, Saying& saying) {
  const Operand operand = operand_of(node, saying);
  const Variables variables{operand.filling != nullptr ? operand.filling->variables : "", &saying.variables};
  if (operand.filling != nullptr && !operand.filling->printed.empty()) {
    const Phrases& printed = operand.filling->printed;
    write_gap(printed.front().space_before ? " " : "");
    write_phrases(spanning(printed.front().span, printed.back().span), printed, &variables);
    write_gap(printed.back().space_after ? " " : "");
  }
  const vm::NotedValue& value = operand.value;
  const Grammar* grammar = saying.rendition.grammar;
  const Saying* const outer_naming = naming_;
  if (operand.filling == nullptr) naming_ = &saying;
  if (const std::optional<double> number = grammar != nullptr ? number_in(value) : std::nullopt) {
    node.style ? node.style->write(*number, out_) : grammar->write_number(*number, out_);
  } else if (value.kind == ValueKind::Text) {
    write_string(value, operand.group, &variables);
  } else if (value.kind == ValueKind::List) {
    write_list(value, &variables);
  } else {
    add(value.text, is_tidy(value.text));
  }
  naming_ = outer_naming;
}

void Writer::write_string(const vm::NotedValue& value, Holder group, const Variables* variables) {
  const std::string_view text = without_white_ends(value.text);
  Phrases phrases;
  std::string_view unused;
  if (!text.empty() && (value.detail.empty() || !book_.sites.read(value.text, value.detail, false, phrases, unused))) {
    const MessageId constant = book_.recogniser.constant(text, group);
    if (constant != none && text.size() == value.text.size()) return write_phrase({constant, text}, variables);
    phrases = constant != none ? Phrases{{constant, text}} : book_.recogniser.value(text, group);
  }
  write_phrases(value.text, phrases, variables);
}

void Writer::write_item(story::ItemId item, const Variables* variables) {
  const std::string_view name = book_.story.program.lists.item(item).name;
  const auto message = book_.story.items.find(item);
  message != book_.story.items.end() ? write_phrase({message->second, name}, variables) : void(out_ += name);
}

/// The joiner's translation says what stands before, between and after its two slots.
void Writer::write_list(const vm::NotedValue& list, const Variables* variables) {
  const MessageId id = book_.story.list_joiner;
  const std::size_t start = out_.size();
  bool first = true;
  for (vm::NoteReader items(list.detail); !items.done(); first = false) {
    count_piece();
    const story::ItemId item = items.number();
    if (first || id == none) {
      out_ += first ? "" : ", ";
      write_item(item, variables);
      continue;
    }
    const Rendition& joiner = *language_.wordings[id].rendition;
    const std::vector<Pattern::Node>& nodes = joiner.pattern.nodes;
    const bool keeps_order = !nodes.empty() && nodes.front().kind == Pattern::Node::Kind::Value &&
                             joiner.sources[nodes.front().name].argument == 0;
    const std::string so_far = keeps_order ? "" : out_.substr(start);
    if (!keeps_order) out_.resize(start);
    write_join(nodes, {joiner, so_far, item, items.done()}, variables);
  }
}

void Writer::write_join(const std::vector<Pattern::Node>& nodes, const Join& join, const Variables* variables) {
  for (const Pattern::Node& node : nodes) {
    count_piece();
    const std::uint32_t argument =
        node.kind == Pattern::Node::Kind::Value ? join.rendition.sources[node.name].argument : none;
    if (!node.cases.empty()) {
      const auto yes = std::ranges::find(node.cases, "yes", &Pattern::Case::key);
      write_join((join.is_last && yes != node.cases.end() ? *yes : other_case(node)).nodes, join, variables);
    } else if (argument == 1) {
      write_item(join.item, variables);
    } else {
      argument == 0 ? add(join.so_far, true) : add(node.text, node.is_tidy);
    }
  }
}

}  // namespace troupe::locale
