#pragma once

#include <cstdint>
#include <vector>

#include "story/layout.hpp"

namespace troupe::story {

/// What a translated story notes as it prints, so that each line can be worded again in another language. Such a story
/// is lowered with instructions that make the notes, and any other has none. See vm/notes.hpp.
struct NotePlan {
  /// One that a translation uses. The temporary comes first, if the frame has it.
  struct Variable {
    std::uint32_t global = none;
    std::uint32_t temporary = none;

    bool operator==(const Variable&) const = default;
  };

  /// A text or an output, which is part of a message.
  struct Site {
    std::vector<std::uint32_t> variables;  ///< Those to note with it.
    bool constant_offer = false;           ///< It is in a choice whose text needs no notes until it is picked.
  };

  std::vector<std::uint32_t> site_at;  ///< By spot number; or `none`.
  std::vector<Site> sites;
  std::vector<Variable> variables;
};

}  // namespace troupe::story
