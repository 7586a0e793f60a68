// What the core calls to word a translated story's turns.

#include <algorithm>

#include "core/story_data.hpp"
#include "locale/writer.hpp"
#include "save/identities.hpp"
#include "story/hash.hpp"

namespace troupe {
namespace locale {
namespace {

class StoryLanguages final : public detail::Languages {
public:
  StoryLanguages(const Story& source, std::span<const MessageCatalog> catalogs) : book_(source, catalogs) {
    book_.renditions.refuse_broken();
    digest_ = story::mix(detail::StoryAccess::data(source).identities().map.digest, vm::notes_format);
    for (const std::uint32_t site : book_.sites.plan()->site_at) digest_ = story::mix(digest_, site);
    for (const auto& [global, temporary] : book_.renditions.variables)
      digest_ = story::mix(story::mix(digest_, global), temporary);
    for (const Renditions::Language& language : book_.renditions.languages)
      ids_.push_back(detail::language_id(language.tag));
    for (const story::ChoiceSite& site : book_.story.program.choices) {
      const auto offer = book_.story.offers.find(book_.story.program.layout.number(site.spot));
      offers_.push_back(offer != book_.story.offers.end() ? offer->second : none);
    }
  }

  [[nodiscard]] const Phrasebook& book() const { return book_; }

  [[nodiscard]] std::uint64_t digest() const override { return digest_; }

  [[nodiscard]] std::vector<std::string> tags() const override {
    std::vector<std::string> all;
    for (const Renditions::Language& language : book_.renditions.languages) {
      if (!language.tag.empty()) all.push_back(language.tag);
    }
    return all;
  }

  [[nodiscard]] detail::LanguageId nearest(std::string_view tag) const override {
    return ids_[&book_.renditions.nearest(tag) - book_.renditions.languages.data()];
  }

  std::string_view word(detail::LanguageId id, const detail::SourceText& source, std::string& scratch,
                        std::vector<Utterance>& utterances) const override {
    if (source.text.empty()) return source.text;
    const Renditions::Language& language = language_of(id);
    const MessageId offer = source.choice_site != none ? offers_[source.choice_site] : none;
    const MessageId constant = source.of == Utterance::Of::Line ? book_.sites.constant_line(source.text, source.notes)
                               : offer != none && book_.story.all[offer].is_constant() ? offer
                                                                                       : none;
    if (constant != none && language.wordings[constant].rendition->sources.empty()) {
      const Wording& wording = language.wordings[constant];
      const std::vector<Pattern::Node>& nodes = wording.rendition->pattern.nodes;
      utterances.push_back({source.of, source.index, wording.id});
      return wording.rendition->grammar == nullptr || nodes.empty() ? source.text : nodes.front().text;
    }
    Writer(book_, language, source, scratch, utterances).write(offer);
    return language.grammar == nullptr ? source.text : scratch;
  }

private:
  [[nodiscard]] const Renditions::Language& language_of(detail::LanguageId id) const {
    const auto found = std::ranges::find(ids_, id);
    // A reload may have taken the flow's own away.
    return found != ids_.end() ? book_.renditions.languages[found - ids_.begin()]
                               : book_.renditions.nearest(detail::language_tag(id));
  }

  Phrasebook book_;
  std::uint64_t digest_ = 0;
  std::vector<detail::LanguageId> ids_;  // For each of the book's languages.
  std::vector<MessageId> offers_;        // By choice site.
};

}  // namespace
}  // namespace locale

Story translated(const Story& story, std::span<const MessageCatalog> catalogs) {
  const auto languages = std::make_shared<const locale::StoryLanguages>(story, catalogs);
  // The nodes stay in the arena of `story`, which the languages keep alive.
  const story::Tree& tree = languages->book().story.program.tree;
  story::Tree shared{.root = tree.root,
                     .lists = tree.lists,
                     .directives = tree.directives,
                     .files = tree.files,
                     .comments = tree.comments};
  auto data = std::make_shared<detail::StoryData>(std::move(shared), story.warnings(), languages->book().sites.plan());
  data->languages = languages;
  return detail::StoryAccess::make(std::move(data));
}

}  // namespace troupe
