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

  /// The constant message that a line's notes are all of, if they are; or `none`. Most lines need no more than this.
  [[nodiscard]] MessageId constant_line(std::string_view text, std::string_view notes) const;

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

  void add(const Parts& parts, Role& role, const std::vector<std::uint32_t>& variables);

  const StoryMessages& story_;
  std::shared_ptr<story::NotePlan> plan_ = std::make_shared<story::NotePlan>();
  std::vector<Site> sites_;
  std::vector<std::uint32_t> value_variables_;  // What translations of strings and list items use.
  std::vector<std::uint32_t> counts_;           // By message: its sites.
};

}  // namespace troupe::locale
