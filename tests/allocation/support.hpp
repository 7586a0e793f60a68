#pragma once

#include <chrono>
#include <cstdlib>
#include <new>
#include <optional>
#include <string_view>

#include <catch2/catch.hpp>

#include <troupe/kind.hpp>

#include "failing_allocator.hpp"

namespace allocation {

struct Coin {
  static constexpr std::string_view KIND = "Coin";
  using Resource = int;
  using SaveKey = int;

  static std::optional<SaveKey> save_key(const troupe::HostContext& /*context*/, const Resource& worth) {
    return worth;
  }
  static std::optional<Resource> resolve(troupe::LoadContext& /*context*/, const SaveKey& worth) { return worth; }
};

/// Makes a request while one allocation fails. Gives nothing if it failed, which must be for want of memory.
template <class Request>
auto try_request(Failure& failure, const Request& request) {
  std::optional<decltype(request().result())> result;
  try {
    failure.during([&] {
      auto future = request();
      // A world that hangs would also hang the destructors that a failed assertion runs.
      if (!future.wait_for(std::chrono::seconds(60))) std::abort();
      result.emplace(future.result());
    });
  } catch (const std::bad_alloc&) {
    REQUIRE(failure.happened());
  }
  if (result && !result->ok()) {
    REQUIRE_THAT(result->error().what(), Catch::Contains("memory"));
    result.reset();
  }
  return result;
}

}  // namespace allocation
