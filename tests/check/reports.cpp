#include <set>

#include "check/support.hpp"

namespace troupe::test {
namespace {

constexpr const char* fork_source = R"(-> fork
=== fork
+ [Left] -> left
+ [Right] -> right
=== left
Home. -> END
=== right
+ [Swim] Drowned. -> END
+ [Climb </script>] {"a & <b>" / 2} -> END
=== attic
Dust. -> left
)";

}  // namespace

TEST_CASE("a replay's text reads back as the same steps") {
  for (const char* text : {"A", "1", "1,3x20,2,2", "A:2,1:1:3", "A,B,B2,+1500ms,A,+7nsx3", "+5s,A", "A,A,1"})
    CHECK(Replay::parse(1, text).steps_text() == text);
  CHECK(Replay::parse(1, "2, 3x2").picks() == Picks{2, 3, 3});
  CHECK(Replay::parse(1, " B , A2\r\n") == Replay::parse(1, "B,A2"));
  for (const char* text : {"0", "1,,2", "a", "1x", "+5", "+5h", "1:0", "AB", "1x99999999", "99999999999"})
    CHECK_THROWS_MATCHES(Replay::parse(1, text), Error, testing::has_code(ErrorCode::InvalidArgument));
}

TEST_CASE("a replay that the story does not allow names the step") {
  const auto builder = direct(Story::from_source(fork_source));
  CHECK_THROWS_WITH(replay(builder, Replay::parse(1, "2,3")), Contains("after 2, the replay picks choice 3"));
  CHECK_THROWS_WITH(replay(builder, Replay::parse(1, "A,B")), Contains("flow B"));
  CHECK_THROWS_WITH(replay(builder, Replay::parse(1, "1:2")), Contains("no stub"));
  CHECK(replay(builder, Replay::parse(1, "2")).empty());
}

TEST_CASE("random plays give the odds of each passage and ending") {
  const CheckReport report = checked(fork_source, {.plays = 2000});
  REQUIRE(report.endings.size() == 2);
  CHECK(report.plays.total == 2000);
  CHECK(report.endings[0].last_line == "Home.");
  CHECK(report.endings[0].plays == Approx(1000).margin(80));
  CHECK(report.endings[1].plays == Approx(500).margin(70));
  CHECK(report.endings[0].plays + report.endings[1].plays + report.plays.errors == 2000);
  CHECK(std::ranges::find(report.passages, "Home.", &Passage::text)->plays == report.endings[0].plays);
  CHECK_THAT(report.to_lcov(), Contains("SF:story.ink\n") && Contains("FNDA:2000,fork\n") &&
                                   Contains(fmt::format("DA:6,{}\n", report.endings[0].plays)) &&
                                   Contains("DA:11,0\nLF:6\nLH:5\nend_of_record\n"));
}

TEST_CASE("a story's text stays text in XML and in the page") {
  CheckReport report = checked(fork_source);
  report.findings.at(0).message = "<a> & \"b\"\x01\n";
  CHECK_THAT(report.to_junit("x<y"), Contains("name=\"x&#60;y\" tests=\"2\" failures=\"1\"") &&
                                         Contains("message=\"&#60;a&#62; &#38; &#34;b&#34;\xEF\xBF\xBD&#10;\""));
  const std::string page = report.to_html("{{data}}</title>", {{"story.ink", fork_source}}, "troupe play");
  CHECK_THAT(page, Contains("Climb \\u003c/script>") && !Contains("Climb </script>") &&
                       Contains("<title>{{data}}&#60;/title&#62;"));
}

TEST_CASE("the map has each knot, with its ways, endings and findings") {
  const std::vector<KnotMap::Knot> knots = checked(fork_source).map.knots;
  Texts described;
  for (const KnotMap::Knot& knot : knots) {
    described.push_back(fmt::format("{} at {},{} to {}{}{}", knot.name, knot.row, knot.column,
                                    fmt::join(knot.leads_to, " "), knot.has_ending ? "ends" : "",
                                    knot.findings.empty() ? "" : " badly"));
  }
  CHECK(described == Texts{" at 0,0 to 1", "fork at 0,1 to 2 3", "left at 0,2 to ends", "right at 1,2 to ends badly",
                           "attic at 2,0 to 2"});
}

TEST_CASE("each of 300 knots has a place of its own in the columns given") {
  KnotMap map;
  map.knots.resize(300);
  for (std::size_t index = 0; index < 300; ++index) map.knots[index].leads_to = {(index + 1) % 280, index * 7 % 290};
  map.lay_out(5);
  std::set<std::pair<std::uint32_t, std::uint32_t>> places;
  for (const KnotMap::Knot& knot : map.knots) {
    places.emplace(knot.row, knot.column);
    CHECK(knot.column == (knot.parent ? (map.knots[*knot.parent].column + 1) % 5 : 0));
  }
  CHECK(places.size() == 300);
}

}  // namespace troupe::test
