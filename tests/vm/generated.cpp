#include <troupe/testing.hpp>

#include "vm/story_writer.hpp"
#include "vm/support.hpp"

namespace troupe::test {

TEST_CASE("generated stories say the same by turn, by line, and when saved and loaded at every step") {
  const std::vector<std::uint64_t> seeds = testing::seeds(100);
  std::size_t steps = 0;
  std::size_t faults = 0;
  for (const std::uint64_t seed : seeds) {
    const std::string source = StoryWriter(seed).story();
    INFO(testing::replay_hint(seed) << "\n" << source);
    const Story story = Story::from_source(source);
    const auto pick = [random = std::minstd_rand(seed)](std::size_t count) mutable {
      return std::optional<std::size_t>(random() % count + 1);
    };
    const std::string by_turn = transcript_of(story, Pace::Turn, pick);
    faults += by_turn.find("// error") != std::string::npos ? 1 : 0;
    REQUIRE(transcript_of(story, Pace::Line, pick) == by_turn);

    // One more knot makes it another story, in which each place has to be found by its fingerprint.
    const Story longer = Story::from_source(source + "=== annex\nNew.\n-> END\n");
    const auto move_on = [&](DirectFlow& flow) {
      const std::string save = flow.save_flow_state().json;
      flow = flow_for(++steps % 3 == 0 ? longer : story);
      const LoadResult loaded = flow.load_flow_state(save);
      if (!loaded.losses().empty()) FAIL(loaded.losses().front());
      if (!loaded.adjustments().empty()) FAIL(loaded.adjustments().front());
    };
    REQUIRE(transcript_of(story, seed % 4 == 0 ? Pace::Turn : Pace::Line, pick, move_on) == by_turn);
  }
  // The stories get somewhere.
  CHECK(steps >= 30 * (seeds.size() - 1));
  CHECK(faults <= 1 + seeds.size() / 10);
}

}  // namespace troupe::test
