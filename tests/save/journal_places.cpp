#include <algorithm>

#include <troupe/journal.hpp>

#include "support.hpp"

namespace saves {
namespace {

constexpr std::string_view ferry = R"(
-> quay
=== quay
{&Gulls cry.|Ropes creak.}
* [Ask the fare] Two coins.
* [Ask the time #id:time] Late.
+ [Wait] -> shelter ->
- -> quay
=== shelter
+ [Sit on the bench] ->->
)";

/// The last record of a flow that has used a choice, and stands in a tunnel.
FlowChange journaled_in_shelter(const Story& story, JournalPlaces places) {
  FlowChange last;
  const auto journal = [&](JournalRecord record) { last = record.flow.value(); };
  DirectFlow flow = direct(story).policy(WorldPolicy::isolated()).seed(1).journal(journal, places).start().spawn();
  flow.advance();
  take(flow, "Ask the fare");
  take(flow, "Wait");
  return last;
}

TEST_CASE("a save whose places were left out is completed from the story that wrote it") {
  const Story story = story_of(ferry);
  const std::string whole = journaled_in_shelter(story, JournalPlaces::Include).save.value().json;
  const std::string bare = journaled_in_shelter(story, JournalPlaces::Omit).save.value().json;
  CHECK(bare.size() < whole.size() * 2 / 3);
  CHECK(with_places(bare, story) == whole);
  CHECK(with_places(whole, story) == whole);
  CHECK(preview_load(story, bare).losses().empty());

  const Story edited =
      story_of(with(with(ferry, "* [Ask the fare]", "* [Whistle]\n* [Ask the fair]"), "bench", "bank"));
  CHECK(places_digest(edited) != places_digest(story));
  CHECK_FALSE(preview_load(edited, bare).losses().empty());
  DirectFlow flow(edited);
  CHECK(flow.load_flow_state(with_places(bare, all_places(story))).losses().empty());
  CHECK(offered(take(flow, "Sit on the bank")) == Texts{"Whistle", "Ask the time", "Wait"});
}

TEST_CASE("every place of every story can be described, its last line too") {
  for (const auto& file : std::filesystem::directory_iterator(std::filesystem::path(TROUPE_TESTS_DIR) / "stories")) {
    INFO(file.path());
    CHECK(all_places(Story::load(file.path())).find(R"("outline":")") != std::string::npos);
  }
}

TEST_CASE("a journal's record has its request's label, and its choices' ids") {
  const Story story = story_of(ferry);
  std::vector<FlowChange> changes;
  testing::TestRuntime runtime(1);
  const auto journal = [&](JournalRecord record) { changes.push_back(record.flow.value()); };
  const Flow flow = runtime.world(story).journal(journal).start().spawn();
  flow.choose(flow.labelled(7).advance().get().choices.at(0)).get();

  REQUIRE(changes.size() == 2);
  CHECK(changes[0].label == 7);
  CHECK(changes[1].label == 0);
  const std::vector<SourceEntry> source = story.source_map();
  const auto wait = std::ranges::find(source, "Wait", &SourceEntry::text);
  REQUIRE(wait != source.end());
  CHECK(changes[1].choice_ids == Texts{"time", wait->id});
}

}  // namespace
}  // namespace saves
