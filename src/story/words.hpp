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

// The operators that take two values, then those that take one. Further arguments are passed on to `X`.
#define TROUPE_BINARY_OPERATORS(X, ...) \
  X(Add, "+", __VA_ARGS__)              \
  X(Subtract, "-", __VA_ARGS__)         \
  X(Multiply, "*", __VA_ARGS__)         \
  X(Divide, "/", __VA_ARGS__)           \
  X(Modulo, "%", __VA_ARGS__)           \
  X(Equal, "==", __VA_ARGS__)           \
  X(NotEqual, "!=", __VA_ARGS__)        \
  X(Less, "<", __VA_ARGS__)             \
  X(LessEqual, "<=", __VA_ARGS__)       \
  X(Greater, ">", __VA_ARGS__)          \
  X(GreaterEqual, ">=", __VA_ARGS__)    \
  X(And, "&&", __VA_ARGS__)             \
  X(Or, "||", __VA_ARGS__)              \
  X(Min, "MIN", __VA_ARGS__)            \
  X(Max, "MAX", __VA_ARGS__)            \
  X(Pow, "POW", __VA_ARGS__)            \
  X(Has, "?", __VA_ARGS__)              \
  X(Hasnt, "!?", __VA_ARGS__)           \
  X(Intersect, "L^", __VA_ARGS__)

#define TROUPE_UNARY_OPERATORS(X, ...)    \
  X(Not, "!", __VA_ARGS__)                \
  X(Negate, "_", __VA_ARGS__)             \
  X(Floor, "FLOOR", __VA_ARGS__)          \
  X(Ceiling, "CEILING", __VA_ARGS__)      \
  X(ToInt, "INT", __VA_ARGS__)            \
  X(ToFloat, "FLOAT", __VA_ARGS__)        \
  X(ListMin, "LIST_MIN", __VA_ARGS__)     \
  X(ListMax, "LIST_MAX", __VA_ARGS__)     \
  X(ListAll, "LIST_ALL", __VA_ARGS__)     \
  X(ListCount, "LIST_COUNT", __VA_ARGS__) \
  X(ListValue, "LIST_VALUE", __VA_ARGS__) \
  X(ListInvert, "LIST_INVERT", __VA_ARGS__)

#define TROUPE_ENUMERATOR(name, ...) name,
enum class Command : std::uint8_t { TROUPE_COMMANDS(TROUPE_ENUMERATOR) };
enum class Operator : std::uint8_t {
  TROUPE_BINARY_OPERATORS(TROUPE_ENUMERATOR, ) TROUPE_UNARY_OPERATORS(TROUPE_ENUMERATOR, )
};

/// How many commands there are, or operators.
template <class Word>
inline constexpr std::size_t word_count = 0;
#define TROUPE_ONE_MORE(...) +1  // NOLINT(bugprone-macro-parentheses)
template <>
inline constexpr std::size_t word_count<Command> = TROUPE_COMMANDS(TROUPE_ONE_MORE);
template <>
inline constexpr std::size_t word_count<Operator> =
    TROUPE_BINARY_OPERATORS(TROUPE_ONE_MORE, ) TROUPE_UNARY_OPERATORS(TROUPE_ONE_MORE, );
#undef TROUPE_ONE_MORE

std::string_view spelling(Command command);
std::string_view spelling(Operator op);
std::optional<Command> command_spelled(std::string_view word);
std::optional<Operator> operator_spelled(std::string_view word);

/// Whether a tag's text is that of one of Troupe's directives, which compiled ink may not hold as a plain tag.
bool reads_as_directive(std::string_view tag);

}  // namespace troupe::story
