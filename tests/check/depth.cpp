// Faults that neither a sweep of every state nor random play would come to.

#include "check/support.hpp"

namespace troupe::test {
namespace {

/// Keeps a sweep from going deep: it records each pick, and the end reads the record.
constexpr const char* noise = "~ noise = (noise * 7 + {}) % 1000003\n";
constexpr const char* read_noise = "{noise == -1: Never.}\n";

/// So many turns of three choices, of which one is right.
std::string riddles(int count, std::string_view right, std::string_view wrong) {
  std::string source = "VAR noise = 0\nVAR score = 0\nVAR perfect = true\n";
  for (int turn = 0; turn < count; ++turn) {
    for (int choice = 0; choice < 3; ++choice) {
      source += fmt::format("+ [{}]\n{}\n{}", choice, (turn * turn + turn / 4) % 3 == choice ? right : wrong,
                            fmt::format(noise, choice));
    }
    source += "-\n";
  }
  return source + read_noise;
}

std::string grinding(int count, std::string_view prize) {
  return fmt::format(
      "VAR noise = 0\nVAR n = 0\n- (top)\n{}{{n == {}: -> prize}}\n+ [Rest]\n~ n = 0\n{}+ [Work]\n~ n++\n{}"
      "+ [Drink]\n~ n = n / 2\n{}+ [Leave] -> END\n- -> top\n=== prize\n{}\n",
      read_noise, count, fmt::format(noise, 1), fmt::format(noise, 2), fmt::format(noise, 3), prize);
}

Finding found_deep(const std::string& source) { return only_finding(checked(source, {.most_states = 500'000})); }

}  // namespace

TEST_CASE("it finds a fault behind 30 right choices, which only the end tests") {
  const bool scored = GENERATE(true, false);
  const std::string source = scored ? riddles(30, "~ score++", "") + "{score == 30: {1 / 0}}\n"
                                    : riddles(30, "", "~ perfect = false") + "{perfect: {1 / 0}}\n";
  CHECK(found_deep(source).replay.picks().size() == 30);
}

TEST_CASE("it finds a fault behind a count of hundreds that other choices reset") {
  CHECK(found_deep(grinding(300, "{1 / 0} -> END")).replay.steps_text() == "2x300");
}

TEST_CASE("it finds a trap that deep too") {
  const Finding trap = found_deep(grinding(40, "+ {n > 0} [Gloat] -> prize\n+ {n == 0} [Go] -> END"));
  CHECK(trap.kind == Finding::Kind::Trap);
  CHECK(trap.replay.steps_text() == "2x40");
}

TEST_CASE("it finds one roll in thousands, behind such a count") {
  const Finding finding = found_deep(grinding(100, "+ [Roll]\n- {RANDOM(1, 5000) == 1234: {1 / 0}} -> END"));
  CHECK(finding.replay.steps_text() == "2x100,1");
}

TEST_CASE("it finds a roll that is made long before it is tested") {
  const std::string source = "VAR roll = 0\n~ roll = RANDOM(1, 2000)\n" + riddles(10, "~ score++", "");
  CHECK(found_deep(source + "{roll == 77 and score == 10: {1 / 0}}\n").replay.picks().size() == 10);
}

TEST_CASE("the way to a fault at the end of a long story has each pick in its order") {
  const int rooms = GENERATE(63, 64, 65, 128, 300);
  std::string source;
  std::vector<std::uint32_t> picks;
  for (int room = 0; room < rooms; ++room) {
    const std::uint32_t door = picks.emplace_back(room * room % 7 % 3 + 1);
    for (std::uint32_t choice = 1; choice <= 3; ++choice) source += choice == door ? "+ [On]\n" : "+ [Out] -> END\n";
    source += "-\n";
  }
  CHECK(found_deep(source + "{1 / 0}\n").replay.picks() == picks);
}

TEST_CASE("it finds the seed that makes the way shortest") {
  const Finding finding = found_deep("- (top)\n+ [Roll] {RANDOM(1, 3000) == 7: {1 / 0}} -> top\n+ [Leave] -> END\n");
  CHECK(finding.replay.picks() == Picks{1});
}

TEST_CASE("a sweep with no room for snapshots tries the same states, and one with no room at all says so") {
  const std::string source = riddles(8, "~ score++", "") + "{score == 8: {1 / 0}}\n";
  const CheckReport roomy = checked(source, {.most_states = 1'000'000});
  const CheckReport tight = checked(source, {.most_states = 1'000'000, .memory_bytes = std::size_t{3} << 20});
  CHECK((roomy.exhaustive && tight.exhaustive));
  CHECK(tight.states > roomy.states);
  CHECK(only_finding(tight).replay == only_finding(roomy).replay);
  CHECK_THAT(bounds_of(checked(source, {.memory_bytes = std::size_t{100} << 10})), Contains("memory"));
}

TEST_CASE("several threads find it too, and the host can stop them") {
  const Story story = Story::from_source(grinding(50, "{1 / 0} -> END"));
  const auto until_found = [](const CheckProgress& progress) { return progress.findings == 0; };
  const CheckReport report = check(story, {.time = std::chrono::minutes(5), .threads = 3, .progress = until_found});
  CHECK(only_finding(report).where.knot == "prize");
  CHECK_THAT(bounds_of(report), Contains("interrupted"));
}

}  // namespace troupe::test
