#include "story/program.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "story/lower.hpp"

namespace troupe::story {

bool is_tidy(std::string_view text) {
  const auto untidy_in = [](const char* bytes, std::size_t count) {
    unsigned char found = 0;
    for (std::size_t at = 0; at < count; ++at)
      found |= (bytes[at] == '\t') | (bytes[at] == '\n') | ((bytes[at] == ' ') & (bytes[at + 1] == ' '));
    return found != 0;
  };
  // Each block is of one size, which the compiler turns into vector code. The last may overlap the one before.
  constexpr std::size_t block = 16;
  if (text.empty()) return true;
  if (text.back() == '\t' || text.back() == '\n') return false;
  const std::size_t size = text.size() - 1;
  if (size < block) return !untidy_in(text.data(), size);
  for (std::size_t at = 0; at < size; at += block) {
    if (untidy_in(text.data() + std::min(at, size - block), block)) return false;
  }
  return true;
}

Program::Program(Tree story, std::shared_ptr<const NotePlan> plan)
    : tree(std::move(story)), layout(tree.root), lists(tree.lists), notes(std::move(plan)) {
  lower(*this);
  const ContainerId knot = layout.child(0, expiry_knot);
  if (knot == none) return;
  const auto site = std::ranges::find(choices, knot, [&](const ChoiceSite& one) { return layout[one.body].scope; });
  if (site == choices.end()) return;
  site->flags |= ChoicePoint::Fallback;
  expiry_site = static_cast<std::uint32_t>(site - choices.begin());
}

Address Program::address(Spot spot) const {
  if (spot.index != none) return addresses[layout.number(spot)];
  if (layout[spot.container].container->content.empty()) return containers[spot.container].entry;
  return addresses[layout.number({spot.container, 0})];
}

ContainerId Program::find_target(std::string_view name) const {
  if (name.empty() || name.starts_with('.')) return none;
  if (const auto spot = layout.find(name)) return layout.container_at(*spot);

  // A label's path goes through the unnamed containers of its weave, which a writer never sees.
  const std::size_t dot = name.rfind('.');
  const ContainerId scope = dot == std::string_view::npos ? 0 : find_target(name.substr(0, dot));
  if (scope == none) return none;
  for (ContainerId id = scope + 1; id < layout[scope].after; ++id) {
    if (layout[id].scope == scope && layout.is_named(id) && layout.label(id) == name.substr(dot + 1)) return id;
  }
  return none;
}

std::uint32_t Program::parameter_count(ContainerId knot) const {
  const auto& content = layout[knot].container->content;
  const auto body =
      std::ranges::find_if(content, [](const Node& node) { return !std::holds_alternative<Assignment>(node.value); });
  return static_cast<std::uint32_t>(body - content.begin());
}

std::vector<std::string> Program::leading_tags(ContainerId id) const {
  Spot spot{id, parameter_count(id)};
  while (layout.container_at(spot) != none) spot = {layout.container_at(spot), 0};

  const Container& holder = *layout[spot.container].container;
  const auto& content = holder.content;
  std::vector<std::string> tags;
  for (std::size_t at = spot.index; at < content.size(); ++at) {
    if (const auto* whole = std::get_if<WholeTag>(&content[at].value)) {
      tags.emplace_back(whole->text);
    } else if (holder.has(at, Command::BeginTag)) {
      const std::size_t text_at = at + 1;
      while (at < content.size() && !holder.has(at, Command::EndTag)) ++at;
      const auto* text = at == text_at + 1 ? std::get_if<Text>(&content[text_at].value) : nullptr;
      if (text != nullptr) tags.emplace_back(text->text.substr(0, text->text.find_last_not_of(" \t") + 1));
    } else {
      break;
    }
  }
  return tags;
}

SourceLine Program::line_of(Spot spot) const {
  // The end of a container has no line of its own, so it takes that of the last node before it.
  for (Spot at = spot; !tree.files.empty() && at.container != none;
       at = {layout[at.container].parent, layout[at.container].index}) {
    const Container& container = *layout[at.container].container;
    const auto& content = container.content;
    if (content.empty() && container.where.line != 0) return container.where;
    for (std::size_t index = std::min<std::size_t>(at.index + std::size_t{1}, content.size()); index-- > 0;) {
      if (content[index].where.line != 0) return content[index].where;
    }
  }
  return {};
}

std::string Program::describe(Spot spot) const {
  const SourceLine where = line_of(spot);
  if (where.line == 0) return layout.path(spot);
  const ContainerId scope = layout[spot.container].scope;
  return fmt::format("{}:{}{}", tree.files[where.file], where.line,
                     scope == 0 ? "" : fmt::format(" (in {})", layout.path(scope)));
}

}  // namespace troupe::story
