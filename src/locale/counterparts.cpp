// A catalog's entries say enough to outline the story that they came from, so it needs no other file beside it.

#include "locale/counterparts.hpp"

#include <algorithm>
#include <map>
#include <span>
#include <tuple>

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/predicate.hpp>
#include <boost/unordered/unordered_flat_set.hpp>

#include "align/align.hpp"
#include "story/hash.hpp"
#include "story/source_map.hpp"

namespace troupe::locale {
namespace {

using story::Element;

/// A scope for each knot, which holds its messages in the order of their lines.
struct EntryOutline {
  explicit EntryOutline(std::span<const CatalogEntry> entries) {
    std::map<std::string_view, std::vector<std::uint32_t>> knots;
    for (std::uint32_t index = 0; index < entries.size(); ++index) {
      if (!entries[index].obsolete && !entries[index].kind.empty()) knots[entries[index].knot].push_back(index);
    }
    std::vector<Element> elements;
    for (auto& [knot, members] : knots) {
      // On one line, a choice comes before what it says.
      std::ranges::stable_sort(members, {}, [&](std::uint32_t index) {
        const CatalogEntry& entry = entries[index];
        return std::tuple(std::string_view(entry.file), entry.line,
                          entry.line != 0 ? std::string_view(entry.kind) : "");
      });
      const auto scope = static_cast<story::ElementId>(elements.size());
      add(elements, Element::Kind::Scope, none, none).name = knot;
      story::Wording whole;
      for (const std::uint32_t index : members) {
        story::Wording wording;
        wording.add_text(entries[index].source);
        if (wording.empty()) wording.add_token(story::hash_bytes(entries[index].source));
        Element& element = add(elements, Element::Kind::Line, scope, index);
        // A choice and what it says often have the same words, and must not pass for each other.
        describe(element, story::mix(wording.hash, story::hash_bytes(entries[index].kind)), wording.sketch);
        element.flags = Element::Spoken;
        whole.add(wording);
      }
      describe(elements[scope], whole.hash, whole.sketch);
      elements[scope].end = static_cast<story::ElementId>(elements.size());
    }
    story::SourceMap::Entrances entrances;
    outline = story::link_outline(std::move(elements), entrances);
  }

  story::Outline outline;
  std::vector<std::uint32_t> entry_of;  // By element.

private:
  Element& add(std::vector<Element>& elements, Element::Kind kind, story::ElementId parent, std::uint32_t entry) {
    const auto id = static_cast<story::ElementId>(elements.size());
    entry_of.push_back(entry);
    return elements.emplace_back(
        Element{.kind = kind, .id = id, .end = id + 1, .parent = parent, .scope = parent == none ? id : parent});
  }

  static void describe(Element& element, std::uint64_t hash, const story::Sketch& sketch) {
    element.words = hash & ((std::uint32_t{1} << Element::hash_bits) - 1);
    element.sketch = sketch;
  }
};

class EntryMatcher {
public:
  EntryMatcher(const StoryEntries& now, const MessageCatalog& catalog)
      : now_(now), olds_(catalog.entries), found_(now.entries.size()), used_(olds_.size()) {}

  std::vector<Counterpart> run() {
    set_aside_empty_copies();
    pair_by([](const CatalogEntry& entry) { return entry.id; },
            [&](std::size_t index) { return now_.authored[index]; });
    const Pairs aligned = align_outlines();
    // Twins are first told apart by who says them, or by where they are printed.
    pair_unchanged(aligned, [](const CatalogEntry& entry) {
      return is_string(entry) ? entry.context : boost::to_lower_copy(entry.speaker);
    });
    pair_unchanged(aligned, [](const CatalogEntry& /*entry*/) { return std::string(); });
    // A tool may have dropped an entry's notes, or its id.
    pair_by([](const CatalogEntry& entry) { return entry.source; }, [](std::size_t) { return true; },
            [](const CatalogEntry& old) { return old.kind.empty(); });
    for (const auto& [now, old] : aligned) {
      if (is_same_kind(now_.entries[now], olds_[old])) pair(now, old);
    }
    pair_by([](const CatalogEntry& entry) { return entry.id; }, [](std::size_t) { return true; },
            [](const CatalogEntry& old) { return old.kind.empty(); });
    give_ids();
    return std::move(found_);
  }

private:
  using Pairs = std::vector<std::pair<std::uint32_t, std::uint32_t>>;

  static bool is_string(const CatalogEntry& entry) { return entry.kind == to_string(Message::Kind::String); }

  /// A translator may paste a row at the end of a sheet, and leave the first as it was.
  void set_aside_empty_copies() {
    boost::unordered_flat_set<std::pair<std::string_view, std::string_view>> translated;
    for (const CatalogEntry& old : olds_) {
      if (!old.id.empty() && !old.translation.empty()) translated.emplace(old.id, old.source);
    }
    for (std::size_t old = 0; old < olds_.size(); ++old)
      used_[old] = olds_[old].translation.empty() && translated.contains({olds_[old].id, olds_[old].source});
  }

