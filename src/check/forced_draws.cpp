#include "check/forced_draws.hpp"

#include <algorithm>
#include <array>
#include <optional>

#include "check/consumers.hpp"
#include "vm/lists.hpp"

namespace troupe::checker {
namespace {

/// One of so many, from 0; or nothing if they are too many to try.
std::optional<std::uint32_t> forced_index(std::int64_t count, StubAnswers& answers) {
  if (count > StubAnswers::most_variants) return std::nullopt;
  return answers.next(static_cast<std::uint32_t>(count));
}

std::optional<std::int64_t> forced_number(const story::Program& program, Address at, std::int64_t least,
                                          std::int64_t greatest, StubAnswers& answers) {
  const Address consumer = consumer_of(program, at);
  if (consumer == none || program.code[consumer].op < Op::AddInt || !is_comparison(program.code[consumer].op)) {
    const std::optional<std::uint32_t> index = forced_index(greatest - least + 1, answers);
    return index ? std::optional(least + *index) : std::nullopt;
  }
  // A comparison with a constant can only tell less, equal and greater.
  const std::int64_t constant = static_cast<std::int32_t>(program.code[consumer].a);
  const std::array<std::int64_t, 3> numbers{least, std::clamp(constant, least, greatest), greatest};
  return numbers[answers.next(numbers.size())];
}

}  // namespace

// Operands that the instruction refuses are left as they are, since it faults with any seed.
bool force_draw(const story::Program& program, Address at, std::span<vm::Value> operands, StubAnswers& answers) {
  if (program.code[at].op == Op::ListRandom) {
    if (operands.empty() || !operands.back().is_list() || vm::Lists::count(operands.back()) == 0) return true;
    const vm::Items items = vm::Lists::items(operands.back());
    const std::optional<std::uint32_t> index = forced_index(std::ssize(items), answers);
    if (index) operands.back() = vm::Lists::single(items[*index]);
    return index.has_value();
  }
  if (operands.size() < 2) return true;
  vm::Value& first = operands[operands.size() - 2];
  vm::Value& second = operands.back();
  if (!first.is(vm::Type::Int) || !second.is(vm::Type::Int)) return true;
  if (program.code[at].op == Op::Shuffle) {
    // The visits of a shuffle's first round show each of its items, whatever the seed.
    if (first.as_int() < 0 || second.as_int() <= 0) return true;
    const std::optional<std::uint32_t> visit = forced_index(second.as_int(), answers);
    if (visit) first = vm::Value::integer(static_cast<std::int32_t>(*visit));
    return visit.has_value();
  }
  const std::int64_t span = std::int64_t{second.as_int()} - first.as_int() + 1;
  if (span <= 0 || span > INT32_MAX) return true;
  const std::optional<std::int64_t> number = forced_number(program, at, first.as_int(), second.as_int(), answers);
  if (number) first = second = vm::Value::integer(static_cast<std::int32_t>(*number));
  return number.has_value();
}

}  // namespace troupe::checker
