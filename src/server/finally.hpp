#pragma once

#include <utility>

namespace troupe::server {

/// Calls a function when its scope ends, however that happens.
template <class Function>
class Finally {
public:
  explicit Finally(Function function) : function_(std::move(function)) {}
  Finally(const Finally&) = delete;
  Finally& operator=(const Finally&) = delete;
  ~Finally() { function_(); }

private:
  Function function_;
};

}  // namespace troupe::server