  /// Pairs entries that have the same source and the same `setting`, from the surest sign to the least.
  void pair_unchanged(const Pairs& aligned, std::string (*setting)(const CatalogEntry&)) {
    const auto text = [&](const CatalogEntry& entry) { return entry.source + '\n' + setting(entry); };
    for (const auto& [now, old] : aligned) {
      if (text(now_.entries[now]) == text(olds_[old]) && is_same_kind(now_.entries[now], olds_[old])) pair(now, old);
    }
    pair_by([&](const CatalogEntry& entry) { return entry.id + '\n' + text(entry); });
    pair_by([&](const CatalogEntry& entry) { return entry.kind + '\n' + entry.knot + '\n' + text(entry); });
    // A long text means the same wherever it goes, as does a value. "Yes" in another scene may not.
    const auto stands_alone = [&](std::size_t index) {
      constexpr std::size_t long_enough = 24;
      return now_.entries[index].source.size() >= long_enough || is_string(now_.entries[index]);
    };
    pair_by([&](const CatalogEntry& entry) { return entry.kind + '\n' + text(entry); }, stands_alone);
  }

  /// A line can become a choice's text, and no value can become either.
  static bool is_same_kind(const CatalogEntry& one, const CatalogEntry& other) {
    const auto is_said = [](const CatalogEntry& entry) {
      return entry.kind == to_string(Message::Kind::Line) || entry.kind == to_string(Message::Kind::Choice);
    };
    return one.kind == other.kind || (is_said(one) && is_said(other));
  }

  void pair(std::size_t now, std::size_t old) {
    if (found_[now].entry != nullptr || used_[old]) return;
    found_[now].entry = &olds_[old];
    used_[old] = true;
  }

  void pair_by(const auto& key) {
    pair_by(key, [](std::size_t) { return true; });
  }

  void pair_by(const auto& key, const auto& wants) {
    pair_by(key, wants, [](const CatalogEntry&) { return true; });
  }

  /// Pairs those that are left and have the same key, in order, and obsolete ones last.
  void pair_by(const auto& key, const auto& wants, const auto& offers) {
    boost::unordered_flat_map<std::string, std::vector<std::size_t>> waiting;
    for (const bool obsolete : {true, false}) {
      for (std::size_t old = olds_.size(); old-- > 0;) {
        if (!used_[old] && olds_[old].obsolete == obsolete && offers(olds_[old]))
          waiting[key(olds_[old])].push_back(old);
      }
    }
    for (std::size_t now = 0; now < found_.size() && !waiting.empty(); ++now) {
      if (found_[now].entry != nullptr || !wants(now)) continue;
      const auto same = waiting.find(key(now_.entries[now]));
      if (same == waiting.end() || same->second.empty()) continue;
      pair(now, same->second.back());
      same->second.pop_back();
    }
  }

  /// Each of the story's entries that has a counterpart, with that.
  [[nodiscard]] Pairs align_outlines() const {
    Pairs pairs;
    if (is_up_to_date()) return pairs;
    const EntryOutline before(olds_);
    const EntryOutline after(now_.entries);
    const align::Index index(after.outline);
    const align::Alignment alignment = align::align(before.outline, index);
    for (const Element& old : before.outline.elements()) {
      const Element* now = alignment.now(&old);
      if (now != nullptr && old.is(Element::Kind::Line) && now->is(Element::Kind::Line))
        pairs.emplace_back(after.entry_of[now->id], before.entry_of[old.id]);
    }
    return pairs;
  }

  /// Whether it has just the entries of a new catalog, in any order.
  [[nodiscard]] bool is_up_to_date() const {
    boost::unordered_flat_set<std::tuple<std::string_view, std::string_view, std::uint32_t>> missing;
    for (const CatalogEntry& entry : now_.entries) missing.emplace(entry.id, entry.source, entry.line);
    return std::ranges::all_of(olds_,
                               [&](const CatalogEntry& old) {
                                 return old.obsolete || missing.erase({old.id, old.source, old.line}) == 1;
                               }) &&
           missing.empty();
  }

  void give_ids() {
    boost::unordered_flat_set<std::string> taken;
    for (std::size_t index = 0; index < found_.size(); ++index) {
      if (now_.authored[index]) taken.insert(found_[index].id = now_.entries[index].id);
    }
    for (Counterpart& one : found_) {
      if (one.id.empty() && one.entry != nullptr && taken.insert(one.entry->id).second) one.id = one.entry->id;
    }
    for (const CatalogEntry& old : olds_) taken.insert(old.id);
    boost::unordered_flat_map<std::string, std::uint32_t> twins;
    for (std::size_t index = 0; index < found_.size(); ++index) {
      if (!found_[index].id.empty()) continue;
      const CatalogEntry& entry = now_.entries[index];
      std::string id = entry.id;
      while (!taken.insert(id).second) id = derived_id(entry, twins[derived_id(entry, 0)]++);
      found_[index].id = std::move(id);
    }
  }

  const StoryEntries& now_;
  const std::vector<CatalogEntry>& olds_;
  std::vector<Counterpart> found_;
  std::vector<bool> used_;
};

}  // namespace

std::vector<Counterpart> find_counterparts(const StoryEntries& now, const MessageCatalog& catalog) {
  return EntryMatcher(now, catalog).run();
}

bool has_changed(const CatalogEntry& old, const CatalogEntry& now) {
  return old.source != now.source ||
         (!old.speaker.empty() && !now.speaker.empty() && !boost::iequals(old.speaker, now.speaker));
}

}  // namespace troupe::locale
