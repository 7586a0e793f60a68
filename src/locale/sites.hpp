#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "locale/phrase.hpp"
#include "locale/renditions.hpp"

namespace troupe::locale {

/// The texts and outputs that make notes, and the way back from notes to messages.
class Sites {
public:
  Sites(const StoryMessages& story, const Renditions& renditions);

  [[nodiscard]] std::shared_ptr<const story::NotePlan> plan() const { return plan_; }

  /// Calls `visit(message, span)` for each message of a line, for as long as they are whole and constant and it returns
  /// true. Returns whether those were all of the line. Most lines need no more than this, which compares no text.
  bool for_each_constant(std::string_view text, std::string_view notes, const auto& visit) const {
    ConstantSite last;
    for (vm::NoteReader reader(notes); !reader.done();) {
      const vm::Note note = reader.note();
      if (note.site == none || !note.variables.empty()) return false;
      const ConstantSite& site = constants_[note.site];
      const bool follows = last.ends ? site.order == 0 : site.message == last.message && site.order == last.order + 1;
      if (site.message == none || !follows) return false;
      last = site;
      if (!site.ends) continue;
      text.remove_prefix(text.starts_with(' ') ? 1 : 0);
      if (site.size > text.size() || !visit(site.message, text.substr(0, site.size))) return false;
      text.remove_prefix(site.size);
    }
    return last.ends && text.empty();
  }

  /// Finds the phrases of a text from its notes. Returns false if those do not account for all of it, as after a load.
  /// `variables` becomes any that a load noted.
  bool read(std::string_view text, std::string_view notes, bool in_choice, Phrases& phrases,
            std::string_view& variables) const;

private:
  class Reader;

  struct Branch {
    std::uint32_t argument;
    std::uint32_t index;
  };

  /// A site's place in one message.
  struct Role {
    MessageId message = none;
    std::uint32_t order = 0;
    const Part* part = nullptr;
    std::vector<Branch> branches = {};  ///< That it is inside.
  };

  /// What a choice shares between its offer and its line has a role in each.
  struct Site {
    Role in_line;
    Role in_choice;
  };

  /// What `for_each_constant` needs of a site, kept small so that it stays in the cache.
  struct ConstantSite {
    MessageId message = none;  ///< `none` unless it is constant.
    std::uint32_t order = 0;
    std::uint32_t size = 0;  ///< Of the message's source.
    bool ends = true;        ///< It is the message's last.
  };

  void add(const Parts& parts, Role& role, const std::vector<std::uint32_t>& variables);

  const StoryMessages& story_;
  std::shared_ptr<story::NotePlan> plan_ = std::make_shared<story::NotePlan>();
  std::vector<Site> sites_;
  std::vector<std::uint32_t> value_variables_;  // What translations of strings and list items use.
  std::vector<ConstantSite> constants_;         // By site.
};

}  // namespace troupe::locale
