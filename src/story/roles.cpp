#include "story/roles.hpp"

namespace troupe::story {
namespace {

bool ends_with_divert(const Container& container, std::string_view target) {
  const auto* last = container.node<Divert>(container.content.size() - 1);
  return last != nullptr && last->target == target;
}

}  // namespace

Role role_of(const Container& container, bool aside, const Container& parent, Role parent_role) {
  const std::string_view name = container.name;
  if (name.starts_with(made_names::choice_prefix)) return Role::ChoiceBody;
  if (name.starts_with("g-")) return Role::Gather;
  if (name.empty() || name.find_first_of("-$") != std::string_view::npos)
    return container.has(1, Command::VisitIndex) ? Role::Sequence : Role::Plain;
  if (!aside) return Role::Label;
  if (parent_role == Role::Root) return name == made_names::declarations ? Role::Declarations : Role::Knot;
  if (parent_role == Role::Knot) return Role::Stitch;
  // A writer may call a label `b`, `s` or `s0` too.
  if (parent_role == Role::Sequence) return Role::SequenceItem;
  if (ends_with_divert(container, made_names::text_return)) return Role::SharedText;
  return name == made_names::branch && ends_with_divert(parent, ".^.b") ? Role::Branch : Role::Label;
}

}  // namespace troupe::story
