#pragma once

#include "story/builtins.hpp"

namespace troupe::detail {

/// This thread's `T`. Null once the thread has destroyed it, which a static object's destructor may find.
template <class T>
class PerThread {
public:
  [[TROUPE_ALWAYS_INLINE]] static T* get() { return value_ != nullptr ? value_ : make(); }

private:
  struct Owner {
    ~Owner() {
      value_ = nullptr;
      ended_ = true;
    }

    T value;
  };

  [[TROUPE_NOINLINE]] static T* make() {
    if (ended_) return nullptr;
    thread_local Owner owner;
    return value_ = &owner.value;
  }

  static inline thread_local constinit T* value_ = nullptr;
  static inline thread_local constinit bool ended_ = false;
};

}  // namespace troupe::detail
