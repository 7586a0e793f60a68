#include "locale/renditions.hpp"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "locale/counterparts.hpp"
#include "locale/rendition_checker.hpp"

namespace troupe {
namespace locale {
namespace {

using Problem = CatalogProblem::Kind;

/// A constant message is plain text, so its braces and apostrophes may have come through to its translation as they
/// are.
Pattern parse_translation(const Message& message, std::string_view text, const std::string& language) {
  const bool has_syntax =
      message.source.find_first_of("{}") != std::string::npos || message.source.find("''") != std::string::npos;
  if (!message.is_constant() || !has_syntax) return Pattern::parse(text, language);
  try {
    Pattern pattern = Pattern::parse(text, language);
    const bool selects =
        std::ranges::any_of(pattern.nodes, [](const Pattern::Node& node) { return !node.cases.empty(); });
    return selects || text.find("'{'") != std::string_view::npos ? pattern : Pattern::literal(text);
  } catch (const Error&) {
    return Pattern::literal(text);
  }
}

bool is_spreadsheet_error(std::string_view text) {
  constexpr std::array errors{"#NAME?", "#VALUE!", "#REF!", "#DIV/0!", "#NUM!", "#NULL!", "#N/A", "#ERROR!"};
  return std::ranges::count(errors, text) > 0 || (text.starts_with("Err:5") && text.size() == 7);
}

/// The source as a pattern, which needs no parsing.
std::vector<Pattern::Node> source_nodes(const Message& message, const Parts& parts) {
  using Kind = Pattern::Node::Kind;
  std::vector<Pattern::Node> nodes;
  for (const Part& part : parts) {
    const Kind kind = part.kind == Part::Kind::Text   ? Kind::Text
                      : part.kind == Part::Kind::Slot ? Kind::Value
                                                      : Kind::Select;
    Pattern::Node& node = nodes.emplace_back(Pattern::Node{kind, std::string(part.text), part.argument});
    for (const Parts& branch : part.branches)
      node.cases.push_back(
          {message.arguments[part.argument].keys[node.cases.size()], {}, source_nodes(message, branch)});
  }
  return nodes;
}

Rendition source_rendition(const Message& message) {
  if (message.is_constant()) return {Pattern::literal(message.source)};
  Rendition made{{source_nodes(message, message.parts), {}}};
  for (const Argument& argument : message.arguments) {
    made.sources.push_back({static_cast<std::uint32_t>(made.sources.size())});
    made.pattern.names.push_back(argument.name);
  }
  return made;
}

void mark_tidy_texts(std::vector<Pattern::Node>& nodes) {
  for (Pattern::Node& node : nodes) {
    node.is_tidy = is_tidy(node.text);
    for (Pattern::Case& one : node.cases) mark_tidy_texts(one.nodes);
  }
}

std::optional<std::string_view> constant_text(const Message& message, const Rendition& rendition) {
  if (!message.is_constant() || !rendition.sources.empty()) return std::nullopt;
  if (rendition.grammar == nullptr || rendition.pattern.nodes.empty()) return "";
  return rendition.pattern.nodes.front().text;
}

}  // namespace

/// Gives a language the wordings of its own catalog.
class Renditions::CatalogReader {
public:
  CatalogReader(Renditions& all, const StoryMessages& story, const MessageCatalog& catalog, Language& language)
      : all_(all), story_(story), catalog_(catalog), language_(language), checker_(story) {}

  void run() {
    const std::vector<Counterpart> found = find_counterparts(all_.entries, catalog_);
    for (std::size_t index = 0; index < found.size(); ++index) {
      entry_ = &all_.entries.entries[index];
      message_ = all_.entries.messages[index];
      language_.wordings[message_].id = found[index].id;
      const CatalogEntry* old = found[index].entry;
      const std::string_view text = old != nullptr ? without_white_ends(old->translation) : "";
      if (text.empty()) {
        report(Problem::Missing, old != nullptr ? "translate it" : "it is new; run 'troupe strings' to add it");
      } else if (is_spreadsheet_error(text)) {
        report(Problem::Missing, "a spreadsheet took it for a formula; type it again, after an apostrophe");
      } else if (has_changed(*old, *entry_)) {
        report(Problem::Stale, "its source or its speaker has changed; run 'troupe strings', and review it");
      } else if (old->needs_review) {
        report(Problem::Stale, "review it, and clear its mark");
      } else {
        read(text);
      }
    }
  }

private:
  void report(Problem kind, std::string_view what) {
    const std::string& id = language_.wordings[message_].id;
    language_.problems.push_back({kind, id,
                                  fmt::format("{}: entry {} ({}, {}): {}: {}", catalog_.name, id, place_of(*entry_),
                                              locale::quoted(entry_->source), to_string(kind), what)});
  }

