// Bringing a catalog up to date with its story.

#include <algorithm>
#include <array>

#include <boost/unordered/unordered_flat_set.hpp>
#include <fmt/core.h>

#include "locale/counterparts.hpp"
#include "locale/renditions.hpp"

namespace troupe {
namespace locale {
namespace {

// Each is its letter with one accent, so that Unicode's decomposition gives the letter back, if it has any such form.
constexpr std::array<std::string_view, 52> accented_letters{
    "Á", "Ḃ", "Ç", "Ď", "É", "Ḟ", "Ĝ", "Ĥ", "Í", "Ĵ", "Ķ", "Ĺ", "Ḿ", "Ñ", "Ö", "Ṕ", "Ꝗ", "Ŕ",
    "Š", "Ť", "Ü", "Ṽ", "Ŵ", "Ẋ", "Ý", "Ž", "á", "ḃ", "ç", "ď", "é", "ḟ", "ĝ", "ĥ", "í", "ĵ",
    "ķ", "ĺ", "ḿ", "ñ", "ö", "ṕ", "ꝗ", "ŕ", "š", "ť", "ü", "ṽ", "ŵ", "ẋ", "ý", "ž"};

std::string accented(std::string_view text) {
  std::string out;
  for (const char c : text) {
    if (c >= 'A' && c <= 'Z') {
      out += accented_letters[c - 'A'];
    } else if (c >= 'a' && c <= 'z') {
      out += accented_letters[c - 'a' + 26];
    } else {
      out += c;
    }
  }
  return out;
}

/// Whether a translation is just that which `pseudo_translate` gave it, now or for an earlier source.
bool is_pseudo(const CatalogEntry& entry) {
  const std::string all = accented(entry.translation);
  return all == accented(entry.source) || all == accented(entry.previous_source);
}

void carry_over(const CatalogEntry& old, CatalogEntry& entry) {
  entry.translation = old.translation;
  entry.translator_comment = old.translator_comment;
  entry.other_columns = old.other_columns;
  entry.needs_review = !old.translation.empty() && (old.needs_review || has_changed(old, entry));
  if (!entry.needs_review) return void(entry.status = old.status);
  const bool knows_earlier = old.needs_review && (!old.previous_source.empty() || old.source == entry.source);
  entry.previous_source = knows_earlier ? old.previous_source : old.source;
}

/// Gives each message that is new to a catalog the id that it has in another, if that is free.
void borrow_ids(const StoryEntries& now, const MessageCatalog& own, const MessageCatalog& other,
                std::vector<Counterpart>& found) {
  boost::unordered_flat_set<std::string> taken;
  for (const CatalogEntry& entry : own.entries) taken.insert(entry.id);
  const std::vector<Counterpart> theirs = find_counterparts(now, other);
  std::vector<std::size_t> refused;
  for (std::size_t index = 0; index < found.size(); ++index) {
    if (found[index].entry != nullptr || now.authored[index]) continue;
    taken.insert(theirs[index].id).second ? void(found[index].id = theirs[index].id) : refused.push_back(index);
  }
  for (const std::size_t index : refused) {
    for (std::uint32_t attempt = 0; !taken.insert(found[index].id).second; ++attempt)
      found[index].id = derived_id(now.entries[index], attempt);
  }
}

/// A broken translation is marked for review, or one variable that the writer renamed would stop the whole language.
void check_language(const StoryMessages& messages, MessageCatalog& catalog, std::vector<std::string>& warnings) {
  if (!has_grammar(language_tag(catalog.language))) {
    warnings.push_back(fmt::format("{}: warning: ICU has no plurals or numbers for '{}'; check that this is its tag",
                                   catalog.name, catalog.language));
  }
  const Renditions renditions(messages, {&catalog, 1});
  boost::unordered_flat_set<std::string_view> broken;
  for (const CatalogProblem& problem : renditions.languages[1].problems) {
    if (problem.kind != CatalogProblem::Kind::Broken) continue;
    broken.emplace(problem.id);
    warnings.push_back(problem.message + ". It is marked for review");
  }
  for (CatalogEntry& entry : catalog.entries) entry.needs_review |= broken.contains(entry.id);
}

}  // namespace
}  // namespace locale

CatalogUpdate update_catalog(MessageCatalog& catalog, const Story& story, const MessageCatalog* ids_from) {
  const locale::StoryMessages messages(story);
  locale::StoryEntries now(messages);
  std::vector<locale::Counterpart> found = find_counterparts(now, catalog);
  if (ids_from != nullptr) locale::borrow_ids(now, catalog, *ids_from, found);

  CatalogUpdate update{.messages = now.entries.size(), .warnings = std::move(now.warnings)};
  std::vector<bool> used(catalog.entries.size());
  boost::unordered_flat_set<std::string> ids;
  for (std::size_t index = 0; index < found.size(); ++index) {
    CatalogEntry& entry = now.entries[index];
    ids.insert(entry.id = found[index].id);
    if (found[index].entry == nullptr) continue;
    used[found[index].entry - catalog.entries.data()] = true;
    locale::carry_over(*found[index].entry, entry);
  }
  for (std::size_t index = 0; index < used.size(); ++index) {
    const CatalogEntry& old = catalog.entries[index];
    if (used[index] || (old.translation.empty() && old.translator_comment.empty())) continue;
    CatalogEntry& kept = now.entries.emplace_back(old);
    kept.obsolete = true;
    for (std::uint32_t attempt = 0; kept.id.empty() || !ids.insert(kept.id).second; ++attempt)
      kept.id = locale::derived_id(kept, attempt);
    ++update.obsolete;
  }
  catalog.entries = std::move(now.entries);
  if (!catalog.language.empty()) locale::check_language(messages, catalog, update.warnings);
  for (const CatalogEntry& entry : std::span(catalog.entries).first(update.messages)) {
    if (!entry.translation.empty()) ++(entry.needs_review ? update.to_review : update.translated);
  }
  return update;
}

std::size_t pseudo_translate(MessageCatalog& catalog, const Story& story) {
  const locale::StoryMessages messages(story);
  const locale::StoryEntries now(messages);
  const std::vector<locale::Counterpart> found = find_counterparts(now, catalog);
  std::size_t real = 0;
  for (std::size_t index = 0; index < found.size(); ++index) {
    if (found[index].entry == nullptr || found[index].entry->source != now.entries[index].source) continue;
    CatalogEntry& entry = catalog.entries[found[index].entry - catalog.entries.data()];
    if (!entry.translation.empty() && !locale::is_pseudo(entry)) {
      ++real;
      continue;
    }
    entry.translation = spell(messages.all[now.messages[index]], locale::accented);
    entry.needs_review = false;
    entry.previous_source.clear();
  }
  return real;
}

}  // namespace troupe
