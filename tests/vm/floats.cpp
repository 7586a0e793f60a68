#include <cmath>
#include <random>

#include "story/read_real.hpp"
#include "vm/power.hpp"
#include "vm/support.hpp"

namespace troupe::test {

TEST_CASE("a power that is halfway between two floats rounds to the even one") {
  CHECK(vm::power(4097, 2) == 16785408.0F);
  CHECK(vm::power(257 * 257, 1.5) == 16974592.0F);
  CHECK(vm::power(-259, 3) == -17373980.0F);
  CHECK(vm::power(2, -150) == 0);
}

TEST_CASE("a power agrees with one in long doubles, however large the exponent") {
  std::mt19937 random;
  int wrong = 0;
  for (int count = 0; count < 20'000; ++count) {
    const float base = 1 + static_cast<float>(random() % 64) * 0x1p-23F;
    const float exponent = static_cast<float>(random() % (1 << 24)) / 4 - 0x1p21F;
    const long double precise = std::exp(exponent * std::log(static_cast<long double>(base)));
    wrong += vm::power(base, exponent) == static_cast<float>(precise) ? 0 : 1;
  }
  CHECK(wrong == 0);
}

TEST_CASE("a decimal is read as the nearest number, unless it is out of range") {
  CHECK(story::read_real<float>("16777217.000000001") == 16777218.0F);
  CHECK(story::read_real<float>("5.") == 5);
  CHECK(story::read_real<float>("1.5e-45") == 0x1p-149F);
  CHECK(story::read_real<double>("-0.1") == -0.1);
  CHECK(story::read_real<double>("1e999", 7) == 7);
  CHECK(story::read_real<double>("1e-999", 7) == 7);
}

}  // namespace troupe::test
