#pragma once

// The bytecode: a stack machine over flat code. `a` and `b` are an instruction's operands.

#include <cstdint>

#include "story/words.hpp"

namespace troupe::story {

/// An index into `Program::code`.
using Address = std::uint32_t;

enum class Op : std::uint8_t {
  // Text
  Text,         ///< Prints literal `a`, which has something other than white space and no newline.
  Line,         ///< `Text`, then `Newline`.
  Write,        ///< Prints literal `a`, whatever it holds.
  Newline,      ///< Ends the line, unless glue or the end of a function takes that back.
  Glue,         ///< Joins the text before to the text after.
  Output,       ///< Pops a value and prints it.
  BeginString,  ///< Captures what is printed from here.
  EndString,    ///< Pushes what was captured.
  BeginTag,     ///< What is printed from here is a tag.
  EndTag,       ///< Ends the tag. Inside a string it is pushed, for the choice that follows.
  WholeTag,     ///< Adds literal `a` to the line's tags.

  // Values
  PushVoid,    ///< Pushes what a function without a result returns.
  PushBool,    ///< Pushes `a` as true or false.
  PushInt,     ///< Pushes `a`.
  PushFloat,   ///< Pushes the float whose bits are `a`.
  PushString,  ///< Pushes literal `a`.
  PushList,    ///< Pushes list constant `a`.
  PushTarget,  ///< Pushes container `a` as a divert target.
  PushRef,     ///< Pushes a reference to temporary `a` if the frame has it, else to global `b`.
  Duplicate,   ///< Pushes the top value again.
  Pop,         ///< Drops the top value.

  // Variables. For a temporary, `a` is its name and `b` the place in the frame to look first.
  GetGlobal,    ///< Pushes global `a`.
  SetGlobal,    ///< Pops into global `a`.
  GetTemp,      ///< Pushes a temporary, or what it refers to.
  SetTemp,      ///< Pops into a temporary, or into what it refers to.
  DeclareTemp,  ///< Pops into a temporary, which is made if need be.

  // Counts
  Visit,        ///< Counts a visit to container `a`.
  GetCounter,   ///< Pushes counter `a` plus `b`.
  ReadCount,    ///< Replaces a divert target with its visit count.
  TurnsSince,   ///< Replaces a divert target with the turns since its last visit, or -1.
  ChoiceCount,  ///< Pushes the number of choices gathered so far.

  // Control
  Jump,           ///< Goes to `a`.
  JumpIf,         ///< Pops, and goes to `a` if that was true.
  JumpUnless,     ///< Pops, and goes to `a` if that was false.
  JumpIfCase,     ///< Goes to `a` if the top value equals the int `b`.
  Call,           ///< Calls the function at `a`.
  Tunnel,         ///< Enters the tunnel at `a`.
  Indirect,       ///< Pops a divert target and goes there as the `Divert::Kind` `a`. `b` is the variable's name.
  Return,         ///< Leaves a function, whose result is on the stack.
  TunnelReturn,   ///< Pops void or a divert target, and leaves a tunnel.
  SetTextReturn,  ///< Notes `a` as the place to come back to from a choice's shared text.
  TextReturn,     ///< Comes back from a choice's shared text.
  Thread,         ///< Forks. The copy runs on from here; when it is done, this thread goes on at `a`.
  Choice,         ///< Pops the condition and text of choice site `a`, and offers it. `b` may override its target.
  External,       ///< Calls external `a`. `b` is the address of its ink fallback, if it has one.
  Done,           ///< Ends the thread.
  End,            ///< Ends the flow.
  FallOff,        ///< There is no more content here.
  Uncounted,      ///< Faults, because the story asks for visits to container `a` and keeps no count of them.

  // Ink's functions
  Random,       ///< Pops the greatest and the least, and pushes a number between them.
  SeedRandom,   ///< Pops the seed, and pushes void.
  Shuffle,      ///< Pops a sequence's length and visit index, and pushes the item to show. `a` seeds it.
  ListFromInt,  ///< Pops a number and a list's name, and pushes that item.
  ListRange,    ///< Pops two bounds and a list, and pushes the items between them.
  ListRandom,   ///< Replaces a list with one of its items.

// Operators, in the order of `Operator`. Then the binary ones again, with the int `a` on the right.
#define TROUPE_WITH_INT(name, ...) name##Int,
  TROUPE_BINARY_OPERATORS(TROUPE_ENUMERATOR) TROUPE_UNARY_OPERATORS(TROUPE_ENUMERATOR)
      TROUPE_BINARY_OPERATORS(TROUPE_WITH_INT)
#undef TROUPE_WITH_INT
};

constexpr Op op_for(Operator op) { return static_cast<Op>(static_cast<int>(Op::Add) + static_cast<int>(op)); }
constexpr Op op_with_int(Operator op) { return static_cast<Op>(static_cast<int>(Op::AddInt) + static_cast<int>(op)); }

/// Whether operand `a` is an address.
constexpr bool takes_address(Op op) {
  return (op >= Op::Jump && op <= Op::Tunnel) || op == Op::SetTextReturn || op == Op::Thread;
}

struct Instruction {
  Op op;
  std::uint32_t a = 0;
  std::uint32_t b = 0;
};

}  // namespace troupe::story
