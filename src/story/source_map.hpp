#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <boost/unordered/unordered_flat_map.hpp>

#include "story/outline.hpp"
#include "story/program.hpp"

namespace troupe::story {

/// A story's outline, and where each of its elements is in the source and in the compiled form.
struct SourceMap {
  /// For each scope, the elements that lead into it from another.
  using Entrances = boost::unordered_flat_map<ElementId, std::vector<ElementId>>;

  struct Origin {
    Spot start;                    ///< Running from here runs the element. A choice is offered.
    ContainerId container = none;  ///< The one that counts its visits, or a choice's body.
    SourceLine where;
    std::string_view text;  ///< As a writer would know it, with `{...}` for what is worked out in play.
    /// For a choice: the pieces that it always offers. Between each two is something that is worked out in play.
    std::span<const std::string_view> fixed_text;
    std::string_view line_id;  ///< From a `#line:` or `#id:` tag.
    /// 0 unless running it changes something. It is the same for statements that differ only in their constants.
    std::uint32_t effect = 0;
    bool leaves_tunnel = false;
  };

  /// Such as "the choice 'Pay up' in 'inn' (story.ink:12)".
  [[nodiscard]] std::string describe(ElementId id) const;
  /// The same, without its words.
  [[nodiscard]] std::string locate(ElementId id) const;
  /// By element: a distinct id for each line and choice that has text, and nothing for the rest.
  [[nodiscard]] std::vector<std::string> line_ids() const;

  Arena texts;  ///< Of the origins.
  Outline outline;
  std::vector<Origin> origins;    ///< By element.
  std::vector<ElementId> owners;  ///< For each spot, the element that it is part of; `none` in a sequence's own code.
  std::vector<ElementId> of_containers;  ///< For each container, the element that it is, or is part of.
  Entrances entrances;
  std::vector<std::string> files;  ///< Relative to the first one's folder, so that a save shows no machine's paths.
  std::uint64_t digest = 0;        ///< Stories that share it have the same compiled form and the same outline.
};

/// Works out what stands before and after each element, and which are unique.
Outline link_outline(std::vector<Element> elements, SourceMap::Entrances& entrances);

SourceMap map_source(const Program& program);

}  // namespace troupe::story
