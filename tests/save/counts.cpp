// Whatever has a name is counted, whether or not the story reads it yet.

#include "support.hpp"

namespace saves {
namespace {

constexpr std::string_view castle = R"(
-> hall
=== hall
- (top)
+ (bow) [Bow] -> top
+ [Climb] -> hall.tower
+ [Report] %
  -> top
= tower
- (view) Far hills.
-> top
)";

std::string castle_saying(std::string_view report) {
  std::string source(castle);
  source.replace(source.rfind("-> top"), 6, "-> hall.top");
  return source.replace(source.find('%'), 1, report);
}

}  // namespace

TEST_CASE("a patch that starts to read a count gets what the story would have counted all along") {
  const std::string reading = castle_saying("{hall} {top} {bow} {tower} {tower.view} {TURNS_SINCE(-> tower)}");
  const bool from_json = GENERATE(false, true);
  const auto load = [&](const std::string& source) {
    return from_json ? Story::from_json(compile_text(source, "story.ink").json) : story_of(source);
  };
  DirectFlow unread(load(castle_saying("Nothing.")));
  DirectFlow read(load(reading));
  for (DirectFlow* flow : {&unread, &read}) {
    flow->advance();
    for (const std::string pick : {"Bow", "Climb", "Bow", "Climb", "Bow"}) take(*flow, pick);
  }
  Resumed patched(load(reading), unread.save_flow_state().json);
  CHECK(take(read, "Report").text() == "1 6 3 2 2 2\n");
  CHECK(take(patched.flow, "Report").text() == "1 6 3 2 2 2\n");
}

TEST_CASE("the host can ask for the visits to any knot, stitch or label") {
  DirectFlow flow(story_of(castle_saying("Nothing.")));
  flow.advance();
  take(flow, "Bow");
  CHECK(flow.visits("hall") == 1);
  CHECK(flow.visits("hall.top") == 2);
  CHECK(flow.visits("hall.bow") == 1);
  CHECK(flow.visits("hall.tower.view") == 0);
}

TEST_CASE("a save goes between a story's source and its JSON with nothing lost") {
  const std::string source = castle_saying("{bow}");
  const Story json = Story::from_json(compile_text(source, "story.ink").json);
  const Resumed there(json, saved_after(source, {"Bow"}));
  Resumed back(source, there.flow.save_flow_state().json);
  CHECK_THAT(there.loaded.losses(), Catch::Equals(Texts{}));
  CHECK_THAT(back.loaded.losses(), Catch::Equals(Texts{}));
  CHECK(take(back.flow, "Report").text() == "1\n");
}

}  // namespace saves
