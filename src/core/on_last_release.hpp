#pragma once

#include <memory>

#include "core/insist.hpp"

namespace troupe::detail {

/// Calls `function` when the last copy of the result is destroyed. A `shared_ptr` with a deleter would also call it
/// if there were no memory to make one.
template <class Function>
std::shared_ptr<const void> on_last_release(const Function& function) {
  struct Caller {
    explicit Caller(const Function& function) : function(function) {}
    Caller(const Caller&) = delete;
    Caller& operator=(const Caller&) = delete;
    ~Caller() { function(); }

    Function function;
  };
  return insist([&] { return std::make_shared<const Caller>(function); });
}

}  // namespace troupe::detail
