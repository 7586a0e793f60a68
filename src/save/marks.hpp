#pragma once

// A mark is anything in a story that a save can point at: a container, the start of a statement, or an instruction at
// which a flow can rest. Each is part of one element of the outline.

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include <boost/unordered/unordered_flat_map.hpp>

#include "story/source_map.hpp"

namespace troupe::save {

using story::Address;
using story::ContainerId;
using story::Element;
using story::ElementId;
using story::none;

/// The containers come first, under their own ids.
using MarkId = std::uint32_t;

/// The letters are written in saves.
enum class MarkKind : char {
  Whole = 'w',   ///< The container that a scope, gather, choice or sequence is.
  Inner = 'i',   ///< Any other container.
  Gather = 'g',  ///< Before a gather, which has yet to count the visit.
  Start = 's',   ///< Before any other statement.
  Line = 'l',    ///< The end of a line.
  Print = 'p',   ///< A printed value, which may hold a newline.
  Call = 'f',
  Tunnel = 't',
  External = 'x',
  Thread = 'h',
  SharedText = 'r',  ///< The way back from the text that a choice shows both before and after the pick.
};

/// The kind of mark that an instruction is, if a flow can rest at it.
std::optional<MarkKind> resting_kind(const story::Instruction& instruction);

struct Mark {
  /// How the marks of one element are told apart, in any version of the story.
  struct Part {
    MarkKind kind = MarkKind::Inner;
    std::uint32_t callee = 0;    ///< A hash of the name of what a call calls.
    std::uint32_t nth = 0;       ///< Among those of the same kind and callee.
    std::uint32_t operands = 0;  ///< A hash of those that a flow which rests there holds, under the arguments.
  };

  Part part;
  ElementId element = none;
  std::uint32_t number = 0;  ///< Of its container, or else of its spot.
  Address address = none;    ///< For an instruction.
};

/// Something that gives a temporary a value. A scope's parameters come first, from the last to the first.
struct Declaration {
  enum class Kind : std::uint8_t { Parameter, Temporary, Change };

  Kind kind;
  std::uint32_t name;  ///< In `Program::temporaries`.
  Address constant;    ///< The instruction that pushes its value, if that is a constant.
  ElementId element;
};

/// Marks, grouped by some number of theirs. Each group is in the order of their ids.
class MarkGroups {
public:
  MarkGroups() = default;
  /// `key_of(id)` gives a number below `keys`, or `none` to leave the mark out.
  MarkGroups(std::size_t keys, MarkId marks, const auto& key_of);

  [[nodiscard]] std::span<const MarkId> operator[](std::size_t key) const {
    if (key + 2 >= starts_.size()) return {};
    return {marks_.data() + starts_[key], marks_.data() + starts_[key + 1]};
  }

private:
  std::vector<MarkId> marks_;
  std::vector<std::uint32_t> starts_;
};

/// All the marks of one story. Any thread may read it.
class Marks {
public:
  Marks(const story::Program& program, const story::SourceMap& map);

  [[nodiscard]] const Mark& operator[](MarkId id) const { return marks_[id]; }
  [[nodiscard]] MarkId size() const { return static_cast<MarkId>(marks_.size()); }
  [[nodiscard]] std::span<const MarkId> of(ElementId element) const { return by_element_[element]; }

  // Each of these gives `none` when there is no such mark.
  [[nodiscard]] MarkId start_of(ElementId element) const;
  [[nodiscard]] MarkId instruction_at(Address address) const { return by_address_[address]; }
  /// The first mark of that kind and `number`.
  [[nodiscard]] MarkId numbered(MarkKind kind, std::uint32_t number) const;
  /// The mark whose `continuation` an address is: of one kind, or else the one that best describes it.
  [[nodiscard]] MarkId continuing_at(Address address, MarkKind kind) const;
  [[nodiscard]] MarkId continuing_at(Address address) const;

  /// Where a flow that rests at a mark goes on: into a container or statement, or past an instruction.
  [[nodiscard]] Address continuation(MarkId id) const;

  /// The choice, in `Program::choices`, that leads to a container; or `none`.
  [[nodiscard]] std::uint32_t site_of(MarkId body) const { return body < sites_.size() ? sites_[body] : none; }
  /// Those of the scope that holds an element.
  [[nodiscard]] std::span<const Declaration> declarations_around(ElementId element) const;
  /// The names of that scope's parameters, in order.
  [[nodiscard]] std::vector<std::uint32_t> parameters_around(ElementId element) const;

private:
  void add_instructions();
  void add_declarations();
  void index();
  [[nodiscard]] MarkId first_of_kind(std::span<const MarkId> group, MarkKind kind) const;

  const story::Program& program_;
  const story::SourceMap& map_;
  std::vector<Mark> marks_;
  MarkGroups by_element_;
  MarkGroups by_spot_;
  MarkGroups by_continuation_;
  std::vector<MarkId> by_address_;
  std::vector<std::uint32_t> sites_;
  boost::unordered_flat_map<ElementId, std::vector<Declaration>> declarations_;
};

}  // namespace troupe::save