  void read(std::string_view text) {
    if (language_.grammar == nullptr) {
      throw Error(
          ErrorCode::InvalidArgument,
          fmt::format(
              "{} has translations, and does not say of what language; run 'troupe strings' on it with --language",
              catalog_.name));
    }
    const Message& message = story_.all[message_];
    auto rendition = std::make_unique<Rendition>();
    try {
      *rendition = {parse_translation(message, text, language_.tag), {}, language_.grammar};
      for (const std::string& name : rendition->pattern.names) rendition->sources.push_back(source_of(message, name));
    } catch (const Error& error) {
      return report(Problem::Broken, error.what());
    }
    for (const Fault& fault : checker_.faults_of(message, *rendition)) {
      report(fault.kind, fault.what);
      if (fault.kind == Problem::Broken) return;
    }
    language_.wordings[message_].rendition = all_.renditions_.emplace_back(std::move(rendition)).get();
  }

  Rendition::Source source_of(const Message& message, const std::string& name) {
    const std::uint32_t argument = message.argument_named(name);
    if (message_ == story_.list_joiner && name == "last") return {};
    if (argument != none) {
      // A slot in a branch that was not taken has no value, and its variable has.
      const Argument& own = message.arguments[argument];
      if (own.is_select() || !own.optional || !own.expression->is_variable) return {argument};
    }
    const story::Program& program = story_.program;
    const bool is_temporary = !message.is_value() && story_.values.has_temporary(message.scope, name);
    const story::NotePlan::Variable variable{program.globals.find(name),
                                             is_temporary ? program.temporaries.find(name) : none};
    if (variable.global == none && variable.temporary == none) {
      if (argument != none) return {argument};
      std::vector<std::string> slots;
      slots.reserve(message.arguments.size());
      for (const Argument& each : message.arguments) slots.push_back('{' + each.name + '}');
      throw Error(ErrorCode::InvalidArgument,
                  fmt::format("{{{}}} is no slot of the message and no variable of the story; {}", name,
                              slots.empty() ? "check how the story spells it now"
                                            : fmt::format("its slots are {}", fmt::join(slots, ", "))));
    }
    const auto number =
        static_cast<std::uint32_t>(std::ranges::find(all_.variables, variable) - all_.variables.begin());
    if (number == all_.variables.size()) all_.variables.push_back(variable);
    if (std::ranges::count(all_.variables_of[message_], number) == 0) all_.variables_of[message_].push_back(number);
    return {argument, number};
  }

