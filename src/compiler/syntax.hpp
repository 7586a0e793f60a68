#pragma once

// The syntax tree: plain data in an `Arena`. Later passes fill in the fields that are marked with their names.

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>

#include "compiler/source.hpp"
#include "story/words.hpp"

namespace troupe::compiler {

using story::Command;
using story::Operator;

struct Expression;
struct Item;

/// Text, logic and statements in order. A line of text is its pieces, then a "\n".
using Block = std::span<Item>;

struct Name {
  std::string_view text;
  Location at;
};

/// `knot.stitch.label`, or `List.item`.
using Path = std::span<const Name>;

inline std::string dotted(Path path) {
  std::string text;
  for (const Name& name : path) text.append(text.empty() ? "" : ".").append(name.text);
  return text;
}

// Places: where a divert can land, and what has a read count.

struct Place {
  enum class Kind : std::uint8_t { Story, Knot, Stitch, Choice, Gather };

  Kind kind;
  Name name;                  ///< Has a location, but no text, for a choice or gather with no label.
  bool count_visits = false;  ///< resolve
  bool count_turns = false;   ///< resolve
};

struct Parameter {
  Name name;
  bool by_reference = false;
  bool divert = false;  ///< Written `-> name`.
};

/// A whole file or story, a knot, a function or a stitch.
struct Flow : Place {
  bool function = false;
  std::span<const Parameter> parameters;
  Block body;
  std::span<Flow*> children;
};

inline const Flow* as_flow(const Place* place) {
  return place != nullptr && place->kind <= Place::Kind::Stitch ? static_cast<const Flow*>(place) : nullptr;
}

/// A gather, or what a choice has in common with one.
struct Point : Place {
  std::uint32_t depth = 1;        ///< How many bullets or dashes.
  const Point* gather = nullptr;  ///< weave: where its content runs on to, if that takes a jump.
};

struct Choice : Point {
  bool sticky = false;
  std::span<Expression> conditions;
  Block start;    ///< Before the brackets.
  Block offered;  ///< In the brackets.
  Block chosen;   ///< After the brackets, with any diverts and the line's end.
  bool fallback = false;
};

// Expressions.

/// What a divert or a call names, with its arguments.
struct Target {
  enum class Kind : std::uint8_t { Place, Variable, External, Builtin, List, End, Done };

  Path path;
  std::span<Expression> arguments;
  Kind kind = Kind::Place;  ///< resolve
  Place* place = nullptr;   ///< resolve
};

struct ListItem {
  Name name;
  std::string_view list;
  std::int32_t value = 0;
  bool initial = false;  ///< Written in parentheses.
};

struct String {
  Block content;
};

/// A variable, a constant, a list item or a read count.
struct Reference {
  Path path;
  const Expression* constant = nullptr;  ///< resolve
  const Place* counted = nullptr;        ///< resolve
  bool by_reference = false;             ///< resolve: it is the argument for a `ref` parameter.
};

struct ListValue {
  struct Member {
    Path path;
    const ListItem* item = nullptr;  ///< resolve: null for a repeat.
  };

  std::span<Member> members;
};

/// `-> knot` as a value.
struct Address {
  Target* target;
};

struct Call {
  Target* target;
};

struct Unary {
  Operator op;
  Expression* operand;
};

/// `a + b + c`, applied from the left. It is flat so that a long sum does not make a deep tree.
struct Chain {
  std::span<Expression> operands;
  std::span<const Operator> operators;  ///< One fewer.
};

/// `x++` or `x--`. On a line of its own it becomes an `Assignment`; anywhere else it is an error.
struct Step {
  Path variable;
  Operator op;
};

struct Expression {
  Location at;
  std::variant<bool, std::int32_t, float, String, Reference, ListValue, Address, Call, Unary, Chain, Step> value;

  template <class... Kinds>
  [[nodiscard]] bool is() const {
    return (std::holds_alternative<Kinds>(value) || ...);
  }
};

// Items.

struct Text {
  std::string_view text;
};

struct Divert {
  enum class Kind : std::uint8_t { Goto, Tunnel, Thread, TunnelReturn };

  Kind kind;
  Target* target;  ///< Null for a bare `->->`.
};

/// `{expression}`.
struct Print {
  Expression* value;
};

/// `~ call()`.
struct Discard {
  Expression* call;
};

struct Return {
  Expression* value;  ///< May be null.
};

struct Assignment {
  Name variable;
  Expression* value;
  std::optional<Operator> op;  ///< For `+=`, `-=`, `++` and `--`.
  bool declares = false;       ///< Written `temp`.
  bool global = false;         ///< resolve
};

struct Branch {
  enum class Test : std::uint8_t {
    Subject,    ///< The conditional's subject is true.
    Condition,  ///< The branch's own expression is true.
    Match,      ///< The branch's own expression equals the subject.
    NoMatch,    ///< The `else` after a `Match`.
    Otherwise,  ///< Any other `else`.
  };

  Location at;
  Test test;
  Expression* expression = nullptr;
  Block content;
};

struct Conditional {
  Expression* subject;  ///< May be null.
  std::span<Branch> branches;
  bool multiline = false;
};

struct Sequence {
  enum Style : std::uint8_t { Stopping = 1, Cycle = 2, Shuffle = 4, Once = 8 };

  unsigned style;
  std::span<Block> elements;
};

struct Declaration {
  enum class Kind : std::uint8_t { Variable, List, Constant, External };

  Kind kind;
  Name name;
  Expression* value = nullptr;            ///< Of a variable or constant.
  std::span<const ListItem> items;        ///< Of a list.
  std::span<const Parameter> parameters;  ///< Of an external.
};

struct Include {
  std::string_view file;
};

struct Todo {
  std::string_view note;
};

struct Directive {
  enum class Kind : std::uint8_t { Module, Was, Local, World };

  Kind kind;
  std::string_view argument;
};

/// Content that numbers its own choices and gathers: the top of an included file, or a deeper level of weave.
struct Weave {
  Block content;
};

struct Item {
  Location at;
  /// A `Command` is glue, an end of a tag, or the story's last `done`. A `Point*` is a gather.
  std::variant<Text, Command, Divert, Print, Discard, Return, Assignment*, Conditional*, Sequence*, Choice*, Point*,
               Declaration*, Include, Todo, Directive, Weave>
      value;

  template <class Kind>
  [[nodiscard]] bool is() const {
    return std::holds_alternative<Kind>(value);
  }

  /// The node of that kind, or null. For the kinds that are held by pointer.
  template <class Kind>
  [[nodiscard]] Kind* node() const {
    return is<Kind*>() ? std::get<Kind*>(value) : nullptr;
  }

  [[nodiscard]] bool is(Command command) const { return is<Command>() && std::get<Command>(value) == command; }
  [[nodiscard]] std::string_view text() const { return is<Text>() ? std::get<Text>(value).text : ""; }
  /// The choice or gather, or null.
  [[nodiscard]] Point* point() const { return is<Choice*>() ? node<Choice>() : node<Point>(); }
};

}  // namespace troupe::compiler
