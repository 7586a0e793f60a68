// A game that shows turns as events must hear of the choices that a reload has changed.

#include <string>
#include <variant>
#include <vector>

#include <troupe/testing/catch.hpp>
#include <troupe/troupe.hpp>

namespace reloaded_offers {

using namespace troupe;
using namespace troupe::testing;

TEST_CASE("a reload sends a changed offer as an event, without the lines again") {
  const std::string source = "The ferry is late.\n+ [Wait] It comes. -> END\n";
  FrameLoop loop;
  TestRuntime runtime;
  const World world = runtime.world(Story::from_source(source)).events_to(loop).start();
  const Flow flow = world.spawn();
  const auto drained = [&] {
    std::vector<Turn> turns;
    loop.drain([&](Event& event) { turns.push_back(std::get<Turn>(event.what)); });
    return turns;
  };
  flow.advance().get();
  REQUIRE(drained().size() == 1);

  world.reload(Story::from_source("VAR unused = 0\n" + source)).get();
  CHECK(drained().empty());

  world.reload(Story::from_source(source + "+ [Swim] -> END\n")).get();
  const std::vector<Turn> turns = drained();
  REQUIRE(turns.size() == 1);
  CHECK_THAT(turns[0], says_exactly({}) && offers_exactly({"Wait", "Swim"}));
  CHECK_THAT(flow.choose(turns[0].choices[0]).get(), says("It comes."));
}

}  // namespace reloaded_offers
