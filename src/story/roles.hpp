#pragma once

// Compiled ink says what a container is for only by its name and its shape. This is the one place that knows those.

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "story/tree.hpp"

namespace troupe::story {

enum class Role : std::uint8_t {
  Plain,  ///< A weave, or some other wrapper.
  Root,
  Knot,  ///< Or a function.
  Stitch,
  Declarations,  ///< It gives the globals their first values.
  Label,         ///< A gather that the writer named.
  Gather,
  ChoiceBody,
  SharedText,  ///< What a choice shows both before and after the pick.
  Branch,      ///< Of a conditional.
  Sequence,
  SequenceItem,
};

/// `aside` says that only its name reaches the container.
Role role_of(const Container& container, bool aside, const Container& parent, Role parent_role);

/// The names that ink's compiler gives. No writer can give one with a `-`, a `$` or a space.
namespace made_names {

inline constexpr std::string_view declarations = "global decl";
inline constexpr std::string_view branch = "b";
inline constexpr std::string_view shared_text = "s";
/// The temporary that says where shared text goes back to, and those two places.
inline constexpr std::string_view text_return = "$r";
inline constexpr std::string_view after_offered_text = "$r1";
inline constexpr std::string_view after_chosen_text = "$r2";

inline constexpr std::string_view choice_prefix = "c-";
inline std::string choice_body(std::size_t number) { return std::string(choice_prefix) + std::to_string(number); }
inline std::string gather(std::size_t number) { return "g-" + std::to_string(number); }
inline std::string sequence_item(std::size_t number) { return "s" + std::to_string(number); }

}  // namespace made_names

}  // namespace troupe::story
