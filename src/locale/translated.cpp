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
    if (source.of == Utterance::Of::Line) {
      const std::string_view worded = word_constants(language, source, scratch, utterances);
      if (!worded.empty()) return worded;
    } else if (offer != none && language.wordings[offer].constant) {
      return say_constant(language.wordings[offer], source, source.text, utterances);
    }
    Writer(book_, language, source, scratch, utterances).write(offer);
    return language.grammar == nullptr ? source.text : scratch;
  }

private:
  static std::string_view say_constant(const Wording& wording, const detail::SourceText& source, std::string_view span,
                                       std::vector<Utterance>& utterances) {
    Utterance& said = utterances.emplace_back();
    said.of = source.of;
    said.index = source.index;
    said.id.append(wording.id);
    const std::string_view text = wording.constant.value_or("");
    return text.empty() ? span : text;
  }

  /// Words a line that is one constant message, or several that are glued. For any other it gives nothing.
  std::string_view word_constants(const Renditions::Language& language, const detail::SourceText& source,
                                  std::string& scratch, std::vector<Utterance>& utterances) const {
    const std::size_t earlier = utterances.size();
    std::string_view worded;
    const auto add = [&](MessageId message, std::string_view span) {
      const Wording& wording = language.wordings[message];
      if (!wording.constant) return false;
      const std::string_view text = say_constant(wording, source, span, utterances);
      if (worded.empty()) {
        worded = text;
        return true;
      }
      if (language.grammar != nullptr && !language.grammar->is_spaced()) return false;
      if (worded.data() != scratch.data()) scratch = worded;
      if (source.text[span.data() - source.text.data() - 1] == ' ') scratch += ' ';
      worded = scratch += text;
      return true;
    };
    if (book_.sites.for_each_constant(source.text, source.notes, add)) return worded;
    utterances.resize(earlier);
    return {};
  }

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
