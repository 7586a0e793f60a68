#include <fmt/core.h>

#include "vm/collections.hpp"
#include "vm/machine.hpp"
#include "vm/operators.hpp"

namespace troupe::vm {

using story::Instruction;
using story::Op;

void Machine::check_string(std::string_view text) const {
  if (text.size() > rules_->limits.string_bytes) {
    throw Fault{
        fmt::format("a string is longer than {} bytes; raise Limits::string_bytes", rules_->limits.string_bytes)};
  }
}

bool Machine::visit(story::ContainerId container) {
  const story::ContainerCode& counters = program_->containers[container];
  // Checking a condition leaves no trace, so a function that it calls counts no visit.
  if (!view_.can_write_counter(counters.visits) || !view_.can_write_counter(counters.turns)) {
    if (rehearsing()) pretend_visit(container);
    return checking_condition();
  }
  if (counters.visits != none) {
    std::int32_t& visits = view_.edit_counter(counters.visits);
    visits += visits < INT32_MAX ? 1 : 0;
  }
  if (counters.turns != none) {
    const std::int32_t turn = view_.counter(story::TurnCounter);
    view_.edit_counter(counters.turns) = apply_to_numbers(Operator::Add, turn, 1).as_int();
  }
  return true;
}

namespace {

/// About how many bytes an operator may have to go through.
std::size_t bulk(const Value& value) {
  if (value.is_string()) return value.text().size();
  if (value.is_collection()) return value.object<Collection>().entries.weight() * 64;
  return value.is(Type::List) ? std::size_t{Lists::count(value)} * 8 : 0;
}

[[gnu::always_inline]] inline void store(const Lists& lists, Value& variable, Value value) {
  variable = value.is_list() ? lists.assigned_over(variable, std::move(value)) : std::move(value);
}

}  // namespace

bool Machine::assign_global(std::uint32_t global) {
  if (!view_.can_write_variable(global)) return false;
  Value value = operands_.pop();
  if (value.is(Type::Ref)) [[unlikely]]
    value = read_through(value);
  Value& variable = view_.edit_variable(global, value);
  store(rules_->script.lists, variable, std::move(value));
  return true;
}

const Value& Machine::missing_temporary(std::uint32_t name) {
  static const Value zero = Value::integer(0);
  warn(fmt::format("the variable '{}' is read before its '~ temp' line has run, and counts as 0",
                   program_->temporaries[name]));
  return zero;
}

/// Follows a reference to a reference. Diverts within one frame can tie them in a loop.
Value Machine::final_ref(Value ref) {
  for (std::size_t hops = 0; ref.ref_frame() != none; ++hops) {
    const Value* next = stack_.find_in(ref.ref_frame(), ref.ref_name());
    if (next == nullptr || !next->is(Type::Ref)) break;
    if (hops > stack_.temporary_count())
      throw Fault{"two 'ref' parameters refer to each other; give them names of their own"};
    ref = *next;
  }
  return ref;
}

const Value& Machine::read_through(const Value& ref) {
  const Value last = final_ref(ref);
  if (last.ref_frame() == none) return view_.variable(last.ref_name());
  const Value* value = stack_.find_in(last.ref_frame(), last.ref_name());
  return value != nullptr ? *value : missing_temporary(last.ref_name());
}

Value Machine::make_ref(const Instruction& instruction) {
  const Value* temporary = stack_.find(instruction.a, none);
  if (temporary == nullptr && instruction.b != none) return Value::global_ref(instruction.b);
  return final_ref(Value::temporary_ref(instruction.a, stack_.depth() - 1));
}

bool Machine::assign_temporary(const Instruction& instruction) {
  std::uint32_t name = instruction.a;
  Value* variable = stack_.find(name, instruction.b);
  if (variable != nullptr && variable->is(Type::Ref)) {
    const Value last = final_ref(*variable);
    if (last.ref_frame() == none) return assign_global(last.ref_name());
    if (checking_condition() && last.ref_frame() < condition_depth_) return false;
    name = last.ref_name();
    variable = stack_.find_in(last.ref_frame(), name);
  }
  if (variable == nullptr) {
    throw Fault{fmt::format("the variable '{}' is set before its '~ temp' line has run", program_->temporaries[name])};
  }
  store(rules_->script.lists, *variable, operands_.pop());
  return true;
}

[[gnu::always_inline]] inline void Machine::declare_temporary(const Instruction& instruction) {
  Value value = operands_.pop();
  Value* variable = stack_.find(instruction.a, instruction.b);
  if (variable == nullptr) return stack_.declare(instruction.a, std::move(value));
  // A divert can pass a temporary by reference to a parameter of the same name, which is then itself.
  if (value.identical(Value::temporary_ref(instruction.a, stack_.depth() - 1))) return;
  store(rules_->script.lists, *variable, std::move(value));
}

template <Operator op>
[[gnu::always_inline]] inline void Machine::binary(const Value& right) {
  Value& left = operands_.top();
  if (left.is_integral() && right.is_integral()) [[likely]] {
    left = apply_to_numbers(op, left.as_int(), right.as_int());
  } else {
    binary(op, right);
  }
}

void Machine::binary(Operator op, Value right) {  // NOLINT(performance-unnecessary-value-param): keeps it in registers
  Value& left = operands_.top();
  Value result = apply(rules_->script, op, left, right);
  const bool grew_in_place =
      left.is(Type::String) && result.is(Type::String) && result.text().data() == left.text().data();
  const bool only_types_compared = left.is_collection() != right.is_collection() && !result.is_string();
  if (!only_types_compared) charge(bulk(right) + (grew_in_place ? 0 : bulk(left)));
  left = std::move(result);
  if (left.is(Type::String)) check_string(left.text());
}

void Machine::unary(Operator op) {
  Value& operand = operands_.top();
  if (operand.is(Type::List)) charge(bulk(operand));
  operand = apply(rules_->script, op, operand);
}

// `next_` is the running instruction whenever a helper is called, so that it can report a fault there,
// run it again after a stop, or change it to jump.
Stop Machine::interpret() {
  const Script& script = rules_->script;
  const story::Literal* const literals = program_->literals.data();
  const Instruction* const code = code_;

// Every loop in a story goes through one of these, so they alone count towards the step's limit.
#define TROUPE_JUMP(address)     \
  {                              \
    at = (address);              \
    if (--fuel_ >= 0) [[likely]] \
      continue;                  \
    next_ = at;                  \
    return refuel();             \
  }
#define TROUPE_CONTROL(step)                    \
  {                                             \
    if (const Halt halt = (step)) return *halt; \
    TROUPE_JUMP(next_)                          \
  }

  for (Address at = next_;;) {
    const Instruction& instruction = code[at];
    next_ = at++;
    switch (instruction.op) {
    case Op::Text:
    case Op::Line:
      if (draft_.line_pending() && !close_pending_line()) return Stop::Finished;
      print_solid(literals[instruction.a].text, literals[instruction.a].tidy);
      if (instruction.op == Op::Line) print_newline(at);
      break;
    case Op::Write:
      if (!print(literals[instruction.a].text, at)) return Stop::Finished;
      break;
    case Op::Newline:
      if (draft_.level.newline == none) print_newline(at);
      break;
    case Op::Glue: add_glue(); break;
    case Op::Output:
      if (!print_value(at)) return Stop::Finished;
      break;
    case Op::BeginString: begin_string(); break;
    case Op::EndString: end_string(); break;
    case Op::BeginTag:
      if (!begin_tag()) return Stop::Finished;
      break;
    case Op::EndTag: end_tag(); break;
    case Op::WholeTag:
      if (!add_whole_tag(literals[instruction.a].text)) return Stop::Finished;
      break;

    case Op::PushVoid: operands_.push({}); break;
    case Op::PushBool: operands_.push(Value::boolean(instruction.a != 0)); break;
    case Op::PushInt: operands_.push(Value::integer(static_cast<std::int32_t>(instruction.a))); break;
    case Op::PushFloat: operands_.push(Value::real(std::bit_cast<float>(instruction.a))); break;
    case Op::PushString: operands_.push(Value::literal(literals[instruction.a].text)); break;
    case Op::PushList: operands_.push(script.list_constants[instruction.a]); break;
    case Op::PushTarget: operands_.push(Value::target(instruction.a)); break;
    case Op::PushRef: operands_.push(make_ref(instruction)); break;
    case Op::Duplicate: operands_.push(operands_.top()); break;
    case Op::Pop: operands_.pop(); break;

    case Op::GetGlobal: operands_.push(view_.variable(instruction.a)); break;
    case Op::SetGlobal:
      if (!assign_global(instruction.a)) TROUPE_CONTROL(blocked())
      break;
    case Op::GetTemp: {
      const Value* value = stack_.find(instruction.a, instruction.b);
      operands_.push(value == nullptr       ? missing_temporary(instruction.a)
                     : value->is(Type::Ref) ? read_through(*value)
                                            : *value);
      break;
    }
    case Op::SetTemp: {
      Value* variable = stack_.find(instruction.a, instruction.b);
      if (variable != nullptr && variable->is(Type::Int)) {
        *variable = operands_.pop();
      } else if (!assign_temporary(instruction)) {
        TROUPE_CONTROL(blocked())
      }
      break;
    }
    case Op::DeclareTemp: declare_temporary(instruction); break;

    case Op::Visit:
      if (!visit(instruction.a)) TROUPE_CONTROL(blocked())
      break;
    case Op::GetCounter:
      operands_.push(
          apply_to_numbers(Operator::Add, view_.counter(instruction.a), static_cast<std::int32_t>(instruction.b)));
      break;
    case Op::ReadCount:
    case Op::TurnsSince: read_count(instruction.op); break;
    case Op::ChoiceCount:
      operands_.push(Value::integer(static_cast<std::int32_t>(std::min<std::size_t>(choices_.size(), reviewing_))));
      break;

    case Op::Jump: TROUPE_JUMP(instruction.a)
    case Op::JumpIf:
      if (is_truthy(operands_.pop())) TROUPE_JUMP(instruction.a)
      break;
    case Op::JumpUnless:
      if (!is_truthy(operands_.pop())) TROUPE_JUMP(instruction.a)
      break;
    case Op::JumpIfCase: {
      const Value& subject = operands_.top();
      const Value wanted = Value::integer(static_cast<std::int32_t>(instruction.b));
      if (subject.is(Type::Int) ? subject.identical(wanted)
                                : is_truthy(apply(script, Operator::Equal, subject, wanted))) {
        TROUPE_JUMP(instruction.a)
      }
      break;
    }
    case Op::Call: call(Frame::Kind::Function, at); TROUPE_JUMP(instruction.a)
    case Op::Tunnel: call(Frame::Kind::Tunnel, at); TROUPE_JUMP(instruction.a)
    case Op::Indirect: go_indirect(instruction); TROUPE_JUMP(next_)
    case Op::Return:
      if (stack_.top().kind != Frame::Kind::Function) TROUPE_CONTROL(leave_frame(Frame::Kind::Function))
      at = leave_function();
      break;
    case Op::TunnelReturn: TROUPE_CONTROL(leave_frame(Frame::Kind::Tunnel))
    case Op::SetTextReturn: stack_.top().text_return = instruction.a; break;
    case Op::TextReturn:
      if (stack_.top().text_return == none) throw Fault{"a choice's text was entered from outside its choice"};
      TROUPE_JUMP(std::exchange(stack_.top().text_return, none))
    case Op::Thread: fork(instruction.a); break;
    case Op::Choice:
      if (checking_ == Checking::Choice) TROUPE_CONTROL(reviewed(is_truthy(operands_.pop())))
      if (rehearsing()) TROUPE_CONTROL(pass_choice(instruction))
      offer(instruction);
      break;
    case Op::External: TROUPE_CONTROL(call_external(instruction))
    case Op::Done: TROUPE_CONTROL(end_thread())
    case Op::End: return end_flow();
    case Op::FallOff: TROUPE_CONTROL(fall_off())
    case Op::Uncounted: throw_uncounted(instruction.a);

    case Op::Random:
      if (!can_draw()) TROUPE_CONTROL(blocked())
      random();
      break;
    case Op::SeedRandom:
      if (!can_draw()) TROUPE_CONTROL(blocked())
      seed_random();
      break;
    case Op::ListRandom:
      if (!can_draw()) TROUPE_CONTROL(blocked())
      list_random();
      break;
    case Op::Shuffle:
      if (checking_condition()) TROUPE_CONTROL(blocked())
      shuffle(instruction.a);
      break;
    case Op::ListFromInt: list_from_int(); break;
    case Op::ListRange: list_range(); break;

#define TROUPE_BINARY(name, ...)         \
  case Op::name: {                       \
    const Value right = operands_.pop(); \
    binary<Operator::name>(right);       \
    break;                               \
  }                                      \
  case Op::name##Int: binary<Operator::name>(Value::integer(static_cast<std::int32_t>(instruction.a))); break;
      TROUPE_BINARY_OPERATORS(TROUPE_BINARY)
#define TROUPE_UNARY(name, ...) \
  case Op::name: unary(Operator::name); break;
      TROUPE_UNARY_OPERATORS(TROUPE_UNARY)
    default: __builtin_unreachable();
    }
  }
#undef TROUPE_UNARY
#undef TROUPE_BINARY
#undef TROUPE_CONTROL
#undef TROUPE_JUMP
}

}  // namespace troupe::vm
