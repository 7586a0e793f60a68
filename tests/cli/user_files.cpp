// The command, given files as people have them, and stopped as people stop it.

#include "cli/shell.hpp"

namespace troupe::test {

TEST_CASE_METHOD(Shell, "the story.js of Inky's web export plays") {
  const std::string json = run("compile inn.ink -o -").out;
  const std::string expected = run("play inn.ink", "1\n2\n").out;
  for (const auto& [before, after] : {std::pair{"var storyContent = ", ";"},
                                      {"var storyContent = \xEF\xBB\xBF", ";"},
                                      {"\xEF\xBB\xBF\r\nexport const story=\r\n", " ;\r\n"},
                                      {"window.storyContent = ", "\n"}}) {
    write("story.js", before + json + after);
    CHECK(run("play story.js", "1\n2\n").out == expected);
  }
  write("story.js", "var storyContent = " + json.substr(0, 50));
  CHECK_THAT(run("play story.js").err, Contains("story.js: the JSON is cut short"));
}

TEST_CASE_METHOD(Shell, "picks from a file that Notepad saved are those of a plain one") {
  const Outcome plain = run("play inn.ink", "1\n2\n");
  const Outcome marked = run("play inn.ink", "\xEF\xBB\xBF" + std::string("1\r\n2\r\n"));
  CHECK(marked.out == plain.out);
  CHECK(marked.err == plain.err);
}

TEST_CASE_METHOD(Shell, "play names the cause of a file that it cannot use") {
  write("inn.txt", read("inn.ink"));
  CHECK_THAT(run("play inn.txt").err, Contains("a name that ends in .ink"));
  write("compiled.ink", run("compile inn.ink -o -").out);
  CHECK_THAT(run("play compiled.ink").err, Contains("this is compiled ink JSON"));
  write("wide.json", std::string("\xFF\xFE{\0}\0", 6));
  CHECK_THAT(run("play wide.json").err, Contains("UTF-16"));
  write("spaced.ink", "{f()}\n== function\u00A0f()\n~ return 1\n");
  CHECK_THAT(run("play spaced.ink").err, Contains("spaced.ink:2:12: warning") && Contains("U+00A0"));

  write("shut.ink", "== inn\nHi.\n-> END\n");
  REQUIRE(run("compile shut.ink -o shut.json").status == 0);
  for (const std::string file : {"shut.ink", "shut.json"}) {
    const Outcome silent = run("play " + file);
    CHECK(silent.status == 0);
    CHECK_THAT(silent.err, Contains("opening divert"));
  }
}

TEST_CASE_METHOD(Shell, "play shows a call to an external that has no fallback, and goes on") {
  write("game.ink",
        "EXTERNAL sound(name, volume)\nEXTERNAL shake()\nOne.\n~ sound(\"door\", 2)\nTwo.\n~ shake()\n* [On] Three.\n");
  const Outcome outcome = run("play game.ink --save slot");
  CHECK(outcome.status == 0);
  CHECK(outcome.out == "One.\n~ sound(\"door\", 2)\nTwo.\n~ shake()\n\n 1. On\n\n");
  CHECK(run("play game.ink --load slot").out == "\n 1. On\n\n");
  CHECK_THAT(run("play game.ink --json").out, Contains(R"({"cue":)") && Contains(R"(["door",2])"));
  CHECK(bench("game.ink --plays 2").at("turns").as_int64() == 4);
}

TEST_CASE_METHOD(Shell, "play asks for a stub when the story uses such a call's result") {
  write("game.ink", "EXTERNAL roll(sides)\nEXTERNAL name()\nOne.\n* [On]\n- {name()} rolls {roll(6) + 1}.\n");
  const Outcome asked = run("play game.ink --stub name=Ann", "1\n");
  CHECK(asked.status == 1);
  CHECK_THAT(asked.out, StartsWith("One.\n"));
  CHECK_THAT(asked.err, Contains("--stub roll=VALUE") && Contains("game.ink:5"));
  CHECK_THAT(run("play --stub name=Ann --stub roll=4 game.ink", "1\n").out, Contains("Ann rolls 5.\n"));
  CHECK_THAT(run(R"(play game.ink --stub 'name=a=b, c' --stub 'roll="4"')", "1\n").out, Contains("a=b, c rolls 41.\n"));
  CHECK_THAT(run("play game.ink --stub rol=4").err, Contains("did you mean 'roll'?"));
  CHECK(run("play game.ink --stub roll").status == 2);
  CHECK(bench("game.ink --plays 2 --stub name= --stub roll=1.5").at("errors").as_int64() == 0);

  write("backed.ink", "EXTERNAL roll()\n{roll()}\n== function roll\n~ return 1\n");
  CHECK(run("play backed.ink").out == "1\n");
  CHECK(run("play backed.ink --stub roll=true").out == "true\n");
}

TEST_CASE_METHOD(Shell, "play saves when a signal stops it", "[posix]") {
  const std::string signal = GENERATE("INT", "TERM", "HUP");
  // The input stays open, so only the signal ends the game. It is sent once the game has said `word`.
  const auto stopped_after = [&](std::string_view story, std::string_view word) {
    return script(fmt::format(
        "mkfifo keys; env --default-signal \"$TROUPE\" play {} --save slot <keys >said & exec 3>keys; echo 1 >&3; "
        "for try in $(seq 2000); do grep -qs {} said && break; sleep 0.01; done; kill -{} $!; wait $!",
        story, word, signal));
  };
  SECTION("at a choice") {
    write("ask.ink", "VAR paid = 0\n* [Pay]\n~ paid++\n- Thanks.\n* [Leave] -> END\n");
    CHECK(stopped_after("ask.ink", "Thanks").status == 0);
    CHECK(run("play ask.ink --load slot").out == "\n 1. Leave\n\n");
  }
  SECTION("while the story waits for a timer") {
    write("nap.ink",
          "INCLUDE troupe.ink\nEXTERNAL timer_start(seconds)\nVAR paid = 0\n~ paid++\nGoodnight.\n"
          "-> wait_for_timer(timer_start(20)) ->\n~ paid++\n");
    CHECK(stopped_after("nap.ink", "Goodnight").status == 0);
  }
  CHECK_THAT(read("slot"), Contains(R"("paid":{"Int":1})"));
}

TEST_CASE_METHOD(Shell, "play saves when its output fails, as it does when a terminal closes") {
  CHECK(run("play inn.ink --save slot >/dev/full 2>/dev/full").status == 1);
  CHECK_THAT(run("play inn.ink --load slot").out, Contains("1. Pay"));
}

TEST_CASE_METHOD(Shell, "compile -o replaces its output whole", "[posix]") {
  write("long.ink", std::string(5000, 'a'));
  write("story.json", "old");
  const Outcome full = script("ulimit -f 1; \"$TROUPE\" compile long.ink -o story.json");
  CHECK(full.status == 1);
  CHECK_THAT(full.err, Contains("cannot write story.json"));
  CHECK(read("story.json") == "old");
  CHECK(script("ls -A").out == "err\ninn.ink\nlong.ink\nout\nstory.json\n");

  CHECK(script("umask 022; \"$TROUPE\" compile inn.ink -o new.json; stat -c %a new.json").out == "644\n");
  CHECK(run("compile inn.ink -o /dev/null").status == 0);
}

}  // namespace troupe::test
