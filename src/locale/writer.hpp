#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/languages.hpp"
#include "locale/recogniser.hpp"
#include "locale/sites.hpp"

namespace troupe::locale {

/// A story's messages, and all that it takes to word them.
struct Phrasebook {
  Phrasebook(const Story& source, std::span<const MessageCatalog> catalogs)
      : story(source), renditions(story, catalogs), sites(story, renditions), recogniser(story) {}

  StoryMessages story;
  Renditions renditions;
  Sites sites;
  Recogniser recogniser;
};

/// Words one line or choice in one language.
class Writer {
public:
  Writer(const Phrasebook& book, const Renditions::Language& language, const detail::SourceText& source,
         std::string& out, std::vector<Utterance>& utterances)
      : book_(book), language_(language), source_(source), out_(out), utterances_(utterances) {}

  /// `offer` is the message of the source's choice site, or `none`.
  void write(MessageId offer);

private:
  /// The variables that were noted with a phrase, and then with those around it.
  struct Variables {
    std::string_view noted;
    const Variables* outer;
  };

  /// A phrase that is being worded.
  struct Saying {
    const Phrase& phrase;
    const Rendition& rendition;
    Variables variables;
    const Saying* outer;  ///< The one that it is a part of, or null.
    std::string variant = {};
  };

  /// What one of a pattern's names stands for.
  struct Operand {
    const Filling* filling = nullptr;  ///< Of a slot.
    vm::NotedValue value = {};
    Holder group = none;
  };

  /// One use of the message that joins a list's items.
  struct Join {
    const Rendition& rendition;
    std::string_view so_far;
    story::ItemId item;
    bool is_last;
  };

  /// Gives up once the wording is out of all proportion to its source.
  void count_piece();
  /// Whether a variable has led back to a message from inside that message.
  [[nodiscard]] bool leads_back_to(MessageId message) const;
  void add(std::string_view text, bool tidy);
  void write_phrases(std::string_view text, const Phrases& phrases, const Variables* variables);
  void write_gap(std::string_view gap);
  void write_phrase(const Phrase& phrase, const Variables* variables);
  void write_nodes(const std::vector<Pattern::Node>& nodes, Saying& saying, std::optional<double> count);
  void write_case(const Pattern::Node& node, Saying& saying, std::optional<double> count);
  void write_operand(const Pattern::Node& node, Saying& saying);
  void write_string(const vm::NotedValue& value, Holder group, const Variables* variables);
  void write_list(const vm::NotedValue& list, const Variables* variables);
  void write_join(const std::vector<Pattern::Node>& nodes, const Join& join, const Variables* variables);
  void write_item(story::ItemId item, const Variables* variables);
  [[nodiscard]] Operand operand_of(const Pattern::Node& node, const Saying& saying) const;

  const Phrasebook& book_;
  const Renditions::Language& language_;
  const detail::SourceText& source_;
  std::string& out_;
  std::vector<Utterance>& utterances_;
  const Saying* innermost_ = nullptr;
  const Saying* naming_ = nullptr;  // The innermost that is printing a variable, and not a slot of its own.
  int worded_depth_ = 0;  // How many messages with words of their own it is inside. Only the outermost are utterances.
  int depth_ = 0;
  std::size_t pieces_ = 0;
  bool is_tidy_ = true;            // All that is in `out_` was.
  std::vector<std::size_t> gaps_;  // Where a space stands between two pieces, in a language that has none.
};

/// Adds a case's key to a variant.
void add_to_variant(std::string& variant, std::string_view key);

}  // namespace troupe::locale
