#include "cli/shell.hpp"
#include "locale/support.hpp"

namespace troupe::test {
namespace {

void fill_in(const Shell& shell, const std::string& name, const Phrasing& phrasing) {
  MessageCatalog catalog = MessageCatalog::parse(shell.read(name), name);
  for (const auto& [source, translation] : phrasing) entry_of(catalog, source).translation = translation;
  shell.write(name, catalog.to_text(name));
}

}  // namespace

TEST_CASE("strings exports, checks and merges, and play shows the translation") {
  const Shell shell;
  const std::string file = GENERATE("fr.po", "fr.xlf", "fr.csv");
  CHECK_THAT(shell.run("strings inn.ink -o " + file).err, Contains("needs a language"));
  REQUIRE(shell.run("strings inn.ink --language fr -o " + file).status == 0);
  fill_in(shell, file, {{"Welcome.", "Bienvenue."}, {"Pay", "Payer"}});
  const Shell::Outcome checked = shell.run("strings inn.ink --check -o " + file);
  CHECK(checked.status == 1);
  CHECK_THAT(checked.out, Contains("(inn.ink:6, 'Leave.'): missing") && Contains(file + ": 1 missing"));
  CHECK_THAT(shell.run("strings inn.ink --language de -o " + file).err, Contains("is in 'fr'"));
  CHECK_THAT(shell.run("strings inn.ink -o " + file).err, Contains("3 messages, 2 translated"));
  CHECK_THAT(shell.run("play inn.ink --json --locale " + file).out,
             StartsWith(R"({"line":"Bienvenue.","tags":["warm"],"utterances":[{"id":")"));

  REQUIRE(shell.run("play inn.ink --save game.json").status == 0);
  CHECK_THAT(shell.run("play inn.ink --load game.json --locale " + file).out,
             Contains("1. Payer") && Contains("2. Leave."));
  fill_in(shell, file, {{"Leave.", "{Partir"}});
  const Shell::Outcome broken = shell.run("play inn.ink --locale " + file);
  CHECK(broken.status == 1);
  CHECK_THAT(broken.err, Contains(file + ": entry ") && Contains("never closed"));
}

TEST_CASE("play falls back to the file beside a regional one") {
  const Shell shell;
  REQUIRE(shell.run("strings inn.ink --language fr -o inn.fr.po").status == 0);
  REQUIRE(shell.run("strings inn.ink --language fr_CA -o inn.fr_CA.po --from inn.fr.po").status == 0);
  fill_in(shell, "inn.fr.po", {{"Welcome.", "Bienvenue."}, {"Pay", "Payer"}, {"Leave.", "Partir."}});
  fill_in(shell, "inn.fr_CA.po", {{"Pay", "Régler"}});
  CHECK_THAT(shell.run("play inn.ink --locale inn.fr_CA.po").out, Contains("Bienvenue.") && Contains("Régler"));
  CHECK(shell.run("strings inn.ink --check -o inn.fr_CA.po").status == 0);
}

TEST_CASE("a file comes back from gettext's tools as it went") {
  const Shell shell;
  REQUIRE(shell.run("strings inn.ink -o inn.pot").status == 0);
  REQUIRE(shell.run("strings inn.ink -o fr.po --language fr --pseudo").status == 0);
  const std::string expected = shell.run("play inn.ink --json --locale fr.po", "2\n").out;
  CHECK_THAT(expected, Contains("Ŵéĺçöḿé."));
  REQUIRE(
      shell
          .script(
              "msgmerge -q --sort-output --no-location -w 20 fr.po inn.pot -o back.po && msgfmt -o /dev/null back.po")
          .status == 0);
  CHECK(shell.run("play inn.ink --json --locale back.po", "2\n").out == expected);
}

TEST_CASE("strings writes a recording script for each speaker, inside its folder") {
  const Shell shell;
  shell.write("talk.ink", "{&Hi|Yo}. #speaker: Ann #line: hi\nBye. #speaker: ../Bob\n");
  REQUIRE(shell.run("strings talk.ink -o talk.pot --script voice").status == 0);
  CHECK_THAT(shell.read("voice/Ann.csv"),
             Contains(R"("hi","1","Hi.","yes")") && Contains(R"("hi","other","Yo.","yes")"));
  CHECK_THAT(shell.read("voice/___Bob.csv"), Contains("Bye."));
}

TEST_CASE("the example's translations are whole") {
  const Shell shell;
  for (const char* file : {"fr.xlf", "ru.csv"})
    CHECK(shell
              .run(fmt::format("strings '{0}/toll.ink' --check -o '{0}/{1}'",
                               TROUPE_TESTS_DIR "/../examples/translation", file))
              .status == 0);
}

}  // namespace troupe::test
