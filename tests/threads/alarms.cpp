#include "actors/alarms.hpp"

#include <chrono>

#include <catch2/catch.hpp>

namespace troupe::actors {

TEST_CASE("a far alarm is asked for once, however many near ones come first") {
  using namespace std::chrono_literals;
  Alarms alarms;
  CHECK(alarms.add(1h));
  for (Time now = 1s; now < 10s; now += 1s) {
    CHECK(alarms.add(now));
    alarms.forget_until(now);
    CHECK(!alarms.add(1h));
  }
  alarms.forget_until(1h);
  CHECK(alarms.add(2h));
}

}  // namespace troupe::actors
