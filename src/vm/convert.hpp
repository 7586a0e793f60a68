#pragma once

// Between the values of one program and the host's, which name things and belong to no program.

#include <memory>

#include <troupe/limits.hpp>
#include <troupe/value.hpp>

#include "vm/script.hpp"
#include "vm/value.hpp"

namespace troupe::detail {

struct HandleAccess {
  static Handle make(vm::Token token, std::shared_ptr<const void> hold = {}) {
    return {token.kind, token.id, std::move(hold)};
  }
  static vm::Token token(const Handle& handle) { return {handle.kind_, handle.id_}; }
};

}  // namespace troupe::detail

namespace troupe::vm {

/// Makes the handles that the host gets, each of which keeps its resource alive.
class Holder {
public:
  virtual Handle hold(Token token) = 0;

protected:
  ~Holder() = default;
};

/// Without a holder, handles only name their tokens.
troupe::Value to_host(const Script& script, const Value& value, Holder* holder = nullptr);

/// Throws `UnknownName` for a list item or knot that the story lacks, and `Limit` for a value past one.
Value from_host(const Script& script, const troupe::Value& value, const Limits& limits);

}  // namespace troupe::vm
