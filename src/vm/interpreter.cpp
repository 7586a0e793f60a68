#include <algorithm>
#include <bit>
#include <type_traits>
#include <utility>

#include "story/builtins.hpp"
#include "vm/machine.hpp"
#include "vm/operators.hpp"

namespace troupe::vm {

using story::Control;
using story::Instruction;
using story::Op;
using story::Touches;

[[TROUPE_ALWAYS_INLINE]] inline void Machine::declare_temporary(const Instruction& instruction) {
  Value value = operands_.pop();
  Value* variable = stack_.find(instruction.a, instruction.b);
  if (variable == nullptr) return stack_.declare(instruction.a, std::move(value));
  // A divert can pass a temporary by reference to a parameter of the same name, which is then itself.
  if (value.identical(Value::temporary_ref(instruction.a, stack_.depth() - 1))) return;
  rules_->script.lists.assign(*variable, std::move(value));
}

template <Operator op>
[[TROUPE_ALWAYS_INLINE]] inline void Machine::binary(const Value& right) {
  Value& left = operands_.top();
  if (left.is_integral() && right.is_integral()) [[likely]] {
    left = apply_to_numbers(op, left.as_int(), right.as_int());
  } else {
    binary(op, right);
  }
}

template <Operator op>
[[TROUPE_ALWAYS_INLINE]] inline void Machine::change_global(const Instruction& instruction) {
  budget_.fuel -= 2;  // It stands for three instructions.
  const auto amount = static_cast<std::int32_t>(instruction.b);
  if (view_.add_in_buffer(instruction.a, apply_to_numbers(op, 0, amount).as_int())) return;
  operands_.push(view_.variable(instruction.a));
  binary<op>(Value::integer(amount));
  assign_global(instruction.a);
}

/// Every loop in a story goes through here, so this is where instructions are counted against the step's limit.
[[TROUPE_ALWAYS_INLINE]] inline Machine::Halt Machine::jump(Address to, Address& at) {
  budget_.fuel -= std::int64_t{at} - to;
  if (budget_.fuel < 0) [[unlikely]] {
    next_ = to;
    return refuel();
  }
  at = to;
  return {};
}

/// After a helper that either halts or sets `next_`.
[[TROUPE_ALWAYS_INLINE]] inline Machine::Halt Machine::go_on(Halt halt, Address& at) {
  return halt ? halt : jump(next_, at);
}

// What each opcode does. `next_` is the running instruction, so that a helper can report a fault there, run it again
// after a stop, or change it to jump. `at` is the instruction that is to run next. What a handler returns depends on
// its opcode's `Control`:
//   Next, Later          nothing; or false if the line that it closes ends the step; or a `Halt`
//   Jump, Branch, Call   whether to go to `a`
//   the others           a `Halt`, having set `at` if that is empty

/// An opcode that has no handler of its own must be an operator.
template <Op op>
[[TROUPE_ALWAYS_INLINE]] inline auto Machine::execute(const Instruction& instruction, Address& /*at*/) {
  static_assert(op >= Op::Add, "this opcode needs a handler");
  if constexpr (op >= Op::AddInt) {
    binary<operator_of(op)>(Value::integer(static_cast<std::int32_t>(instruction.a)));
  } else if constexpr (op >= Op::Not) {
    Value& operand = operands_.top();
    if (op != Op::Not || !operand.is_integral()) return unary(operator_of(op));
    operand = Value::boolean(operand.as_int() == 0);
  } else {
    const Value right = operands_.pop();
    binary<operator_of(op)>(right);
  }
}

#define TROUPE_HANDLER(name)                                                                                       \
  template <>                                                                                                      \
  [[TROUPE_ALWAYS_INLINE]] inline auto Machine::execute<Op::name>([[maybe_unused]] const Instruction& instruction, \
                                                                  [[maybe_unused]] Address& at)

TROUPE_HANDLER(Text) {
  if (draft_.line_pending() && !close_pending_line()) return false;
  print_constant(program_->literals[instruction.a]);
  return true;
}
TROUPE_HANDLER(Line) {
  if (!execute<Op::Text>(instruction, at)) return false;
  print_newline(at);
  return true;
}
TROUPE_HANDLER(Write) { return print(program_->literals[instruction.a].text, at); }
TROUPE_HANDLER(Newline) {
  if (draft_.level.newline == none) print_newline(at);
}
TROUPE_HANDLER(Glue) { add_glue(); }
TROUPE_HANDLER(Output) { return print_value(at); }
TROUPE_HANDLER(BeginString) { begin_string(); }
TROUPE_HANDLER(EndString) { end_string(); }
TROUPE_HANDLER(BeginTag) { return begin_tag(); }
TROUPE_HANDLER(EndTag) { end_tag(); }
TROUPE_HANDLER(WholeTag) { return add_whole_tag(program_->literals[instruction.a].text); }
TROUPE_HANDLER(Note) { note(instruction.a, nullptr); }
TROUPE_HANDLER(NotedOutput) { return print_noted_value(instruction.a, at); }
TROUPE_HANDLER(EndNotedString) { end_noted_string(); }

TROUPE_HANDLER(PushVoid) { operands_.push({}); }
TROUPE_HANDLER(PushBool) { operands_.push(Value::boolean(instruction.a != 0)); }
TROUPE_HANDLER(PushInt) { operands_.push(Value::integer(static_cast<std::int32_t>(instruction.a))); }
TROUPE_HANDLER(PushFloat) { operands_.push(Value::real(std::bit_cast<float>(instruction.a))); }
TROUPE_HANDLER(PushString) { operands_.push(Value::literal(program_->literals[instruction.a].text)); }
TROUPE_HANDLER(PushList) { operands_.push(rules_->script.list_constants[instruction.a]); }
TROUPE_HANDLER(PushTarget) { operands_.push(Value::target(instruction.a)); }
TROUPE_HANDLER(PushRef) { operands_.push(make_ref(instruction)); }
TROUPE_HANDLER(Duplicate) { operands_.push(operands_.top()); }
TROUPE_HANDLER(Pop) { operands_.pop(); }

TROUPE_HANDLER(GetGlobal) { operands_.push(view_.variable(instruction.a)); }
TROUPE_HANDLER(SetGlobal) { assign_global(instruction.a); }
TROUPE_HANDLER(AddToGlobal) { change_global<Operator::Add>(instruction); }
TROUPE_HANDLER(TakeFromGlobal) { change_global<Operator::Subtract>(instruction); }
TROUPE_HANDLER(GetTemp) {
  const Value* value = stack_.find(instruction.a, instruction.b);
  operands_.push(value == nullptr       ? missing_temporary(instruction.a)
                 : value->is(Type::Ref) ? read_through(*value)
                                        : *value);
}
TROUPE_HANDLER(SetTemp) {
  Value* variable = stack_.find(instruction.a, instruction.b);
  if (variable == nullptr || !variable->is(Type::Int)) return assign_temporary(instruction);
  *variable = operands_.pop();
}
TROUPE_HANDLER(DeclareTemp) { declare_temporary(instruction); }

TROUPE_HANDLER(Visit) {
  const story::ContainerCode& counters = program_->containers[instruction.a];
  if (counters.turns != none || counters.visits == none) return visit(instruction.a);
  view_.count_one_more(counters.visits);
}
TROUPE_HANDLER(GetCounter) {
  operands_.push(
      apply_to_numbers(Operator::Add, view_.counter(instruction.a), static_cast<std::int32_t>(instruction.b)));
}
TROUPE_HANDLER(ReadCount) { read_count(Op::ReadCount); }
TROUPE_HANDLER(TurnsSince) { read_count(Op::TurnsSince); }
TROUPE_HANDLER(ChoiceCount) { operands_.push(Value::integer(static_cast<std::int32_t>(choice_count()))); }

TROUPE_HANDLER(Jump) { return true; }
TROUPE_HANDLER(JumpIf) { return is_truthy(operands_.pop()); }
TROUPE_HANDLER(JumpUnless) { return !is_truthy(operands_.pop()); }
TROUPE_HANDLER(JumpIfCase) {
  const Value& subject = operands_.top();
  const Value wanted = Value::integer(static_cast<std::int32_t>(instruction.b));
  return subject.is(Type::Int) ? subject.identical(wanted)
                               : is_truthy(apply(rules_->script, Operator::Equal, subject, wanted));
}
TROUPE_HANDLER(Call) {
  call(Frame::Kind::Function, at);
  return true;
}
TROUPE_HANDLER(Tunnel) {
  call(Frame::Kind::Tunnel, at);
  return true;
}
TROUPE_HANDLER(Indirect) {
  go_indirect(instruction);
  return jump(next_, at);
}
TROUPE_HANDLER(Return) {
  if (stack_.top().kind != Frame::Kind::Function) return go_on(leave_frame(Frame::Kind::Function), at);
  const Address return_to = leave_function();
  budget_.fuel -= std::int64_t{at} - return_to;
  at = return_to;
  return Halt();
}
TROUPE_HANDLER(TunnelReturn) { return go_on(leave_frame(Frame::Kind::Tunnel), at); }
TROUPE_HANDLER(TunnelOnward) { return go_on(leave_frame(Frame::Kind::Tunnel, operands_.pop()), at); }
TROUPE_HANDLER(SetTextReturn) { stack_.top().text_return = instruction.a; }
TROUPE_HANDLER(TextReturn) {
  if (stack_.top().text_return == none) throw Fault{"a choice's text was entered from outside its choice"};
  return jump(std::exchange(stack_.top().text_return, none), at);
}
TROUPE_HANDLER(Thread) { fork(instruction.a); }
TROUPE_HANDLER(BeginGuard) {
  if (logs_guards_) begin_guard(instruction.a);
}
TROUPE_HANDLER(EndGuard) {
  if (!logs_guards_) return Halt();
  const Halt halt = end_guard(instruction.a);
  at = next_;
  return halt;
}
TROUPE_HANDLER(Choice) {
  if (rehearsing()) return go_on(check_.reviewing ? review_choice(instruction) : pass_choice(instruction), at);
  logs_guards_ ? offer_and_log(instruction) : offer(instruction);
  return Halt();
}
TROUPE_HANDLER(External) { return go_on(call_external(instruction), at); }
TROUPE_HANDLER(Done) { return go_on(end_thread(), at); }
TROUPE_HANDLER(End) { return go_on(end_flow(), at); }
TROUPE_HANDLER(FallOff) { return go_on(fall_off(), at); }
TROUPE_HANDLER(Uncounted) { throw_uncounted(instruction.a); }

TROUPE_HANDLER(Random) { random(); }
TROUPE_HANDLER(SeedRandom) { seed_random(); }
TROUPE_HANDLER(Shuffle) {
  // It writes nothing, but a condition that shuffles would never give the same answer twice.
  if (checking_condition()) return go_on(blocked(), at);
  guards_.settle();
  shuffle(instruction.a);
  return Halt();
}
TROUPE_HANDLER(ListFromInt) { list_from_int(); }
TROUPE_HANDLER(ListRange) { list_range(); }
TROUPE_HANDLER(ListRandom) { list_random(); }

#undef TROUPE_HANDLER

template <Touches what>
[[TROUPE_ALWAYS_INLINE]] inline bool Machine::may_write(const Instruction& instruction) {
  if constexpr (what == Touches::Global) {
    return view_.ask_to_write_variable(instruction.a);
  } else if constexpr (what == Touches::Referent) {
    const Value* variable = stack_.find(instruction.a, instruction.b);
    return variable == nullptr || !variable->is(Type::Ref) || ask_to_write_through(*variable);
  } else if constexpr (what == Touches::Counts) {
    return ask_to_count(instruction.a);
  } else if constexpr (what == Touches::Random) {
    return view_.ask_to_write_counter(story::SeedCounter);
  } else {
    static_assert(what == Touches::Nothing, "say when such a write is allowed");
    return true;
  }
}

/// The opcode's row decides whether it needs the world first and where it may jump, just as it tells the write
/// analysis.
template <Op op>
[[TROUPE_ALWAYS_INLINE]] inline Machine::Halt Machine::dispatch(const Instruction& instruction, Address& at) {
  constexpr story::OpTraits traits = traits_of(op);
  if (!may_write<traits.writes>(instruction)) return go_on(blocked(), at);
  using Result = decltype(execute<op>(instruction, at));
  if constexpr (traits.control == Control::Jump || traits.control == Control::Branch ||
                traits.control == Control::Call) {
    return execute<op>(instruction, at) ? jump(instruction.a, at) : Halt();
  } else if constexpr (std::is_same_v<Result, Halt>) {
    return execute<op>(instruction, at);
  } else if constexpr (std::is_void_v<Result>) {
    execute<op>(instruction, at);
    return {};
  } else {
    return execute<op>(instruction, at) ? Halt() : Stop::Finished;
  }
}

/// Gives the instruction that the breakpoint stands for.
[[TROUPE_COLD, TROUPE_NOINLINE]] const Instruction* Machine::pass_breakpoint() {
  probe_->on_break(moment());
  return &code_[next_];
}

Stop Machine::interpret() {
  Address at = next_ + 1;
  const auto stop = [&](Stop why) {
    // Finishing may have moved `next_`, or cleared it, with no jump to move the fuel too.
    if (why == Stop::Finished) budget_.fuel += std::int64_t{next_ != none ? next_ : 0} - (at - 1);
    return why;
  };
  const Instruction* const code = fetched_;
  for (const Instruction* instruction = &code[next_];;) {
    switch (instruction->op) {
#define TROUPE_DISPATCH(name, ...)                                                  \
  case Op::name:                                                                    \
    if (const Halt halt = dispatch<Op::name>(*instruction, at)) return stop(*halt); \
    break;
      TROUPE_OPCODES(TROUPE_DISPATCH)
#undef TROUPE_DISPATCH
    case Op::Break: instruction = pass_breakpoint(); continue;
    default: TROUPE_UNREACHABLE();
    }
    next_ = at++;
    instruction = &code[next_];
  }
}

}  // namespace troupe::vm
