#pragma once

#include <cstdint>
#include <functional>

namespace allocation {

/// One allocation that is to fail, on whichever thread makes it.
class Failure {
public:
  explicit Failure(std::int64_t number) : number_(number) {}

  /// Runs `work`, in which the allocation with this number throws `bad_alloc`. That may also come out of `work`.
  void during(const std::function<void()>& work);
  [[nodiscard]] bool happened() const { return happened_; }

private:
  std::int64_t number_;
  bool happened_ = false;
};

/// Calls `body` with each allocation in turn as the one to fail, until its work makes no more.
void for_each_failure(const std::function<void(Failure&)>& body);

}  // namespace allocation
