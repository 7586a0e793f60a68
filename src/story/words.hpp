#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace troupe::story {

// Everything that compiled ink spells as a bare string, other than text.
#define TROUPE_COMMANDS(X)    \
  X(Glue, "<>")               \
  X(Void, "void")             \
  X(BeginEval, "ev")          \
  X(EndEval, "/ev")           \
  X(Output, "out")            \
  X(Duplicate, "du")          \
  X(Pop, "pop")               \
  X(Return, "~ret")           \
  X(TunnelReturn, "->->")     \
  X(BeginString, "str")       \
  X(EndString, "/str")        \
  X(BeginTag, "#")            \
  X(EndTag, "/#")             \
  X(Nop, "nop")               \
  X(ChoiceCount, "choiceCnt") \
  X(Turns, "turn")            \
  X(TurnsSince, "turns")      \
  X(ReadCount, "readc")       \
  X(Random, "rnd")            \
  X(SeedRandom, "srnd")       \
  X(VisitIndex, "visit")      \
  X(Shuffle, "seq")           \
  X(Thread, "thread")         \
  X(Done, "done")             \
  X(End, "end")               \
  X(ListFromInt, "listInt")   \
  X(ListRange, "range")       \
  X(ListRandom, "lrnd")

// The operators that take two values, then those that take one.
#define TROUPE_BINARY_OPERATORS(X) \
  X(Add, "+")                      \
  X(Subtract, "-")                 \
  X(Multiply, "*")                 \
  X(Divide, "/")                   \
  X(Modulo, "%")                   \
  X(Equal, "==")                   \
  X(NotEqual, "!=")                \
  X(Less, "<")                     \
  X(LessEqual, "<=")               \
  X(Greater, ">")                  \
  X(GreaterEqual, ">=")            \
  X(And, "&&")                     \
  X(Or, "||")                      \
  X(Min, "MIN")                    \
  X(Max, "MAX")                    \
  X(Pow, "POW")                    \
  X(Has, "?")                      \
  X(Hasnt, "!?")                   \
  X(Intersect, "L^")

#define TROUPE_UNARY_OPERATORS(X) \
  X(Not, "!")                     \
  X(Negate, "_")                  \
  X(Floor, "FLOOR")               \
  X(Ceiling, "CEILING")           \
  X(ToInt, "INT")                 \
  X(ToFloat, "FLOAT")             \
  X(ListMin, "LIST_MIN")          \
  X(ListMax, "LIST_MAX")          \
  X(ListAll, "LIST_ALL")          \
  X(ListCount, "LIST_COUNT")      \
  X(ListValue, "LIST_VALUE")      \
  X(ListInvert, "LIST_INVERT")

#define TROUPE_ENUMERATOR(name, ...) name,
enum class Command : std::uint8_t { TROUPE_COMMANDS(TROUPE_ENUMERATOR) };
enum class Operator : std::uint8_t {
  TROUPE_BINARY_OPERATORS(TROUPE_ENUMERATOR) TROUPE_UNARY_OPERATORS(TROUPE_ENUMERATOR)
};

std::string_view spelling(Command command);
std::string_view spelling(Operator op);
std::optional<Command> command_spelled(std::string_view word);
std::optional<Operator> operator_spelled(std::string_view word);

/// Whether a tag's text is that of one of Troupe's directives, which compiled ink may not hold as a plain tag.
bool reads_as_directive(std::string_view tag);

}  // namespace troupe::story