  Renditions& all_;
  const StoryMessages& story_;
  const MessageCatalog& catalog_;
  Language& language_;
  RenditionChecker checker_;
  const CatalogEntry* entry_ = nullptr;
  MessageId message_ = none;
};

Renditions::Renditions(const StoryMessages& story, std::span<const MessageCatalog> catalogs)
    : entries(story), variables_of(story.all.size()) {
  languages.resize(catalogs.size() + 1, {.wordings = std::vector<Wording>(story.all.size())});
  for (std::size_t index = 0; index < catalogs.size(); ++index) {
    const MessageCatalog& catalog = catalogs[index];
    Language& language = languages[index + 1];
    if (catalog.language.empty() && catalog.entries.empty()) {
      throw Error(ErrorCode::InvalidArgument,
                  fmt::format("{} has no messages; save it again, or make it with 'troupe strings'", catalog.name));
    }
    if (!catalog.language.empty()) {
      const std::string tag = language_tag(catalog.language);
      if (const auto twin = std::ranges::find(languages, tag, &Language::tag); twin != languages.end()) {
        throw Error(ErrorCode::InvalidArgument,
                    fmt::format("{} and {} are both in '{}'; give one catalog for each language",
                                catalogs[twin - languages.begin() - 1].name, catalog.name, tag));
      }
      language.tag = tag;
      language.grammar = grammars_.emplace_back(std::make_unique<Grammar>(tag)).get();
    }
    CatalogReader(*this, story, catalog, language).run();
  }

  // The source language has the ids of a template if there is one, and else those of the first catalog.
  std::vector<Wording>& source = languages.front().wordings;
  const auto blank = std::ranges::find(languages.begin() + 1, languages.end(), "", &Language::tag);
  for (std::size_t index = 0; index < entries.messages.size(); ++index) {
    const MessageId id = entries.messages[index];
    source[id].id = catalogs.empty() ? entries.entries[index].id
                                     : (blank != languages.end() ? *blank : languages[1]).wordings[id].id;
  }
  for (MessageId id = 0; id < story.all.size(); ++id)
    source[id].rendition = renditions_.emplace_back(std::make_unique<Rendition>(source_rendition(story.all[id]))).get();

  std::vector<Language*> by_length;
  for (Language& language : std::span(languages).subspan(1)) by_length.push_back(&language);
  std::ranges::sort(by_length, {}, [](const Language* one) { return one->tag.size(); });
  for (Language* language : by_length) fall_back(*language);

  for (const std::unique_ptr<Rendition>& rendition : renditions_) mark_tidy_texts(rendition->pattern.nodes);
  for (Language& language : languages) {
    for (MessageId id = 0; id < story.all.size(); ++id)
      language.wordings[id].constant = constant_text(story.all[id], *language.wordings[id].rendition);
  }
}

/// The language that it falls back to has done so already.
void Renditions::fall_back(Language& language) const {
  const std::size_t dash = language.tag.rfind('-');
  const Language& parent = nearest(language.tag.substr(0, dash == std::string::npos ? 0 : dash));
  std::vector<std::string_view> covered;
  for (MessageId id = 0; id < language.wordings.size(); ++id) {
    Wording& wording = language.wordings[id];
    if (wording.rendition != nullptr) continue;
    wording.rendition = parent.wordings[id].rendition;
    if (wording.rendition->grammar != nullptr) covered.emplace_back(wording.id);
  }
  std::ranges::sort(covered);
  std::erase_if(language.problems, [&](const CatalogProblem& problem) {
    return problem.kind == Problem::Missing && std::ranges::binary_search(covered, problem.id);
  });
}

const Renditions::Language& Renditions::nearest(std::string_view tag) const {
  const Language* best = &languages.front();
  for (const Language& language : languages) {
    if (falls_back_to(tag, language.tag) && language.tag.size() > best->tag.size()) best = &language;
  }
  return *best;
}

void Renditions::refuse_broken() const {
  constexpr std::size_t most_shown = 20;
  std::vector<std::string_view> broken;
  for (const Language& language : languages) {
    for (const CatalogProblem& problem : language.problems) {
      if (problem.kind == Problem::Broken) broken.emplace_back(problem.message);
    }
  }
  if (broken.empty()) return;
  const std::size_t shown = std::min(broken.size(), most_shown);
  throw Error(ErrorCode::InvalidArgument,
              fmt::format("{}{}", fmt::join(std::span(broken).first(shown), "\n"),
                          shown < broken.size() ? fmt::format("\nand {} more", broken.size() - shown) : ""));
}

}  // namespace locale

std::string_view to_string(CatalogProblem::Kind kind) {
  constexpr std::array<std::string_view, 4> names{"missing", "stale", "wrong slots", "broken"};
  return names[static_cast<std::size_t>(kind)];
}

std::vector<CatalogProblem> check_catalog(const Story& story, std::span<const MessageCatalog> catalogs) {
  if (catalogs.empty()) throw Error(ErrorCode::InvalidArgument, "there is no catalog to check; give one");
  const locale::StoryMessages messages(story);
  return std::move(locale::Renditions(messages, catalogs).languages[1].problems);
}

}  // namespace troupe
