#pragma once

#include <string>
#include <variant>
#include <vector>

#include <troupe/error.hpp>
#include <troupe/turn.hpp>

namespace troupe {

struct JumpMove {
  FlowId flow{};
  std::string knot;
  std::vector<Value> arguments = {};
};

struct InterruptMove {
  FlowId flow{};
  std::string knot;
  std::vector<Value> arguments = {};
};

struct ResolveMove {
  TurnId turn;  ///< `AsyncCall::turn`.
  Value result;
};

/// What the game has one flow do in a tick.
using Move = std::variant<Pick, JumpMove, ResolveMove, InterruptMove>;

struct RefusedMove {
  FlowId flow{};
  Error error;
};

struct TickResult {
  std::vector<Turn> turns;  ///< One for each flow that ran, in flow order.
  std::vector<RefusedMove> refused;
};

}  // namespace troupe
