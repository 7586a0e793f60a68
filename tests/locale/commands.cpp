#include "cli/shell.hpp"
#include "locale/support.hpp"

namespace troupe::test {
namespace {

void fill_in(const Shell& shell, const std::string& name, const Phrasing& phrasing) {
  use_po_catalogs();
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

TEST_CASE("converting again takes what has changed, and a template takes only ids") {
  const Shell shell;
  REQUIRE(shell.run("strings inn.ink --language fr -o fr.po").status == 0);
  fill_in(shell, "fr.po", {{"Welcome.", "Salut."}, {"Pay", "Payer"}});
  REQUIRE(shell.run("strings inn.ink --from fr.po -o fr.xlf").status == 0);
  fill_in(shell, "fr.po", {{"Welcome.", "Bonjour."}, {"Pay", ""}});
  CHECK_THAT(shell.run("strings inn.ink --from fr.po -o fr.xlf").err, Contains("1 translation replaced"));
  CHECK_THAT(shell.run("play inn.ink --locale fr.xlf").out, Contains("Bonjour.") && !Contains("Payer"));
  CHECK_THAT(shell.read("fr.xlf"), Contains("Payer"));
  CHECK_THAT(shell.run("strings inn.ink --from fr.po -o inn.pot").err, Contains("0 translated"));
  CHECK_THAT(shell.run("strings inn.ink --from fr.po -o de.po --language de").err, Contains("0 translated"));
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

TEST_CASE("a file comes back from translate-toolkit with its translations, and with its ids if it has its comments") {
  const Shell shell;
  shell.write("twins.ink", "VAR n = 2\nYes.\n* Yes.\n- It's {n} \"old\" coins.\n");
  REQUIRE(shell.run("strings twins.ink -o fr.po --language fr").status == 0);
  fill_in(shell, "fr.po", {{"Yes.", "Oui."}, {"It's {n} \"old\" coins.", "{n, plural, one {Un} other {# sous}}."}});
  // So that no id follows from its source.
  shell.write("twins.ink", "VAR n = 2\n-> k\n== k\nYes.\n* Yes.\n- It's {n} \"old\" coins.\n-> END\n");
  REQUIRE(shell.run("strings twins.ink -o fr.po").status == 0);
  REQUIRE(shell.run("strings twins.ink -o twins.pot --from fr.po").status == 0);
  const Shell::Outcome converted = shell.script(
      "po2xliff fr.po back.xlf && xliff2po back.xlf back.po && po2csv fr.po back.fr.csv && cp back.fr.csv lost.csv && "
      "csv2po -t twins.pot back.fr.csv twins.fr.po && csv2po back.fr.csv bare.fr.po");
  REQUIRE(converted.status == 0);
  const auto play = [&](const std::string& options) { return shell.run("play twins.ink " + options, "1\n"); };
  const std::string with_ids = play("--json --locale fr.po").out;
  for (const std::string file : {"back.xlf", "back.po"}) CHECK(play("--json --locale " + file).out == with_ids);
  for (const std::string file : {"back.fr.csv", "twins.fr.po", "bare.fr.po"})
    CHECK_THAT(play("--locale " + file).out, StartsWith("Oui.") && Contains("2 sous."));
  CHECK_THAT(play("--locale lost.csv").err, Contains("lost.csv has translations, and does not say of what language"));
}

TEST_CASE("play takes a file that names no language if it has no plurals, but not an empty one") {
  const Shell shell;
  shell.write("back.csv", "source,translation\nWelcome.,Bienvenue.\n");
  const Shell::Outcome played = shell.run("play inn.ink --locale back.csv");
  CHECK_THAT(played.out, StartsWith("Bienvenue."));
  CHECK_THAT(played.err, Contains("names no language"));
  shell.write("fr.xlf", "");
  CHECK_THAT(shell.run("play inn.ink --locale fr.xlf").err, Contains("fr.xlf has no messages"));
}

TEST_CASE("strings writes a recording script for each speaker, inside its folder") {
  const Shell shell;
  shell.write("talk.ink", "{&Hi|Yo}. #speaker: Ann #line: hi\nBye. #speaker: ../Bob\n");
  REQUIRE(shell.run("strings talk.ink -o talk.pot --script voice").status == 0);
  CHECK_THAT(shell.read("voice/Ann.csv"),
             Contains(R"("hi","1","Hi.","yes")") && Contains(R"("hi","other","Yo.","yes")"));
  CHECK_THAT(shell.read("voice/___Bob.csv"), Contains("Bye."));
  shell.write("talk.ink", "Hi. #speaker: Cy\nBye. #speaker: cy\n");
  CHECK_THAT(shell.run("strings talk.ink -o talk.pot --script voice").err,
             Contains("Cy.csv: 2 lines") && Contains("Ann.csv: warning"));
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
