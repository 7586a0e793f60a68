// What the worlds of one story share, and what they do not.

#include "core/setup.hpp"
#include "runtime/fixture.hpp"

namespace troupe::test::shared_setup {

TEST_CASE("the worlds of a builder share a setup, and those of a story their rules") {
  using Setup = std::shared_ptr<const detail::Setup>;
  const Story story = ink("EXTERNAL roll()\nVAR gold = 0\n{roll()}");
  const auto fresh = [&] { return WorldBuilder<Setup>(story, detail::Setup::for_world); };
  auto builder = fresh().pure("roll", [] { return 1; });
  const Setup first = builder.start();
  CHECK(builder.start() == first);
  CHECK(&fresh().pure("roll", [] { return 2; }).start()->rules == &first->rules);
  CHECK(fresh().cue("roll").start()->rules.links != first->rules.links);
  CHECK(builder.limits({.call_depth = 5}).start()->rules.limits.call_depth == 5);
  CHECK_FALSE(builder.policy(WorldPolicy::globals().local("gold")).start()->rules.shares_state);
}

TEST_CASE("each world has its own copy of a binding that has state, and its own random numbers") {
  const Story story = ink("EXTERNAL next()\n{next()} {RANDOM(1, 1000000)} {RANDOM(1, 1000000)}");
  const auto counter = [count = 0]() mutable { return ++count; };
  for (const auto& builder :
       {direct(story).action("next", counter), direct(story).action("next", std::function(counter))}) {
    const std::string one = builder.start().spawn().advance().text();
    const std::string other = builder.start().spawn().advance().text();
    CHECK(other.starts_with("1 "));
    CHECK(one != other);
  }
}

}  // namespace troupe::test::shared_setup
