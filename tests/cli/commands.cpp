#include "cli/shell.hpp"

namespace troupe::test {

TEST_CASE_METHOD(Shell, "play numbers the choices, and asks again after a bad pick") {
  const Outcome outcome = run("play inn.ink", "0\nthree\n\n1 2\n-1\n 2\r\n");
  CHECK(outcome.status == 0);
  CHECK(outcome.out == "Welcome. # warm\n\n 1. Pay\n 2. Leave. # door\n\nLeave. # door\n");
  CHECK(std::ranges::count(outcome.err, '\n') == 4);
  CHECK_THAT(outcome.err, Contains("type a number from 1 to 2"));
}

TEST_CASE_METHOD(Shell, "play --json gives the same events from source, from JSON and by line") {
  const std::string first = R"({"line":"Welcome.","tags":["warm"]})"
                            "\n"
                            R"({"choices":[{"text":"Pay","tags":[]},{"text":"Leave.","tags":["door"]}]})"
                            "\n";
  REQUIRE(run("compile inn.ink -o inn.json").status == 0);
  for (const char* arguments : {"play --json inn.ink", "play --json inn.json", "play --json --by-line inn.ink"}) {
    CHECK(run(arguments, "2").out == first + R"({"line":"Leave.","tags":["door"]})" + "\n{\"end\":true}\n");
    const Outcome stopped = run(arguments);
    CHECK(stopped.out == first);
    CHECK(stopped.status == 0);
  }
}

TEST_CASE_METHOD(Shell, "play takes a seed") {
  write("dice.ink", "{RANDOM(1, 6)} {RANDOM(1, 6)} {RANDOM(-100, 100)}\n");
  CHECK(run("play dice.ink --seed 1").out == "1 6 31\n");
}

TEST_CASE_METHOD(Shell, "a story error comes after the text before it, and gives status 1") {
  write("fault.ink", "Before.\nTODO: mend\n{1 / 0}\n");
  const Outcome plain = run("play fault.ink");
  CHECK(plain.status == 1);
  CHECK(plain.out == "Before.\n");
  CHECK_THAT(plain.err, StartsWith("fault.ink:2:") && Contains("error: division by zero") && Contains("fault.ink:3"));
  const Outcome json = run("play fault.ink --json");
  CHECK(json.status == 1);
  CHECK_THAT(json.out, StartsWith("{\"line\":\"Before.\",\"tags\":[]}\n{\"error\":\"division by zero"));
  const Outcome timed = run(bench_command() + " fault.ink --plays 3");
  CHECK(timed.status == 1);
  CHECK_THAT(timed.err, Contains("3 of 3 plays") && Contains("division by zero"));
}

TEST_CASE_METHOD(Shell, "a story that does not load gives status 1, and is named") {
  write("cut.json", R"({"inkVersion":21,)");
  write("wrong.ink", "-> nowhere\n");
  for (const std::string command : {"play", "play --json", "bench"}) {
    for (const std::string file : {"cut.json", "wrong.ink", "absent.ink"}) {
      const Outcome outcome = run(fmt::format("{} {}", command, file));
      CHECK(outcome.status == 1);
      CHECK_THAT(outcome.err, Contains(file));
      CHECK(outcome.out.starts_with("{\"error\":") == (command == "play --json"));
    }
  }
  CHECK(run("play inn.ink >/dev/full").status == 1);
}

TEST_CASE_METHOD(Shell, "play makes a story's control characters harmless") {
  write("bell.json", R"({"inkVersion":21,"root":["^a\u001b[2Jb","end",null]})");
  CHECK(run("play bell.json").out == "a\uFFFD[2Jb\n");
}

TEST_CASE_METHOD(Shell, "play sits out a timer, and stops at a wait that cannot end") {
  write("wait.ink",
        "INCLUDE troupe.ink\nEXTERNAL timer_start(seconds)\n-> wait_for_timer(timer_start(0.02)) ->\nTime.\n"
        "-> wait_until(-> never) ->\nNever.\n=== function never\n~ return false\n");
  const Outcome outcome = run("play wait.ink");
  CHECK(outcome.status == 0);
  CHECK(outcome.out == "Time.\n");
  CHECK_THAT(outcome.err, Contains("play stops here"));
}

TEST_CASE_METHOD(Shell, "play resumes from its save, and replaces none that it could not use") {
  REQUIRE(run("play inn.ink --save slot", "1").status == 0);
  CHECK(run("play inn.ink --load slot --save slot", "1").out.starts_with("\n 1. Pay\n 2. Leave."));
  const std::string saved = read("slot");
  CHECK_THAT(saved, Contains(R"("paid":{"Int":2})"));

  for (const std::string& unfit : {saved.substr(0, 100), std::string(R"({"version": 3})"), std::string()}) {
    write("unfit", unfit);
    const Outcome refused = run("play inn.ink --load unfit --save unfit");
    CHECK(refused.status == 1);
    CHECK_THAT(refused.err, Contains("unfit: "));
    CHECK(read("unfit") == unfit);
  }
  write("ruin.ink", "VAR paid = 0\n=== yard\nYou had paid {paid}.\n-> END\n");
  const Outcome stranded = run("play ruin.ink --load slot --save slot");
  CHECK(stranded.status == 1);
  CHECK_THAT(stranded.err,
             Contains("cannot resume") && Contains("the choice 'Pay' at the top of the story (inn.ink:3)"));
  write("retouched.ink", "VAR paid = 0\n- (bar) Welcome.\n+ [Pay up]\n  ~ paid++\n  -> bar\n+ Leave.\n- -> END\n");
  CHECK_THAT(run("play retouched.ink --load slot").err,
             Contains("the choice 'Pay up' at the top of the story (retouched.ink:3)"));
  CHECK(read("slot") == saved);
  CHECK(run("play ruin.ink --load slot --recover yard").out == "You had paid 2.\n");
  CHECK(run("play inn.ink --save inn.ink").status == 1);
}

TEST_CASE_METHOD(Shell, "inspect shows a save, and with --check fails on a loss") {
  REQUIRE(run("play inn.ink --save slot", "1").status == 0);
  CHECK_THAT(run("inspect slot").out, Contains(R"(paid = {"Int":1})") && Contains("choice: Leave."));
  write("renamed.ink", "#@was(paid)\nVAR spent = 0\n- (bar) Hello.\n+ [Pay]\n  ~ spent++\n  -> bar\n+ Leave. # door\n");
  const Outcome kept = run("inspect slot --story renamed.ink --check");
  CHECK(kept.status == 0);
  CHECK_THAT(kept.out, Contains("'paid' is now 'spent'") && Contains("nothing is lost"));
  write("poorer.ink", "- (bar) Welcome.\n+ [Pay] -> bar\n+ Leave. # door\n");
  CHECK(run("inspect slot --story poorer.ink").status == 0);
  const Outcome lost = run("inspect slot --story poorer.ink --check --json");
  CHECK(lost.status == 1);
  CHECK_THAT(lost.out, Contains(R"("unknown_variables":["paid"])"));
}

TEST_CASE_METHOD(Shell, "compile --disassemble lists each instruction with its operands, its effects and its line") {
  write("toll.ink", "VAR gold = 3\n-> gate\n== gate\n~ gold = (gold - 2) * 1\nPaid.\n-> END\n");
  const Outcome listed = run("compile toll.ink --disassemble");
  CHECK(listed.status == 0);
  CHECK_THAT(listed.out,
             Contains("== gate\n") && Contains("SubtractInt    2\n") && Contains(R"(Line           "Paid.")"));
  CHECK_THAT(listed.out,
             Catch::Matches(R"([^]*GetGlobal +gold +; read[^]*SetGlobal +gold +; write\n[^]*toll.ink:5[^]*)"));
}

TEST_CASE_METHOD(Shell, "wrong usage gives status 2") {
  for (const char* arguments :
       {"", "dance", "play", "play inn.ink --seed x", "play inn.ink --loud", "bench inn.ink --flows 0",
        "bench inn.ink --scope all", "bench inn.ink --turns 0", "bench inn.ink --plays -1"}) {
    INFO(arguments);
    const Outcome outcome = run(arguments);
    CHECK(outcome.status == 2);
    CHECK_THAT(outcome.err, Contains("--help"));
  }
  CHECK_THAT(run("--version").out, StartsWith("troupe "));
  CHECK_THAT(run("bench --help").out, Contains("--idle-turns"));
}

TEST_CASE_METHOD(Shell, "bench does the stated work, as actors and directly", "[actors]") {
  // The picks of each play, worked out here: 0 pays and 1 leaves.
  std::int64_t turns = 0;
  std::int64_t paid = 0;
  for (std::uint32_t play = 1; play <= 50; ++play) {
    std::uint32_t random = play * 2654435761U;
    bool left = false;
    for (int turn = 1; ++turns, turn < 4 && !left; ++turn) {
      random = random * 1664525U + 1013904223U;
      left = (random >> 16) % 2 == 1;
      paid += left ? 0 : 1;
    }
  }
  for (const char* mode : {"--direct", "--direct --flows 7", "--direct --reuse-turn --flows 3", "--flows 7 --threads 2",
                           "--scope shared", "--get", "--get --flows 7"}) {
    INFO(mode);
    const boost::json::object report = bench(fmt::format("inn.ink --plays 50 --turns 4 {}", mode));
    CHECK(report.at("turns").as_int64() == turns);
    CHECK(report.at("lines").as_int64() == turns);
    CHECK(report.at("bytes").as_int64() == (50 + paid) * 8 + (turns - 50 - paid) * 6);
    CHECK(report.at("globals").at("paid").as_int64() == paid);
  }
  write("once.ink", "VAR plays = 0\n~ plays++\n{plays == 1: First.}\n");
  CHECK(bench("once.ink --plays 9").at("lines").as_int64() == 1);
  for (const char* mode : {"--direct", "--get", "--flows 4"})
    CHECK(bench(fmt::format("once.ink --plays 9 --world-each {}", mode)).at("lines").as_int64() == 9);
  CHECK(bench("inn.ink --plays 5 --scope isolated").at("globals").as_object().empty());
}

TEST_CASE_METHOD(Shell, "bench interleaves its flows, and keeps the idle ones alive and uncounted", "[actors]") {
  write("rush.ink",
        "EXTERNAL timer_start(seconds)\nVAR inside = 0\nVAR most = 0\n~ temp timer = timer_start(60)\n"
        "~ inside++\n~ most = MAX(most, inside)\n+ [Out]\n~ inside--\n-> END\n");
  CHECK(bench("rush.ink --plays 20 --flows 5 --direct").at("globals").at("most").as_int64() == 5);
  for (const char* mode : {"--direct", "--threads 2"}) {
    const boost::json::object report = bench(fmt::format("rush.ink --plays 20 --idle 3 {}", mode));
    CHECK(report.at("turns").as_int64() == 40);
    CHECK((report.at("handles") == boost::json::parse(R"({"minted": 23, "dropped": 20, "live": 3})")));
  }
}

}  // namespace troupe::test
