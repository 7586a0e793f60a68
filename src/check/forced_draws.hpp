#pragma once

#include <span>

#include "check/stub_answers.hpp"
#include "story/program.hpp"
#include "vm/value.hpp"

namespace troupe::checker {

/// Changes the operands of a `Random`, `ListRandom` or `Shuffle`, so that the next of the `answers` decides its result
/// and the seed does not. Between them, the answers give all that any seed could. Returns false if that takes too many.
bool force_draw(const story::Program& program, story::Address at, std::span<vm::Value> operands, StubAnswers& answers);

}  // namespace troupe::checker
