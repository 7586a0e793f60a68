#pragma once

// A story as a tree whose nodes keep their ids through every edit, so that the true place of each is known.

#include <cstdint>
#include <string>
#include <vector>

namespace saves::model {

using Id = int;
inline constexpr Id nowhere = 0;

enum class Kind : std::uint8_t {
  Story,     ///< Holds chapters. The first is where play starts, and it never ends.
  Chapter,   ///< A knot that is called as a tunnel or a thread. Holds pages, and a `Return`.
  Page,      ///< Holds statements, the last of which may be a menu.
  Heading,   ///< A knot, stitch or labelled gather that the flow runs straight into.
  Line,      ///< Says `text`.
  Sequence,  ///< Says the next of `items`, and stops at the last.
  Block,     ///< Holds statements that run if `guard` holds.
  Tunnel,    ///< Calls `target`.
  Divert,    ///< Goes to `target`.
  Return,    ///< Leaves a tunnel.
  Menu,      ///< Runs `target` as a thread, if it has one, and offers the choices that it holds.
  Choice,    ///< Holds statements, the last of which may be a page.
};

enum class Level : std::uint8_t { Knot, Stitch, Gather };
enum class Guard : std::uint8_t { None, Holds, Fails };

/// What edits have done to a node's words.
enum class Wording : std::uint8_t { Kept, Touched, Rewritten };
/// What edits have done to a node's list of children.
enum class Shape : std::uint8_t { Kept, Grown, Cut, Reordered, Rewritten };

struct Node {
  Kind kind;
  Id id = nowhere;
  std::string text = {};
  std::vector<std::string> items = {};
  std::vector<Node> children = {};
  Id target = nowhere;
  Guard guard = Guard::None;
  bool once = false;

  Level level = Level::Knot;
  std::string name = {};  ///< Of a chapter or a heading, or a choice's label.
  std::string was = {};
  std::string tags = {};

  bool identified = false;  ///< It had a label or an id tag before any edit.
  bool twin = false;        ///< Its words were chosen to be those of other nodes.
  bool pinned = false;      ///< It may be touched, but not moved, rewritten or deleted by itself.

  Wording wording = Wording::Kept;
  Shape shape = Shape::Kept;
  bool gone = false;  ///< A deleted node stays in the tree, and marks where it stood.
};

/// Calls `visit` with each node that is not gone, and its parent, in the order of the source.
template <class N>
void for_each_node(N& parent, const auto& visit) {
  for (N& node : parent.children) {
    if (node.gone) continue;
    visit(node, parent);
    for_each_node(node, visit);
  }
}

std::string ink_of(const Node& story);

}  // namespace saves::model
