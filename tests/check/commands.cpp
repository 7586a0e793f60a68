#include "check/support.hpp"
#include "cli/shell.hpp"

namespace troupe::test {

TEST_CASE("check prints JSON whose seed and picks show the finding in play") {
  const Shell shell;
  CHECK(shell.run("check inn.ink").status == 0);
  shell.write("dice.ink", "+ [Leave] -> END\n+ [Roll]\n- {RANDOM(1, 50) == 7: {1 / 0}}\n");
  const Shell::Outcome outcome = shell.run("check dice.ink --json --states 5000 --threads 1 --seconds 600");
  CHECK(outcome.status == 1);
  const boost::json::value report = boost::json::parse(outcome.out);
  CHECK(report.at("exhaustive") == false);
  CHECK((report.at_pointer("/lines/total") == 3 && report.at_pointer("/lines/reached") == 2));
  const boost::json::value& finding = report.at_pointer("/findings/0");
  CHECK((finding.at("kind") == "error" && finding.at("file") == "dice.ink" && finding.at("line") == 3));
  CHECK(finding.at("picks") == boost::json::array{2});
  CHECK_THAT(shell.run(fmt::format("play dice.ink --seed {}", finding.at("seed").as_int64()), "2\n").err,
             Contains(std::string(finding.at("message").as_string())));
}

TEST_CASE("the command that check prints shows a race, and passes once the story is mended") {
  const Shell shell;
  const std::string story =
      "EXTERNAL mood()\nVAR pies = 1\n+ {pies > 0} [Order]\n+ + [Pay]\n{mood() == \"it's on\":\n~ pies--\n}\n+ [Go]\n- "
      "-> END\n";
  shell.write("my pies.ink", story);
  const Shell::Outcome found =
      shell.run(R"(check "my pies.ink" --flows 2 --assert 'pies >= 0' --stub "mood=off,it's on")");
  CHECK_THAT(found.out,
             Contains("my pies.ink:6: assert: 'pies >= 0' is false, with pies = -1") && Contains("Exhaustive"));
  const std::size_t begin = found.out.find("troupe play") + 7;
  const std::string command = found.out.substr(begin, found.out.find('\n', begin) - begin);
  const Shell::Outcome shown = shell.run(command);
  CHECK(shown.status == 1);
  CHECK_THAT(shown.out, Contains("[B] starts") && Contains("[A] > 1. Pay") && Contains("[B] > 1. Pay"));
  CHECK_THAT(shown.err, Contains("my pies.ink:6: assert"));
  CHECK_THAT(shell.run(command + " --json").out,
             Contains(R"({"step":{"flow":1,"pick":1}})") && Contains(R"({"finding":)"));

  shell.write("my pies.ink", std::string(story).replace(story.find("mood() =="), 0, "pies > 0 and "));
  CHECK(shell.run(command).status == 0);
}

TEST_CASE("the summary says when a finding may cut text off, and when no ending was seen") {
  const Shell shell;
  shell.write("cut.ink", "VAR z = 0\n{1 / z}\nLater.\n");
  CHECK_THAT(shell.run("check cut.ink").out, Contains("a finding is in the way") && Contains("No ending was seen"));
}

TEST_CASE("check writes its reports, and refuses what it cannot do before it searches") {
  const Shell shell;
  CHECK_THAT(shell.run("check inn.ink --html r.html --junit r.xml --lcov r.info --plays 50").out,
             Contains("100.00%  end at"));
  CHECK_THAT(shell.read("r.html"), Contains("+ Leave. # door"));
  CHECK_THAT(shell.read("r.xml"), Contains("failures=\"0\""));
  CHECK_THAT(shell.read("r.info"), Contains("DA:2,50"));
  CHECK_THAT(shell.run("check inn.ink --html inn.ink").err, Contains("a story's file"));
  CHECK_THAT(shell.run("check inn.ink --junit no/r.xml").err, Contains("a folder that exists"));
  CHECK_THAT(shell.run("check inn.ink --start nowhere").err, Contains("nowhere"));
  CHECK_THAT(shell.run("check inn.ink --stub roll=1,2").err, Contains("roll"));
  REQUIRE(shell.run("compile inn.ink -o inn.json").status == 0);
  CHECK_THAT(shell.run("check inn.json --lcov r.info").err, Contains("no source lines"));
  for (const char* usage : {"check inn.ink --flows 0", "check inn.ink --seconds 0", "check inn.ink --stub roll",
                            "play inn.ink --flows 2", "play inn.ink --replay x"})
    CHECK(shell.run(usage).status == 2);
}

}  // namespace troupe::test
