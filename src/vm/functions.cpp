#include <fmt/core.h>

#include "vm/machine.hpp"
#include "vm/operators.hpp"
#include "vm/random.hpp"

namespace troupe::vm {
namespace {

[[noreturn]] void throw_wrong_argument(std::string_view function, std::string_view wanted, const Value& found) {
  throw Fault{fmt::format("{} takes {}, and was given {}", function, wanted, type_name(found))};
}

std::int32_t int_argument(std::string_view function, const Value& value) {
  if (!value.is(Type::Int)) throw_wrong_argument(function, "an int", value);
  return value.as_int();
}

}  // namespace

void Machine::throw_uncounted(story::ContainerId container) const {
  throw Fault{fmt::format("the story keeps no count for '{}'; compile it with the option to count all visits",
                          program_->layout.path(container))};
}

void Machine::read_count(story::Op op) {
  const bool visits = op == story::Op::ReadCount;
  const Value target = operands_.pop();
  if (!target.is(Type::Target))
    throw_wrong_argument(visits ? "READ_COUNT" : "TURNS_SINCE", "a divert target such as '-> knot'", target);
  const story::ContainerCode& counters = program_->containers[target.container()];
  const std::uint32_t counter = visits ? counters.visits : counters.turns;
  if (counter == none) throw_uncounted(target.container());
  const std::int32_t count = view_.counter(counter);
  if (visits || count == 0) return operands_.push(Value::integer(visits ? count : -1));
  operands_.push(
      Value::integer(static_cast<std::int32_t>(std::int64_t{view_.counter(story::TurnCounter)} + 1 - count)));
}

std::int32_t Machine::draw() {
  if (const Value* logged = logged_answer(); logged != nullptr && logged->is(Type::Int)) {
    review_.replay.pass_answer();
    return logged->as_int() & INT32_MAX;
  }
  // A guard logs the number, and not the state that it came from.
  ReadObserver* const observer = view_.observe_reads(nullptr);
  const Value seed =
      apply_to_numbers(Operator::Add, view_.counter(story::SeedCounter), view_.counter(story::PreviousRandomCounter));
  view_.observe_reads(observer);
  charge(cost::operation);
  std::int32_t drawn = 0;
  first_draws(seed.as_int(), {&drawn, 1});
  if (!rehearsing()) view_.set_counter(story::PreviousRandomCounter, drawn);
  if (guards_.is_open()) guards_.on_answer(Value::integer(drawn), false);
  return drawn;
}

void Machine::random() {
  const std::int32_t greatest = int_argument("RANDOM", operands_.pop());
  const std::int32_t least = int_argument("RANDOM", operands_.pop());
  const std::int64_t span = std::int64_t{greatest} - least + 1;
  if (span <= 0 || span > INT32_MAX) {
    throw Fault{fmt::format("RANDOM({}, {}) needs its least number first, and fewer than 2^31 numbers to pick from",
                            least, greatest)};
  }
  operands_.push(Value::integer(least + draw() % static_cast<std::int32_t>(span)));
}

void Machine::seed_random() {
  const std::int32_t seed = int_argument("SEED_RANDOM", operands_.pop());
  view_.set_counter(story::SeedCounter, seed);
  view_.set_counter(story::PreviousRandomCounter, 0);
  operands_.push({});
}

void Machine::shuffle(std::uint32_t seed) {
  const std::int32_t length = int_argument("a shuffle", operands_.pop());
  const std::int32_t visit = int_argument("a shuffle", operands_.pop());
  if (length <= 0 || visit < 0 || static_cast<std::size_t>(length) > program_->layout.spot_count()) {
    throw Fault{"a shuffle's length or visit count is impossible; compile the story again"};
  }
  charge(cost::allocation + static_cast<std::uint64_t>(length) * cost::operation);
  operands_.push(Value::integer(
      shuffled_index(seed + static_cast<std::uint32_t>(view_.counter(story::SeedCounter)), visit, length)));
}

void Machine::list_from_int() {
  const std::int32_t number = int_argument("a LIST used as a function", operands_.pop());
  const Value name = operands_.pop();
  charge(2 * cost::operation);
  const ListId list = name.is_string() ? program_->lists.find_list(name.text()) : none;
  if (list == none) throw Fault{"an item is asked of a LIST that the story lacks; compile the story again"};
  const ItemId item = program_->lists.item_with_value(list, number);
  operands_.push(item == none ? Lists::empty() : Lists::single(item));
}

void Machine::list_range() {
  const Lists& lists = rules_->script.lists;
  const Value to = operands_.pop();
  const Value from = operands_.pop();
  const Value list = operands_.pop();
  if (!list.is_list()) throw_wrong_argument("LIST_RANGE", "a list", list);
  charge(cost::operation + 2 * std::uint64_t{Lists::count(list)});
  const auto bound = [&](const Value& value, ItemId (Lists::*end)(const Value&) const, std::int32_t otherwise) {
    if (value.is(Type::Void)) throw_wrong_argument("LIST_RANGE", "ints or list items as its bounds", value);
    if (value.is(Type::Int)) return value.as_int();
    return value.is_list() && Lists::count(value) > 0 ? lists.value_of((lists.*end)(value)) : otherwise;
  };
  operands_.push(lists.range(list, bound(from, &Lists::least, 0), bound(to, &Lists::greatest, INT32_MAX)));
}

void Machine::list_random() {
  const Value list = operands_.pop();
  if (!list.is_list()) throw_wrong_argument("LIST_RANDOM", "a list", list);
  const Items items = Lists::items(list);
  charge(items.size());
  operands_.push(items.empty() ? Lists::empty()
                               : Lists::single(items[static_cast<std::size_t>(draw()) % items.size()]));
}

}  // namespace troupe::vm
