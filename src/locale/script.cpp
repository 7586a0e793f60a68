// The recording script: each variant of each message, spelt out.

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "locale/csv.hpp"
#include "locale/writer.hpp"
#include "vm/draft.hpp"

namespace troupe {
namespace locale {
namespace {

constexpr std::size_t most_variants = 256;

class VariantLister {
  using Node = Pattern::Node;

public:
  struct Variant {
    std::string name = {};
    std::string text = {};
    bool fixed = true;
  };

  explicit VariantLister(const Rendition& rendition) : rendition_(rendition) {}

  std::vector<Variant> run() {
    list({}, {{rendition_.pattern.nodes, nullptr}});
    return std::move(found_);
  }

  [[nodiscard]] bool was_cut_short() const { return ways_ > most_variants; }

private:
  struct Rest {
    std::span<const Node> nodes;
    const Pattern::Case* plural;  // That they are in.
  };

  struct Taken {
    const Node* node;
    const Pattern::Case* taken;
  };

  /// `rest` holds what is still to spell, innermost last.
  void list(Variant variant, std::vector<Rest> rest) {
    while (!rest.empty()) {
      if (rest.back().nodes.empty()) {
        rest.pop_back();
        continue;
      }
      const Node& node = rest.back().nodes.front();
      rest.back().nodes = rest.back().nodes.subspan(1);
      if (!node.cases.empty()) return branch(node, variant, rest);
      if (node.kind == Node::Kind::Text) {
        variant.text += node.text;
      } else if (const Pattern::Case* plural = rest.back().plural; node.kind == Node::Kind::Count && plural->exact) {
        rendition_.grammar->write_number(*plural->exact - node.offset, variant.text);
      } else {
        variant.text += '{' + rendition_.pattern.names[node.name] + '}';
        variant.fixed = false;
      }
    }
    variant.text.resize(vm::tidy_in_place(variant.text).size());
    if (++ways_ <= most_variants && !variant.text.empty() && names_.insert(variant.name).second)
      found_.push_back(std::move(variant));
  }

  /// Two selects on one value disagree only where one of them lacks the case that the other took.
  static bool can_both_hold(const Taken& one, const Taken& other) {
    if (one.node->name != other.node->name || one.node->kind != other.node->kind ||
        one.node->offset != other.node->offset)
      return true;
    const auto explains = [](const Taken& first, const Taken& second) {
      const bool is_wider = second.taken->key == "other" || (first.taken->exact && !second.taken->exact);
      return first.taken->key != "other" && is_wider &&
             std::ranges::count(second.node->cases, first.taken->key, &Pattern::Case::key) == 0;
    };
    return one.taken->key == other.taken->key || explains(one, other) || explains(other, one);
  }

  void branch(const Node& node, const Variant& so_far, const std::vector<Rest>& rest) {
    const std::size_t earlier = taken_.size();
    for (const Pattern::Case& one : node.cases) {
      const auto agrees = [&](const Taken& taken) { return can_both_hold(taken, {&node, &one}); };
      if (was_cut_short() || !std::ranges::all_of(taken_, agrees)) continue;
      Variant variant = so_far;
      if (node.cases.size() > 1) add_to_variant(variant.name, one.key);
      std::vector<Rest> inner = rest;
      inner.push_back({one.nodes, node.kind == Node::Kind::Select ? rest.back().plural : &one});
      taken_.push_back({&node, &one});
      list(std::move(variant), std::move(inner));
      taken_.resize(earlier);
    }
  }

  const Rendition& rendition_;
  std::vector<Variant> found_;
  std::set<std::string> names_;
  std::vector<Taken> taken_;
  std::size_t ways_ = 0;
};

}  // namespace
}  // namespace locale

RecordingScript recording_script(const Story& story, std::span<const MessageCatalog> catalogs) {
  const locale::StoryMessages messages(story);
  const locale::Renditions renditions(messages, catalogs);
  renditions.refuse_broken();
  const locale::Renditions::Language& language = renditions.languages[catalogs.empty() ? 0 : 1];
  RecordingScript script;
  std::size_t waiting = 0;
  for (std::size_t index = 0; index < renditions.entries.entries.size(); ++index) {
    const CatalogEntry& entry = renditions.entries.entries[index];
    const locale::MessageId id = renditions.entries.messages[index];
    const locale::Wording& wording = language.wordings[id];
    if (id == messages.list_joiner || (!messages.all[id].has_words && wording.rendition->grammar == nullptr)) continue;
    const bool ready = language.grammar == nullptr || wording.rendition->grammar != nullptr;
    waiting += ready ? 0 : 1;
    locale::VariantLister lister(*wording.rendition);
    for (auto& [variant, text, fixed] : lister.run())
      script.lines.push_back({entry.speaker, wording.id, std::move(variant), std::move(text), fixed, ready, entry.kind,
                              entry.knot, entry.comment});
    if (!lister.was_cut_short()) continue;
    script.warnings.push_back(
        fmt::format("{}: warning: the script has only the first {} variants of {}; split the line to record it",
                    locale::place_of(entry), locale::most_variants, locale::quoted(entry.source)));
  }
  if (waiting > 0) {
    script.warnings.push_back(
        fmt::format("{}: warning: messages with no translation to play, which are not ready to record: {}",
                    catalogs.front().name, waiting));
  }
  return script;
}

std::string RecordingScript::to_csv(std::string_view speaker) const {
  locale::CsvWriter out;
  out.add_row({"id", "variant", "text", "fixed", "ready", "kind", "knot", "comment"});
  for (const ScriptLine& line : lines) {
    if (line.speaker == speaker)
      out.add_row({line.id, line.variant, line.text, line.fixed ? "yes" : "no", line.ready ? "yes" : "no", line.kind,
                   line.knot, line.comment});
  }
  return out.text();
}

}  // namespace troupe
