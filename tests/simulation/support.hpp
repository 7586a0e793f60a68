#pragma once

#include <cstdint>
#include <iterator>
#include <optional>
#include <random>
#include <string_view>

#include <troupe/testing/catch.hpp>

namespace simulation {

using namespace troupe;
using namespace troupe::testing;
using namespace std::chrono_literals;

/// Seeded draws that are the same with any standard library.
class Dice {
public:
  explicit Dice(std::uint64_t seed) : engine_(seed * 0x9E3779B97F4A7C15) {}

  int below(std::size_t bound) { return static_cast<int>(engine_() % bound); }
  bool one_in(std::size_t odds) { return below(odds) == 0; }
  auto& among(auto& items) { return *std::next(std::begin(items), below(std::size(items))); }

private:
  std::mt19937_64 engine_;
};

/// A kind for tests that never save.
template <class T>
struct Unsaved {
  using Resource = T;
  using SaveKey = int;

  static std::optional<int> save_key(const HostContext& /*context*/, const T& /*resource*/) { return {}; }
  static std::optional<T> resolve(LoadContext& /*context*/, int /*key*/) { return {}; }
};

struct Lamp {
  int brightness = 0;
};
struct Lamps : Unsaved<Lamp> {
  static constexpr std::string_view KIND = "Lamp";
};

}  // namespace simulation
