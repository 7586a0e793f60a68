// Versions of a world's state.

#include "vm/version.hpp"

#include <array>
#include <cstdint>

#include <catch2/catch.hpp>

TEST_CASE("a version that catches up leaves its copies as they were") {
  using namespace troupe::vm;
  const auto write = [](Version& version, Cell cell, std::int32_t number) {
    version.catch_up({}, std::array{Change{cell, {}, Value::integer(number)}});
  };
  Version newest(1000);
  write(newest, 500, 1);
  const Version copy = newest;
  write(newest, 500, 2);
  const Version::Entry* own = newest.find(500);
  write(newest, 501, 3);

  CHECK(copy.find(500)->value.as_int() == 1);
  CHECK(copy.find(501) == nullptr);
  CHECK(newest.find(500)->value.as_int() == 2);
  CHECK(newest.find(501)->value.as_int() == 3);
  CHECK(newest.find(500) == own);  // What it no longer shares is changed in place.
}
