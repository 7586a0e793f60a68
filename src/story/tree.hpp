#pragma once

// Ink's compiled form: the tree of containers that its JSON spells out. The compiler and the JSON
// reader both make one; lowering and the JSON writer both read one. Paths are kept as the JSON has
// them: dotted, and relative when they start with a dot. Nodes, containers and their text are in the tree's arena.

#include <cstdint>
#include <list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include <troupe/scope.hpp>

#include "story/arena.hpp"
#include "story/words.hpp"

namespace troupe::story {

/// A place in ink source. Line 0 means unknown, as in every story read from JSON.
struct SourceLine {
  std::uint32_t file = 0;  ///< An index into `Tree::files`.
  std::uint32_t line = 0;

  bool operator==(const SourceLine&) const = default;
};

/// Text, or the newline "\n". Each use of a long `CONST` views the same bytes.
struct Text {
  std::string_view text;
};

/// Work on a text of this many bytes is worth remembering by its address, in case it is a `CONST` with many uses.
inline constexpr std::size_t long_text = 256;

/// The `{"#": ...}` tag of format versions before 21.
struct WholeTag {
  std::string_view text;
};

struct Divert {
  enum class Kind : std::uint8_t { Goto, Function, Tunnel, External };

  std::string_view target;  ///< A path, a variable's name, or an external's name.
  Kind kind = Kind::Goto;
  bool through_variable = false;
  bool conditional = false;
  std::uint32_t external_arguments = 0;
};

struct ChoicePoint {
  enum Flag : std::uint8_t { Condition = 1, StartText = 2, ChoiceOnlyText = 4, Fallback = 8, OnceOnly = 16 };

  std::string_view target;
  std::uint8_t flags = 0;
};

struct VariableRead {
  std::string_view name;
};

struct CountRead {
  std::string_view path;
};

struct Assignment {
  std::string_view name;
  bool global = false;    ///< Spelled `VAR=` and not `temp=`.
  bool reassign = false;  ///< The variable was declared before.
};

/// `-> knot` as a value.
struct DivertTarget {
  std::string_view path;
};

/// The argument for a `ref` parameter.
struct VariablePointer {
  std::string_view name;
};

using ListItems = std::vector<std::pair<std::string, std::int32_t>>;

struct ListLiteral {
  ListItems items;                   ///< Named `List.item`.
  std::vector<std::string> origins;  ///< The lists that an empty one belongs to.
};

struct Container;

struct Node {
  std::variant<Command, Operator, Text, WholeTag, bool, std::int32_t, float, Divert, ChoicePoint, VariableRead,
               CountRead, Assignment, DivertTarget, VariablePointer, const ListLiteral*, const Container*>
      value;
  SourceLine where;
};

struct Container {
  enum Flag : std::uint8_t { CountVisits = 1, CountTurns = 2, CountAtStartOnly = 4 };

  /// The node at an index, if there is one and it is a `T`.
  template <class T>
  [[nodiscard]] const T* node(std::size_t index) const {
    return index < content.size() ? std::get_if<T>(&content[index].value) : nullptr;
  }
  [[nodiscard]] bool has(std::size_t index, Command command) const {
    const auto* found = node<Command>(index);
    return found != nullptr && *found == command;
  }
  /// Whether the story asks for its visits or its turns.
  [[nodiscard]] bool is_counted() const { return (flags & (CountVisits | CountTurns)) != 0; }

  std::string_view name;  ///< Empty when only its index names it.
  std::uint8_t flags = 0;
  std::string_view label;                   ///< Of a choice's body. JSON has no place for it.
  std::span<const Node> content;            ///< Runs in order.
  std::span<const Container* const> named;  ///< Reached only by name.
  SourceLine where = {};                    ///< For one of those, its header. An empty one has no other line.
};

struct ListDefinition {
  std::string name;
  ListItems items;  ///< Named `item`, in the order declared.
};

/// What the directives say of one variable, list, knot or stitch.
struct Annotation {
  std::string name;                 ///< `gold`, `forest` or `forest.clearing`.
  std::string module;               ///< Empty outside a declared module.
  std::optional<Scope> scope;       ///< From `#@local` or `#@world`.
  std::vector<std::string> former;  ///< From `#@was`, as written.
};

struct Directives {
  std::vector<Annotation> variables;  ///< A `LIST` counts as its variable.
  std::vector<Annotation> knots;      ///< Stitches and functions too.
  std::vector<Annotation> modules;    ///< Those with a former name.
};

/// One line of a comment, kept for translators.
struct Comment {
  SourceLine where;
  std::string_view text;
  bool alone = false;  ///< Its line holds nothing else.
};

struct Tree {
  Arena arena;
  std::list<ListLiteral> list_literals;
  Container root;
  std::vector<ListDefinition> lists;
  Directives directives;
  std::vector<std::string> files;  ///< The source files, when the tree was compiled here.
  std::vector<Comment> comments;   ///< In those files, in order.
};

}  // namespace troupe::story
