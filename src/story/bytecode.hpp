#pragma once

// The bytecode: a stack machine over flat code. The interpreter's dispatch, the analysis of which steps may write the
// world, and the disassembler all follow from the table here.

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "story/words.hpp"

namespace troupe::story {

/// An index into `Program::code`.
using Address = std::uint32_t;

/// What one of an instruction's two operands, `a` and `b`, is.
enum class Operand : std::uint8_t {
  Unused,
  Int,
  Bool,
  Float,      ///< Its bits.
  Literal,    ///< In `Program::literals`, and so on.
  List,       ///< In `list_constants`.
  Global,     ///< Or `none`.
  Temporary,  ///< Its name.
  Slot,       ///< Where in the frame to look for the temporary first.
  Counter,
  Container,
  Site,  ///< In `choices`.
  External,
  Code,  ///< An address, or `none`.
  DivertKind,
};

/// The state that outlasts a step, and that flows may share, which an instruction reads or writes.
enum class Touches : std::uint8_t {
  Nothing,
  Global,     ///< `a`.
  Referent,   ///< The global that temporary `a` refers to, if it does.
  Counter,    ///< `a`.
  Counts,     ///< Those of container `a`.
  AnyCounts,  ///< Those of a container that only the run tells.
  Random,     ///< The seed, and the last number drawn.
};

/// What runs after an instruction.
enum class Control : std::uint8_t {
  Next,
  Jump,      ///< `a`.
  Branch,    ///< `a`, or the next.
  Call,      ///< `a`, and then the next.
  Later,     ///< The next, and some time after that `a`.
  Offer,     ///< The next. If the choice is a fallback, its target may run in the same step.
  External,  ///< The next; but first `b` or a closure, if the external is linked so.
  Anywhere,  ///< A divert target from the stack.
  Leave,     ///< Whatever the frames and threads go back to, if anything.
};

// clang-format off
//  name           a           b          reads      writes    control
#define TROUPE_OPCODES(X) \
  /* Prints the literal, which has something other than white space and no newline. */ \
  X(Text,          Literal,    Unused,    Nothing,   Nothing,  Next) \
  /* `Text`, then `Newline`. */ \
  X(Line,          Literal,    Unused,    Nothing,   Nothing,  Next) \
  /* Prints the literal, whatever it holds. */ \
  X(Write,         Literal,    Unused,    Nothing,   Nothing,  Next) \
  /* Ends the line, unless glue or the end of a function takes that back. */ \
  X(Newline,       Unused,     Unused,    Nothing,   Nothing,  Next) \
  /* Joins the text before to the text after. */ \
  X(Glue,          Unused,     Unused,    Nothing,   Nothing,  Next) \
  /* Pops a value and prints it. */ \
  X(Output,        Unused,     Unused,    Nothing,   Nothing,  Next) \
  /* Captures what is printed from here. */ \
  X(BeginString,   Unused,     Unused,    Nothing,   Nothing,  Next) \
  /* Pushes what was captured. */ \
  X(EndString,     Unused,     Unused,    Nothing,   Nothing,  Next) \
  /* What is printed from here is a tag. */ \
  X(BeginTag,      Unused,     Unused,    Nothing,   Nothing,  Next) \
  /* Ends the tag. Inside a string it is pushed, for the choice that follows. */ \
  X(EndTag,        Unused,     Unused,    Nothing,   Nothing,  Next) \
  /* Adds the literal to the line's tags. */ \
  X(WholeTag,      Literal,    Unused,    Nothing,   Nothing,  Next) \
  /* Only a translated story has these three. Notes that the site, in `NotePlan::sites`, has printed its text. */ \
  X(Note,          Int,        Unused,    Nothing,   Nothing,  Next) \
  /* `Output`, and then a note of the site and the value. */ \
  X(NotedOutput,   Int,        Unused,    Nothing,   Nothing,  Next) \
  /* `EndString`, and the string takes the notes that were made inside it. */ \
  X(EndNotedString, Unused,    Unused,    Nothing,   Nothing,  Next) \
  \
  /* Pushes what a function without a result returns. */ \
  X(PushVoid,      Unused,     Unused,    Nothing,   Nothing,  Next) \
  /* Each of these pushes its constant. */ \
  X(PushBool,      Bool,       Unused,    Nothing,   Nothing,  Next) \
  X(PushInt,       Int,        Unused,    Nothing,   Nothing,  Next) \
  X(PushFloat,     Float,      Unused,    Nothing,   Nothing,  Next) \
  X(PushString,    Literal,    Unused,    Nothing,   Nothing,  Next) \
  X(PushList,      List,       Unused,    Nothing,   Nothing,  Next) \
  X(PushTarget,    Container,  Unused,    Nothing,   Nothing,  Next) \
  /* Pushes a reference to the temporary if the frame has it, and else to the global. */ \
  X(PushRef,       Temporary,  Global,    Nothing,   Nothing,  Next) \
  /* Pushes the top value again. */ \
  X(Duplicate,     Unused,     Unused,    Nothing,   Nothing,  Next) \
  /* Drops the top value. */ \
  X(Pop,           Unused,     Unused,    Nothing,   Nothing,  Next) \
  \
  /* Pushes the global. */ \
  X(GetGlobal,     Global,     Unused,    Global,    Nothing,  Next) \
  /* Pops into the global. */ \
  X(SetGlobal,     Global,     Unused,    Nothing,   Global,   Next) \
  /* `GetGlobal`, `AddInt` and `SetGlobal`. A step that shares the world does not count an int as read. */ \
  X(AddToGlobal,   Global,     Int,       Global,    Global,   Next) \
  /* The same with `SubtractInt`. */ \
  X(TakeFromGlobal, Global,    Int,       Global,    Global,   Next) \
  /* Pushes the temporary, or what it refers to. */ \
  X(GetTemp,       Temporary,  Slot,      Referent,  Nothing,  Next) \
  /* Pops into the temporary, or into what it refers to. */ \
  X(SetTemp,       Temporary,  Slot,      Nothing,   Referent, Next) \
  /* Pops into the temporary, which is made if need be. */ \
  X(DeclareTemp,   Temporary,  Slot,      Nothing,   Nothing,  Next) \
  \
  /* Counts a visit to the container. */ \
  X(Visit,         Container,  Unused,    Counts,    Counts,   Next) \
  /* Pushes the counter plus the int. */ \
  X(GetCounter,    Counter,    Int,       Counter,   Nothing,  Next) \
  /* Replaces a divert target with its visit count. */ \
  X(ReadCount,     Unused,     Unused,    AnyCounts, Nothing,  Next) \
  /* Replaces a divert target with the turns since its last visit, or -1. */ \
  X(TurnsSince,    Unused,     Unused,    AnyCounts, Nothing,  Next) \
  /* Pushes the number of choices gathered so far. */ \
  X(ChoiceCount,   Unused,     Unused,    Nothing,   Nothing,  Next) \
  \
  X(Jump,          Code,       Unused,    Nothing,   Nothing,  Jump) \
  /* Pops, and jumps if that was true. */ \
  X(JumpIf,        Code,       Unused,    Nothing,   Nothing,  Branch) \
  /* Pops, and jumps if that was false. */ \
  X(JumpUnless,    Code,       Unused,    Nothing,   Nothing,  Branch) \
  /* Jumps if the top value equals the int. */ \
  X(JumpIfCase,    Code,       Int,       Nothing,   Nothing,  Branch) \
  /* Calls a function. */ \
  X(Call,          Code,       Unused,    Nothing,   Nothing,  Call) \
  /* Enters a tunnel. */ \
  X(Tunnel,        Code,       Unused,    Nothing,   Nothing,  Call) \
  /* Pops a divert target and goes there. The literal is the name of the variable that held it. */ \
  X(Indirect,      DivertKind, Literal,   Nothing,   Nothing,  Anywhere) \
  /* Leaves a function, whose result is on the stack. */ \
  X(Return,        Unused,     Unused,    Nothing,   Nothing,  Leave) \
  /* Leaves a tunnel. */ \
  X(TunnelReturn,  Unused,     Unused,    Nothing,   Nothing,  Leave) \
  /* Pops void or a divert target, leaves a tunnel, and goes to that target. */ \
  X(TunnelOnward,  Unused,     Unused,    Nothing,   Nothing,  Anywhere) \
  /* Notes the place to come back to from a choice's shared text. */ \
  X(SetTextReturn, Code,       Unused,    Nothing,   Nothing,  Later) \
  /* Comes back from a choice's shared text. */ \
  X(TextReturn,    Unused,     Unused,    Nothing,   Nothing,  Leave) \
  /* Forks. The copy runs on from here; when it is done, this thread goes on at the address. */ \
  X(Thread,        Code,       Unused,    Nothing,   Nothing,  Later) \
  /* What is read from here decides on the offer. The int is the place in `Program::guards`. */ \
  X(BeginGuard,    Int,        Unused,    Nothing,   Nothing,  Next) \
  /* That guard has pushed its results. A choice's own ends at its `Choice` instead. */ \
  X(EndGuard,      Int,        Unused,    Nothing,   Nothing,  Next) \
  /* Pops the choice's condition and text, and offers it. The address, if there is one, overrides its target. */ \
  X(Choice,        Site,       Code,      AnyCounts, Nothing,  Offer) \
  /* Calls the external. The address is that of its ink fallback, if it has one. */ \
  X(External,      External,   Code,      Nothing,   Nothing,  External) \
  /* Ends the thread. */ \
  X(Done,          Unused,     Unused,    Nothing,   Nothing,  Leave) \
  /* Ends the flow. */ \
  X(End,           Unused,     Unused,    Nothing,   Nothing,  Leave) \
  /* There is no more content here. */ \
  X(FallOff,       Unused,     Unused,    Nothing,   Nothing,  Leave) \
  /* Faults, because the story asks for the container's visits and keeps no count of them. */ \
  X(Uncounted,     Container,  Unused,    Nothing,   Nothing,  Next) \
  \
  /* Pops the greatest and the least, and pushes a number between them. */ \
  X(Random,        Unused,     Unused,    Random,    Random,   Next) \
  /* Pops the seed, and pushes void. */ \
  X(SeedRandom,    Unused,     Unused,    Nothing,   Random,   Next) \
  /* Pops a sequence's length and visit index, and pushes the item to show. The int seeds it. */ \
  X(Shuffle,       Int,        Unused,    Random,    Nothing,  Next) \
  /* Pops a number and a list's name, and pushes that item. */ \
  X(ListFromInt,   Unused,     Unused,    Nothing,   Nothing,  Next) \
  /* Pops two bounds and a list, and pushes the items between them. */ \
  X(ListRange,     Unused,     Unused,    Nothing,   Nothing,  Next) \
  /* Replaces a list with one of its items. */ \
  X(ListRandom,    Unused,     Unused,    Random,    Random,   Next) \
  \
  /* The operators, in the order of `Operator`. Then the binary ones again, with the int on the right. */ \
  TROUPE_BINARY_OPERATORS(TROUPE_OPERATOR_ROW, X) \
  TROUPE_UNARY_OPERATORS(TROUPE_OPERATOR_ROW, X) \
  TROUPE_BINARY_OPERATORS(TROUPE_OPERATOR_WITH_INT_ROW, X)

#define TROUPE_OPERATOR_ROW(name, spelling, X)          X(name,      Unused, Unused, Nothing, Nothing, Next)
#define TROUPE_OPERATOR_WITH_INT_ROW(name, spelling, X) X(name##Int, Int,    Unused, Nothing, Nothing, Next)
// clang-format on

/// `Break` has no row, since no program holds it. See vm/probe.hpp.
enum class Op : std::uint8_t { TROUPE_OPCODES(TROUPE_ENUMERATOR) Break };

/// An opcode's row of the table.
struct OpTraits {
  std::string_view name;
  Operand a;
  Operand b;
  Touches reads;
  Touches writes;
  Control control;
};

#define TROUPE_TRAITS(name, a, b, reads, writes, control) \
  OpTraits{#name, Operand::a, Operand::b, Touches::reads, Touches::writes, Control::control},
inline constexpr std::array op_traits{TROUPE_OPCODES(TROUPE_TRAITS)};
#undef TROUPE_TRAITS

constexpr const OpTraits& traits_of(Op op) { return op_traits[static_cast<std::size_t>(op)]; }

constexpr bool is_output(Op op) { return op == Op::Output || op == Op::NotedOutput; }

constexpr Op op_for(Operator op) { return static_cast<Op>(static_cast<int>(Op::Add) + static_cast<int>(op)); }
constexpr Op op_with_int(Operator op) { return static_cast<Op>(static_cast<int>(Op::AddInt) + static_cast<int>(op)); }
/// The reverse of those two.
constexpr Operator operator_of(Op op) {
  return static_cast<Operator>(static_cast<int>(op) - static_cast<int>(op >= Op::AddInt ? Op::AddInt : Op::Add));
}

struct Instruction {
  Op op;
  std::uint32_t a = 0;
  std::uint32_t b = 0;
};

}  // namespace troupe::story
