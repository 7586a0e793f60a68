#pragma once

// A request's answer goes into its outputs: at once, when its future is waited for, or never.

#include <chrono>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <type_traits>
#include <utility>

#include <troupe/future.hpp>
#include <troupe/troupe.h>

#include "c/runtime.hpp"
#include "c/world.hpp"

namespace troupe::c {

/// An answer that may have yet to come. This one has come already, and has been stored.
class PendingAnswer {
public:
  virtual ~PendingAnswer() = default;

  virtual bool wait(std::chrono::nanoseconds /*timeout*/) { return true; }
  /// Stores the answer, or throws its error.
  virtual void finish() {}
};

}  // namespace troupe::c

struct troupe_future {  // NOLINT(readability-identifier-naming): C names it.
  std::unique_ptr<troupe::c::PendingAnswer> pending;
};

namespace troupe::c {

inline bool is_no_wait(const troupe_future* when) { return when == TROUPE_NO_WAIT; }  // NOLINT: a cast of C's.
inline bool is_future(const troupe_future* when) { return when != nullptr && !is_no_wait(when); }

/// Where an answer goes. A caller who does not wait may do without it.
auto* output(auto* output, const troupe_future* when, const char* name) {
  return is_no_wait(when) ? native(output) : &need(output, name);
}

/// For a request whose answer C does not get.
struct NoOutput {
  void operator()(const auto& /*answer*/) const {}
};

/// Stores an answer in an output, which may be null.
template <class T>
struct Into {
  void operator()(T&& answer) const {
    if (output != nullptr) *output = std::move(answer);
  }

  T* output;
};

template <class T>
Into(T*) -> Into<T>;

/// Stores what `get` gives, unless that is nothing.
void store_answer(const auto& get, const auto& store) {
  if constexpr (std::is_void_v<decltype(get())>) {
    get();
  } else {
    store(get());
  }
}

template <class T, class Store>
class FutureAnswer final : public PendingAnswer {
public:
  FutureAnswer(Future<T> future, Store store) : future_(std::move(future)), store_(store) {}

  bool wait(std::chrono::nanoseconds timeout) override { return future_.wait_for(timeout); }
  void finish() override {
    store_answer([&] { return future_.get(); }, store_);
  }

private:
  Future<T> future_;
  Store store_;
};

template <class T, class Store>
void deliver(Future<T> future, troupe_future* when, Store store) {
  if (when == nullptr) return store_answer([&] { return future.get(); }, store);
  if (is_no_wait(when)) return;
  static_cast<void>(future.ready());  // Or this thread might keep the request back, to run it when it waits.
  when->pending = std::make_unique<FutureAnswer<T, Store>>(std::move(future), store);
}

/// Refuses a `when` that cannot be honoured, before anything is sent.
void check_idle(const troupe_future* when);
void check_may_wait(const troupe_future* when);

/// Makes a request that only a threaded world has. `ask` takes that side, and gives a future.
void threaded_request(troupe_world* world, troupe_future* when, const auto& store, const auto& ask) {
  [[maybe_unused]] ThreadedSide& side = threaded_side(need(world, "world"));
  check_may_wait(when);
  // Not `with_actors`, since an unoptimised g++ would still emit, and so link, what a future's answer names.
  if constexpr (has_actors) deliver(ask(side), when, store);
}

/// `ask` takes either side, and gives the answer or its future.
void request(troupe_world* world, troupe_future* when, const auto& store, const auto& ask) {
  DirectSide* side = need(world, "world").direct.get();
  if (side == nullptr) return threaded_request(world, when, store, ask);
  if (is_future(when)) check_idle(when);
  const Counted call(side->calls);
  store_answer([&] { return ask(*side); }, store);
  if (is_future(when)) when->pending = std::make_unique<PendingAnswer>();
}

}  // namespace troupe::c
