#include "locale/rendition_checker.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

namespace troupe::locale {
namespace {

bool says_literally(const Parts& parts, std::string_view text) {
  return std::ranges::any_of(parts, [&](const Part& part) {
    return part.text.find(text) != std::string_view::npos ||
           std::ranges::any_of(part.branches, [&](const Parts& branch) { return says_literally(branch, text); });
  });
}

}  // namespace

std::vector<Fault> RenditionChecker::faults_of(const Message& message, const Rendition& rendition) {
  message_ = &message;
  rendition_ = &rendition;
  printed_.clear();
  check(rendition.pattern.nodes);
  if (story_.list_joiner != none && &message == &story_.all[story_.list_joiner]) check_join(rendition.pattern.nodes);
  check_arguments_are_used();
  if (std::ranges::count(faults_, CatalogProblem::Kind::Broken, &Fault::kind) == 0) check_for_cycle();
  std::ranges::stable_partition(faults_, [](const Fault& fault) { return fault.kind == CatalogProblem::Kind::Broken; });
  return std::exchange(faults_, {});
}

void RenditionChecker::check(const std::vector<Node>& nodes) {
  for (const Node& node : nodes) {
    if (node.kind == Node::Kind::Text) check_text(node.text);
    if (node.kind == Node::Kind::Value || node.kind == Node::Kind::Count)
      printed_.insert(rendition_->pattern.names[node.name]);
    if (node.kind == Node::Kind::Text || node.kind == Node::Kind::Count) continue;
    const std::uint32_t index = rendition_->sources[node.name].argument;
    if (index != none && message_->arguments[index].is_select()) {
      const Argument& select = message_->arguments[index];
      const auto is_known = [&](const Pattern::Case& one) { return std::ranges::count(select.keys, one.key) > 0; };
      if (node.kind != Node::Kind::Select || !std::ranges::all_of(node.cases, is_known)) {
        add(fmt::format("{{{}}} is a select whose cases are {}; keep those as they are", select.name,
                        fmt::join(select.keys, ", ")));
      }
    } else if (node.cases.size() > 1) {
      node.kind == Node::Kind::Select ? check_select(node) : check_plural(node);
    }
    for (const Pattern::Case& one : node.cases) check(one.nodes);
  }
}

/// A join belongs to no line, so it has no values but its own.
void RenditionChecker::check_join(const std::vector<Node>& nodes) {
  for (const Node& node : nodes) {
    if (node.kind == Node::Kind::Text) continue;
    const std::string& name = rendition_->pattern.names[node.name];
    const bool prints_slot = node.kind == Node::Kind::Value && message_->argument_named(name) != none;
    const bool selects = node.kind == Node::Kind::Select && (name == "last" || node.cases.size() == 1);
    if (!prints_slot && !selects) {
      faults_.push_back(
          {CatalogProblem::Kind::Broken,
           fmt::format("a join can only print {{items}} and {{item}}, and select on {{last}}; take this {{{}}} out",
                       name)});
    }
    for (const Pattern::Case& one : node.cases) check_join(one.nodes);
  }
}

/// ICU reads l'{item} as the start of a quotation, and a brace that closes nothing as text.
void RenditionChecker::check_text(std::string_view text) {
  for (std::size_t brace = 0; (brace = text.find('{', brace)) != std::string_view::npos;) {
    ++brace;
    const std::string_view name = text.substr(brace, text.find_first_of("{},", brace) - brace);
    const bool is_name = message_->argument_named(name) != none || story_.program.globals.find(name) != none;
    if (!is_name || says_literally(message_->parts, fmt::format("{{{}", name))) continue;
    faults_.push_back({CatalogProblem::Kind::Broken,
                       fmt::format("an apostrophe hides {{{0}}}; write it twice, as in l''{{{0}}}", name)});
  }
  if (std::ranges::count(text, '}') > std::ranges::count(text, '{') && !says_literally(message_->parts, "}") &&
      !says_literally(message_->parts, "{"))
    add("a '}' closes nothing; take it out");
}

void RenditionChecker::check_select(const Node& node) {
  const std::uint32_t index = rendition_->sources[node.name].argument;
  if (index != none && !message_->arguments[index].expression->is_variable) return;  // The host may make its value.
  if (std::ranges::any_of(node.cases,
                          [&](const Pattern::Case& one) { return one.key != "other" && can_be_value(one.key); }))
    return;
  add(
      fmt::format("no case of {{{}}} is a value that the story has; spell them as the story does, or if only the game "
                  "sets one, name it in a comment in the story",
                  rendition_->pattern.names[node.name]));
}

bool RenditionChecker::can_be_value(const std::string& key) {
  const auto [known, added] = keys_.try_emplace(key);
  if (!added) return known->second;
  const auto fits = [&](std::string_view text) { return is_key_of(key, without_white_ends(text)); };
  const auto names_it = [&](const story::Comment& comment) { return comment.text.find(key) != std::string::npos; };
  return known->second = fits("true") || fits("false") || key.find_first_not_of("0123456789_") == std::string::npos ||
                         story_.program.lists.find_item(key) != none ||
                         std::ranges::any_of(story_.values.literals(), fits) ||
                         std::ranges::any_of(story_.program.tree.comments, names_it);
}

void RenditionChecker::check_plural(const Node& node) {
  constexpr int enough = 120;  // By then every language has shown its forms, but for those of fractions and millions.
  std::map<std::string, int> missing;  // With the first number that takes each.
  for (int number = 0; number < enough; ++number) {
    const std::string form = rendition_->grammar->plural_form(number, node.kind == Node::Kind::Ordinal);
    const auto takes_it = [&](const Pattern::Case& one) {
      return one.key == form || one.exact == number + node.offset;
    };
    if (std::ranges::none_of(node.cases, takes_it)) missing.try_emplace(form, number);
  }
  for (const auto& [form, number] : missing) {
    add(fmt::format("{{{}}} lacks the form '{}', which {} takes in '{}'; add that case",
                    rendition_->pattern.names[node.name], form, number, rendition_->grammar->tag()));
  }
}

void RenditionChecker::check_arguments_are_used() {
  const auto uses = [&](const std::string& name) { return std::ranges::count(rendition_->pattern.names, name) > 0; };
  for (const Argument& argument : message_->arguments) {
    // A plural on `coins`, or a language that needs none, does without the writer's test of `coins`.
    const bool is_replaced = argument.expression != nullptr && argument.is_select() && uses(argument.expression->name);
    if (uses(argument.name) || is_replaced) continue;
    add(fmt::format("it leaves out {{{0}}}; put that in, or write {{{0}, select, other {{}}}} if it is not needed",
                    argument.name));
  }
}

/// It goes by the values that variables are declared with. What they may hold later is a guess, and a wrong one would
/// refuse a sound catalog.
void RenditionChecker::check_for_cycle() {
  if (message_->starts_in.empty() || printed_.empty()) return;
  for (const std::string& variable : printed_) {
    if (!leads_to_message(variable)) continue;
    const bool is_direct = std::ranges::count(message_->starts_in, variable) > 0;
    faults_.push_back({CatalogProblem::Kind::Broken,
                       fmt::format("it would be inside itself, since {{{0}}} {1}; take {{{0}}} out", variable,
                                   is_direct ? "holds it" : "holds something whose translation leads back to it")});
    return;
  }
  for (const std::string_view holder : message_->starts_in) prints_[holder].insert(printed_.begin(), printed_.end());
}

bool RenditionChecker::leads_to_message(std::string_view variable) const {
  std::set<std::string_view> reached;
  for (std::vector due{variable}; !due.empty();) {
    const std::string_view next = due.back();
    due.pop_back();
    const auto found = prints_.find(next);
    if (reached.insert(next).second && found != prints_.end())
      due.insert(due.end(), found->second.begin(), found->second.end());
  }
  return std::ranges::any_of(message_->starts_in, [&](std::string_view holder) { return reached.contains(holder); });
}

}  // namespace troupe::locale
