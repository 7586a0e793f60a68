#pragma once

#include <deque>
#include <optional>
#include <string_view>
#include <vector>

#include "compiler/context.hpp"
#include "story/tree.hpp"

namespace troupe::compiler {

/// Builds the tree of containers. Nodes are only ever appended, so a position is final once it is made.
/// Code jumps to labels, and `link` turns those into paths.
class Assembler {
public:
  using Value = decltype(story::Node::value);

  /// What a container holds so far. `link` moves it into the tree.
  struct Content {
    std::vector<story::Node> nodes;
    std::vector<const story::Container*> named;
  };

  /// A container, and where it is.
  struct Box {
    story::Container* container;
    Content* content;
    const Box* parent = nullptr;
    std::size_t index = 0;       ///< In its parent's content, which is what names it if it has no name.
    std::size_t level = 0;       ///< The parts in its path.
    std::size_t json_depth = 2;  ///< The arrays and objects open around its content.
  };

  /// The start of a container, or one of its nodes.
  struct Label {
    const Box* box = nullptr;
    std::optional<std::size_t> index;
  };

  Assembler(story::Tree& tree, Context& context)
      : context_(context), tree_(tree), boxes_{{&tree.root, &contents_.emplace_back()}} {}

  [[nodiscard]] const Box& root() const { return boxes_.front(); }

  /// A node can only view or point to what the tree owns.
  std::string_view keep(std::string_view text) { return tree_.arena.keep(text); }
  const story::ListLiteral* keep(story::ListLiteral list) { return &tree_.list_literals.emplace_back(std::move(list)); }

  /// Says where in the source the next nodes come from.
  void locate(Location at);

  /// A container that runs as the next node of `parent`.
  const Box& open(const Box& parent, std::string_view name = {}, std::uint8_t flags = 0);
  /// A container that is reached only by a jump.
  const Box& open_aside(const Box& parent, std::string_view name, std::uint8_t flags = 0);

  void add(const Box& box, Value value);
  /// Adds a node that holds a path, which is to be the label's.
  void add(const Box& box, Value value, const Label& target);

  /// A label that must be given its place before `link`.
  Label& label() { return labels_.emplace_back(); }
  const Label& label(const Box& box) { return labels_.emplace_back(Label{&box}); }
  /// Adds a node that does nothing, for the label to stand on.
  void land(const Box& box, Label& label);

  void link();

private:
  struct Use {
    const Box* box;
    std::size_t index;
    const Label* target;
  };

  const Box& track(const story::Container& container, const Box& parent, std::size_t json_levels);

  Context& context_;
  story::Tree& tree_;
  std::deque<Content> contents_;
  std::deque<Box> boxes_;
  std::deque<Label> labels_;
  std::vector<Use> uses_;
  Location at_;
  story::SourceLine where_{0, 1};
};

}  // namespace troupe::compiler
