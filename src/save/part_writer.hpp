#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include <boost/unordered/unordered_flat_map.hpp>

#include "save/guards.hpp"
#include "save/json_text.hpp"
#include "save/writer.hpp"

namespace troupe::save {

/// Writes the parts that a save is made of, and notes the places and tokens that they mention.
class PartWriter {
protected:
  explicit PartWriter(const Stage& stage)
      : identities_(stage.identities), rules_(stage.rules), program_(stage.identities.program) {}

  void mark(MarkId id, align::Need need = align::Need::Place);
  void value(const vm::Value& held);
  /// The member that refers to a stack by its place in the table. Equal ones are written once, shared or not.
  void stack(const vm::SharedStack& shared);
  /// The member that is the table of the stacks since the last one.
  void stack_table();
  /// Gives the member for a guard log, which is to follow the table that it adds to.
  std::string guards(const vm::GuardLog& log, bool of_any_age);
  [[nodiscard]] bool is_turn_stamp(std::uint32_t counter) const;

  const Identities& identities_;
  const vm::Rules& rules_;
  const story::Program& program_;
  JsonText out_;
  Piece piece_;

private:
  void real(float number);
  void list(const vm::Value& held);
  void collection(const vm::Value& held);
  void frames(const vm::FrozenStack& frozen);
  void temporaries(std::span<const vm::Temporary> held);
  void number_unless(std::string_view name, std::uint32_t number, std::uint32_t usual);
  void guard(const vm::Guard& logged, GuardPlace place, std::span<const vm::GuardInput> inputs);
  void guard_input(const vm::GuardInput& input);

  std::string stacks_;
  boost::unordered_flat_map<const vm::FrozenStack*, std::size_t> stack_numbers_;
  boost::unordered_flat_map<std::string, std::size_t> stack_texts_;
};

}  // namespace troupe::save
