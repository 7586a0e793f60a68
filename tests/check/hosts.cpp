#include "check/support.hpp"

namespace troupe::test {
namespace {

struct Candle {
  static constexpr std::string_view KIND = "Candle";
  struct Resource {
    int height;
  };
  using SaveKey = int;
  static std::optional<SaveKey> save_key(const HostContext& /*host*/, const Resource& candle) { return candle.height; }
  static std::optional<Resource> resolve(LoadContext& /*load*/, SaveKey height) { return Resource{height}; }
};

constexpr const char* well_source =
    "EXTERNAL draw()\nEXTERNAL level()\n- (top) {6 / level()}\n+ [Draw]\n~ draw()\n-> top\n+ [Wait] -> top\n+ [Go] -> "
    "END\n";

}  // namespace

TEST_CASE("a host's own state is reset, and played back to") {
  int level = 3;
  auto builder = direct(Story::from_source(well_source));
  builder.action("draw", [&] { --level; }).query("level", [&] { return level; });
  const CheckReport report = check(builder, by_steps({.most_states = 5000, .reset = [&] { level = 3; }}));
  CHECK(only_finding(report).replay.picks() == Picks{1, 1, 1});
  CHECK_THAT(bounds_of(report), Contains("host"));
  CHECK_THROWS_WITH(check(builder, {.threads = 2, .reset = [] {}}), Contains("among threads"));
}

TEST_CASE("a fault that a host's state will not repeat is left out") {
  int calls = 0;
  auto builder = direct(Story::from_source(well_source));
  builder.action("draw", [] {}).query("level", [&] { return ++calls == 2 ? 0 : 1; });
  const CheckReport report = check(builder, by_steps({.most_states = 2000}));
  CHECK_THAT(report, testing::finds_nothing());
  CHECK_THAT(bounds_of(report), Contains("did not happen again"));
}

TEST_CASE("each way through the story has resources of its own") {
  auto builder = direct(Story::from_source(R"(EXTERNAL light()
EXTERNAL burn(candle)
~ temp candle = light()
- (top)
+ [Read] {10 / burn(candle)} -> top
+ [Wait] -> top
+ [Sleep] -> END
)"));
  builder.kind(Candle{})
      .action("light", [](Registry<Candle>& candles) { return candles.mint({4}); })
      .action("burn", [](Candle::Resource& candle) { return --candle.height; });
  CHECK(only_finding(check(builder, by_steps({.most_states = 3000}))).replay.picks() == Picks{1, 1, 1, 1});
}

TEST_CASE("stubs answer async calls, and a binding that throws is an error") {
  auto builder =
      direct(Story::from_source("EXTERNAL ask()\nEXTERNAL pause()\nEXTERNAL price(item)\n~ pause()\n{price(ask())}\n"));
  builder.async("ask").async("pause").pure("price", [](const std::string& item) {
    if (item != "pie") throw std::runtime_error("no price for " + item);
    return 2;
  });
  const CheckReport report = check(builder, by_steps({.stubs = {{"ask", {"pie", "eel"}}}}));
  CHECK_THAT(only_finding(report).message, Contains("no price for eel"));
  CHECK(report.exhaustive);
  CHECK_THAT(bounds_of(check(builder)), Contains("calls to 'ask'"));
}

TEST_CASE("the host's policy says what its flows share") {
  auto builder = direct(Story::from_source("VAR n = 0\n~ n++\n"));
  const CheckOptions options{.flows = flows_at({"", ""}), .assertions = {"n < 2"}};
  CHECK(only_finding(check(builder, options)).replay.steps_text() == "A,B");
  CHECK_THAT(check(builder.policy(WorldPolicy::isolated()), options), testing::finds_nothing());
}

}  // namespace troupe::test
