// What a translator is given.

#include "locale/support.hpp"

namespace troupe::test {

TEST_CASE("a line is one message, whose slots and selects have names") {
  CHECK(sources_of("VAR n = 1\nVAR who = 0\n{who} has {n}, {n * 2} or {n}{n > 1: coins}. #tag\n") ==
        Strings{"{who} has {n}, {n_value} or {n}{if_n, select, yes { coins} other {}}."});
  CHECK(sources_of("{&Hi|Hello {~you|there}}, {!once}.\n") ==
        Strings{"{seq, select, 1 {Hi} other {Hello {seq2, select, 1 {you} other {there}}}}, {seq3, select, 1 {once} "
                "other {}}."});
  CHECK(sources_of("It's \\{plain\\}.\nVAR n = 1\nThe '{n}' isn't \\{plain\\}.\n") ==
        Strings{"It's {plain}.", "The ''{n}' isn't '{plain}.'"});
}

TEST_CASE("forty selects in a line do not multiply") {
  std::string line = "VAR x = true\n";
  for (int count = 0; count < 40; ++count) line += "{x:a|b} ";
  const Strings sources = sources_of(line);
  REQUIRE(sources.size() == 1);
  CHECK(sources[0].size() < 2000);
}

TEST_CASE("a choice gives its offered text and its spoken text") {
  CHECK(sources_of("* I am tired[.], I said.\n* [Leave]\n* Wait.\n* [Nod] You nod.\n- -> END\n") ==
        Strings{"I am tired.", "I am tired, I said.", "Leave", "Wait.", "Nod", "You nod."});
}

TEST_CASE("strings and list items are messages only if they can reach the reader") {
  CHECK(sources_of(R"(EXTERNAL sound(name)
LIST seen = (ghost), rat
LIST state = (hidden), found
VAR mood = "calm"
VAR mode = "debug"
~ sound("door")
~ temp title = pick("sir")
{mood == "angry" || mode == "quiet" || state ? found: Oh.} #{mode}
{title}: {mood} {seen}
=== function pick(word)
~ return word
)") == Strings{"sir", "{if_mood, select, yes { Oh.} other {}}", "{title}: {mood} {seen}", "calm", "ghost", "rat",
               "{items}, {item}"});
}

TEST_CASE("glued pieces are one message where the joins are fixed") {
  const Story story = Story::from_source(
      "We hurried home <>\n-> row\n=== row\nto Savile Row\n~ temp x = 1\n-> fast\n=== fast\n<> as fast as we "
      "could.\nNext.\n-> END\n");
  MessageCatalog catalog{.language = "de"};
  CHECK(update_catalog(catalog, story).warnings.empty());
  REQUIRE(catalog.entries.size() == 2);
  entry_of(catalog, "We hurried home to Savile Row as fast as we could.").translation = "Wir eilten heim.";
  CHECK(flow_in(translated(story, catalog), "de").advance().text() == "Wir eilten heim.\nNext.\n");
}

TEST_CASE("glue at the end of a choice's text is a fixed join") {
  CHECK(sources_of("* Go <>\n  on.\n* Stay <> here\n  now.\n- End.\n") ==
        Strings{"Go", "Go on.", "Stay here", "now.", "End."});
  MessageCatalog catalog = catalog_of(Story::from_source("* Run\n* Walk\n- <> home.\n"));
  CHECK(entry_of(catalog, "home.").context == "Can be glued after: Run\nCan be glued after: Walk");
}

TEST_CASE("other glue is warned of, and has its neighbours as context") {
  const Story story = Story::from_source("* [A] I run\n* [B] I walk\n- <> to the door.\n-> END\n");
  MessageCatalog catalog{.language = "fr"};
  const CatalogUpdate update = update_catalog(catalog, story);
  REQUIRE(update.warnings.size() == 3);
  CHECK_THAT(update.warnings[2], StartsWith("story.ink:3: warning: 'to the door.' is joined"));
  CHECK(entry_of(catalog, "to the door.").context == "Can be glued after: I run\nCan be glued after: I walk");
  entry_of(catalog, "I walk").translation = "Je marche";
  entry_of(catalog, "to the door.").translation = "vers la porte.";
  DirectFlow flow = flow_in(translated(story, catalog), "fr");
  flow.advance();
  const Turn turn = flow.choose(1);
  CHECK(turn.text() == "Je marche vers la porte.\n");
  CHECK(turn.utterances.size() == 2);
}

TEST_CASE("a knot's first line stands alone unless it is glued, since a host may start there") {
  const Story story = translate("* Go on. -> inn\n=== inn\nWelcome.\n-> END\n", "fr", {{"Welcome.", "Bienvenue."}});
  CHECK(flow_in(story, "fr").jump("inn").text() == "Bienvenue.\n");
}

TEST_CASE("an entry has its place, its speaker, its author's id and its comment") {
  MessageCatalog catalog =
      catalog_of(Story::from_source("-> inn.bar\n=== inn\n= bar\nFirst. // Not this.\n// Whispered,\n// to "
                                    "herself.\nWho? #speaker: Ann #line:who // Short!\n"
                                    "* Me[.], I say. #line: me\n- -> END\n",
                                    "inn.ink"));
  CHECK(entry_of(catalog, "Who?") == CatalogEntry{.id = "who",
                                                  .source = "Who?",
                                                  .kind = "line",
                                                  .knot = "inn.bar",
                                                  .file = "inn.ink",
                                                  .line = 7,
                                                  .speaker = "Ann",
                                                  .comment = "Whispered,\nto herself.\nShort!"});
  CHECK(entry_of(catalog, "Me, I say.").id == "me");
  CHECK(entry_of(catalog, "Me.").id == "me-choice");
}

TEST_CASE("a story's JSON has the messages and ids of its source") {
  const auto file = TROUPE_TESTS_DIR "/../examples/translation/toll.ink";
  const MessageCatalog source = catalog_of(Story::load(file));
  const MessageCatalog compiled = catalog_of(Story::from_json(compile_file(file).json));
  CHECK(std::ranges::equal(source.entries, compiled.entries, [](const CatalogEntry& one, const CatalogEntry& other) {
    return one.id == other.id && one.source == other.source;
  }));
}

}  // namespace troupe::test
