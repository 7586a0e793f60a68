#pragma once

// Which instruction takes the value that another pushes.

#include "check/control_flow.hpp"

namespace troupe::checker {

/// `none` if the expression is not plain enough to tell.
Address consumer_of(const story::Program& program, Address producer);

/// Whether an opcode compares two values, or one with its int.
bool is_comparison(Op op);

/// `and`, `or` and `not`.
constexpr bool is_logic(Op op) { return op == Op::And || op == Op::Or || op == Op::Not; }

/// Whether an instruction calls `troupe_assert`.
bool is_assert(const story::Program& program, Address address);

/// Whether an instruction chooses a way by a value: a branch, a choice with a condition, or an assertion.
bool is_decision(const story::Program& program, Address address);

/// The last instruction that works on an instruction's value: the decision that it feeds, if there is one.
Address outcome_of(const story::Program& program, Address producer);

}  // namespace troupe::checker
