#pragma once

#include <cstddef>
#include <memory>

#include "sync.hpp"

namespace troupe::server {

/// Lets in any number of visitors, or one alone.
class Door {
  struct Leave {
    void operator()(Door* door) const {
      if (alone) door->reserved_ = false;
      if (alone || --door->visits_ == 0) door->changed_.notify();
    }
    bool alone;
  };

public:
  using Visit = std::unique_ptr<Door, Leave>;

  Task<Visit> enter() {
    while (reserved_) co_await changed_.wait();
    ++visits_;
    co_return Visit(this, Leave{false});
  }

  /// Waits for the other visits to end, and keeps new ones waiting.
  Task<Visit> enter_alone() {
    while (reserved_) co_await changed_.wait();
    reserved_ = true;
    while (visits_ > 0) co_await changed_.wait();
    co_return Visit(this, Leave{true});
  }

private:
  std::size_t visits_ = 0;
  bool reserved_ = false;  // Somebody is alone, or waits to be.
  Signal changed_;
};

}  // namespace troupe::server
