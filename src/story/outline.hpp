#pragma once

// A story as its writer sees it: each knot, line, choice, gather, call and sequence, in the order of the source.
// Comparing two outlines tells which place in an edited story is which in the one before.

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "story/layout.hpp"
#include "story/sketch.hpp"

namespace troupe::story {

/// An element's place in the whole outline. Its descendants follow it.
using ElementId = std::uint32_t;

struct Element {
  /// Saves hold these numbers.
  enum class Kind : std::uint8_t {
    Scope,     ///< The top of the story, a knot, a stitch or a function. A stitch follows its knot, and is not in it.
    Gather,    ///< What follows it are its siblings, so that adding or removing one moves nothing.
    Choice,    ///< Its words are those offered, and its children are its body.
    Line,      ///< With any conditions that only choose its words.
    Sequence,  ///< It holds branches; or else it is `InLine`.
    Block,     ///< A conditional that holds more than words. It holds branches.
    Branch,
    Logic,  ///< A `~` line.
    Tunnel,
    Thread,
    Divert,  ///< Or an end, or a return.
  };

  /// Saves hold these too. Part of an outline could not tell whether something is unique, so each element says.
  enum Flag : std::uint8_t {
    UniqueInScope = 1,  ///< No other element of its kind there has its words.
    UniqueInStory = 2,
    UniqueLabel = 4,  ///< No other knot or stitch has a label of this name.
    InLine = 8,       ///< A sequence among its parent's words.
    Spoken = 16,      ///< Its words are for the player, and not the names in its logic.
  };

  static constexpr int hash_bits = 30;
  static constexpr int logic_bits = 24;

  [[nodiscard]] bool is(Kind wanted) const { return kind == wanted; }
  [[nodiscard]] bool has(Flag flag) const { return (flags & flag) != 0; }
  [[nodiscard]] bool holds(ElementId other) const { return id <= other && other < end; }
  /// Twins share it: they are of one kind, and have the same words.
  [[nodiscard]] std::uint64_t twin_key() const { return std::uint64_t{words} << 4 | static_cast<unsigned>(kind); }

  Kind kind = Kind::Line;
  std::uint8_t flags = 0;
  ElementId id = none;
  ElementId end = none;  ///< The first element after it that is not inside it.
  ElementId parent = none;
  /// What a player passes just before and just after it. The choices of one offer share both. A divert goes on at its
  /// target, and a scope comes from the divert that leads to it, if only one does.
  ElementId before = none;
  ElementId after = none;
  ElementId target = none;    ///< The scope or label that a tunnel, thread or divert goes to, or a `~` line calls.
  ElementId scope = none;     ///< Follows from `parent`.
  ElementId previous = none;  ///< Its sibling. Follows from `end`.
  std::uint32_t words = 0;    ///< A hash of them. A scope's covers all that it holds.
  /// A hash of what decides whether a choice is offered, a branch is taken or a thread offers the same; or of a scope's
  /// code. It covers the functions that those call.
  std::uint32_t logic = 0;
  std::uint32_t line_id = 0;  ///< A hash of its `#line:` or `#id:` tag, if no other element has the same.
  Sketch sketch;
  std::string name;  ///< A scope's dotted name, or a label.
};

/// All of a story's elements, or some of them with their ancestors.
class Outline {
public:
  Outline() = default;
  /// In the order of their ids. It fills in each one's `scope` and `previous`.
  explicit Outline(std::vector<Element> elements);

  [[nodiscard]] std::span<const Element> elements() const { return elements_; }
  /// Null for `none`, and for an element that was left out.
  [[nodiscard]] const Element* find(ElementId id) const;
  /// The element must be there.
  [[nodiscard]] const Element& operator[](ElementId id) const { return *find(id); }

  // These give null at the end, and where an element was left out. They pass over sequences that are `InLine`.
  [[nodiscard]] const Element* first_child(const Element& parent) const;
  [[nodiscard]] const Element* next_sibling(const Element& element) const;

  /// The dotted name of a scope or of something with a label.
  [[nodiscard]] std::string path(const Element& element) const;

private:
  std::vector<Element> elements_;
};

/// Whether two choices stand together in the source, with only other choices between.
inline bool are_peers(const Element& one, const Element& other) {
  return one.is(Element::Kind::Choice) && other.is(Element::Kind::Choice) && one.parent == other.parent &&
         one.before == other.before;
}

}  // namespace troupe::story
