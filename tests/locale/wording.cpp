// What a player reads.

#include <troupe/journal.hpp>
#include <troupe/runtime.hpp>

#include "locale/support.hpp"

namespace troupe::test {
namespace {

/// The one line of a story that has `n`, for each of its values.
Strings lines_for(const std::string& language, const std::string& translation, const std::vector<Value>& numbers) {
  const Story story = translate("VAR n = 0\nYou have {n} coins.\n", language, {{"You have {n} coins.", translation}});
  Strings lines;
  for (const Value& number : numbers) {
    DirectFlow flow = flow_in(story, language);
    flow.set("n", number);
    lines.push_back(flow.advance().lines.at(0).text);
  }
  return lines;
}

constexpr std::string_view shop_ink = R"(VAR gender = "f"
VAR coins = 2
VAR item = "sword"
- (top) You are tired, with {coins} coins.
+ Buy the {item}[?] for {coins}.
  ~ coins++
+ [Rest]
- -> top
)";

Story shop() {
  const Story story = Story::from_source(shop_ink);
  const std::vector catalogs{catalog_of(story, "fr",
                                        {{"You are tired, with {coins} coins.",
                                          "Tu es {gender, select, f {fatiguée} other {fatigué}}, avec {coins} sous."},
                                         {"Buy the {item}?", "Acheter l''{item} ?"},
                                         {"Rest", "{gender, select, f {Assise} other {Assis}}"},
                                         {"sword", "épée"}}),
                             catalog_of(story, "fr-CA", {{"sword", "arme"}})};
  return translated(story, catalogs);
}

constexpr std::string_view french_shop = "Tu es fatiguée, avec 2 sous.\n* Acheter l'épée ?\n* Assise\n";

}  // namespace

TEST_CASE("Russian plurals, ordinals and numbers") {
  CHECK(lines_for("ru", "{n, plural, =0 {нет монет} one {# монета} few {# монеты} many {# монет} other {# монеты!}}",
                  {0, 1, 3, 11, 21, 1.5F, 12345}) ==
        Strings{"нет монет", "1 монета", "3 монеты", "11 монет", "21 монета", "1,5 монеты!", "12\u00a0345 монет"});
  CHECK(lines_for("en-GB", "{n, selectordinal, one {#st} two {#nd} few {#rd} other {#th}}", {1, 12, 23}) ==
        Strings{"1st", "12th", "23rd"});
  CHECK(lines_for("de", "{n, spellout}; {n, number, ::group-off}; {n, plural, offset:1 other {#}}", {2001}) ==
        Strings{"zwei\u00adtausend\u00adeins; 2001; 2.000"});
}

TEST_CASE("a select inside a plural has its number, and yes stands for true") {
  CHECK(first_page("VAR n = 3\nVAR wet = true\n{n} friends.\n", "fr",
                   {{"{n} friends.", "{n, plural, offset:1 other {{wet, select, yes {# mouillées} other {#}}}}."}}) ==
        "2 mouillées.\n");
}

TEST_CASE("white space is tidied as ink does it, wherever it comes from") {
  const std::string_view ink = "VAR a = \"\"\nVAR b = \"x  y\"\nOne {a} two {a}\nSee {b}\nThree {a}.\n";
  CHECK(first_page(
            ink, "fr",
            {{"One {a} two {a}", "{a} Un {a} deux {a}"}, {"See {b}", "Voir {b}"}, {"Three {a}.", "Trois \t{a}  ."}}) ==
        "Un deux\nVoir x y\nTrois .\n");
}

TEST_CASE("a list's last item can be joined in its own way") {
  CHECK(first_page("LIST bag = (a), (b), (c)\n{bag}\n", "pl",
                   {{"{items}, {item}", "{items}{last, select, yes { i } other {, }}{item}"}}) == "a, b i c\n");
}

TEST_CASE("a translation that is met inside itself has its source's wording there") {
  const std::string_view bag = "LIST bag = a, b\n~ bag = (a, b)\nI have {bag}.\nStill {bag}.\n";
  const auto with = [&](Phrasing phrasing) {
    phrasing.insert({{"I have {bag}.", "J'ai {bag}."}, {"Still {bag}.", "Encore {bag}."}});
    return first_page(bag, "fr", phrasing);
  };
  CHECK(with({{"a", "x ({bag})"}, {"b", "y"}}) == "J'ai x (a, y), y.\nEncore x (a, y), y.\n");
  CHECK(with({{"a", "({bag}) ({bag})"}}) == "J'ai (a, b) (a, b), b.\nEncore (a, b) (a, b), b.\n");
  CHECK(with({{"a", "x ({bag})"}, {"b", "y ({bag})"}}).starts_with("J'ai x (a, y (a, b)), y (x (a, b), b).\n"));

  CHECK(first_page("VAR name = 0\n~ name = \"Ann\"\nHi {name}.\n", "fr",
                   {{"Hi {name}.", "Salut {name}."}, {"Ann", "Anne ({name})"}}) == "Salut Anne (Ann).\n");
}

TEST_CASE("so has one that other translations lead back to") {
  const std::string_view ink = R"(LIST bag = rope
VAR owner = 0
VAR home = 0
~ bag = rope
~ owner = "Ann"
~ home = "the mill"
See {bag}; {owner}; {home}.
)";
  CHECK(first_page(ink, "fr",
                   {{"See {bag}; {owner}; {home}.", "{bag}; {owner}; {home}."},
                    {"rope", "corde de {owner}"},
                    {"Ann", "Anne du {home}"},
                    {"the mill", "moulin à {bag}"}}) ==
        "corde de Anne du moulin à rope; Anne du moulin à corde de Ann; moulin à corde de Anne du the mill.\n");
}

TEST_CASE("so has a built string that names its own variable, after a load") {
  const Story story = translate("VAR n = 2\nVAR door = 0\n~ door = \"door number {n}\"\n* [Open {door}] -> END\n", "fr",
                                {{"Open {door}", "Ouvrir {door}"}, {"door number {n}", "porte {n} ({door})"}});
  DirectFlow saved = flow_for(story);
  saved.advance();
  DirectFlow loaded = flow_in(story, "fr");
  loaded.load_flow_state(saved.save_flow_state().json);
  CHECK(loaded.last_turn().choices.at(0).text == "Ouvrir porte 2 (door number 2)");
}

TEST_CASE("a translation that grows without bound leaves its line in the source language") {
  std::string items = "(i0)";
  for (int item = 1; item < 60; ++item) items += ", (i" + std::to_string(item) + ")";
  const std::string long_list = "LIST bag = " + items + "\n{bag}\n";
  CHECK(first_page(long_list, "fr", {{"{items}, {item}", "{item} {items} {items}"}}) ==
        first_page(long_list, "fr", {}));
}

TEST_CASE("strings with the same text are apart if they never reach the same slot") {
  const Story story =
      Story::from_source("VAR weight = \"light\"\nVAR thing = \"light\"\nIt is {weight}.\nA {thing}.\n");
  MessageCatalog catalog = catalog_of(story, "fr", {{"It is {weight}.", "{weight}"}, {"A {thing}.", "{thing}"}});
  REQUIRE(catalog.entries.size() == 4);
  CHECK(catalog.entries[3].context == "Can go into: 'A {thing}.'");
  catalog.entries[2].translation = "léger";
  catalog.entries[3].translation = "lampe";
  CHECK(flow_in(translated(story, catalog), "fr").advance().text() == "léger\nlampe\n");
}

TEST_CASE("a loaded choice parts two slots by the story's own strings") {
  const Story story = translate("VAR a = \"old man\"\nVAR b = \"red hat\"\n* [Give {a} {b}] -> END\n", "fr",
                                {{"Give {a} {b}", "{b} à {a}"}, {"old man", "Papi"}, {"red hat", "Béret"}});
  for (const auto& [name, expected] : Phrasing{{"old man", "Béret à Papi"}, {"Mary Ann", "Béret à Mary Ann"}}) {
    DirectFlow saved = flow_for(story);
    saved.set("a", name);
    saved.advance();
    DirectFlow loaded = flow_in(story, "fr");
    loaded.load_flow_state(saved.save_flow_state().json);
    CHECK(loaded.last_turn().choices.at(0).text == expected);
  }
}

TEST_CASE("Arabic has six plural forms, and its own digits") {
  CHECK(lines_for("ar-EG",
                  "{n, plural, zero {لا شيء} one {عملة} two {عملتان} few {# عملات} many {# عملةً} other {# عملة}}",
                  {0, 1, 2, 3, 11, 100}) == Strings{"لا شيء", "عملة", "عملتان", "٣ عملات", "١١ عملةً", "١٠٠ عملة"});
}

TEST_CASE("Japanese reorders slots, and has no space between pieces") {
  CHECK(first_page("VAR a = \"Ann\"\nVAR b = \"the key\"\n{a} took {b}.\n{a == b:\nNo\n- else:\nYes\n}\n<> indeed.\n",
                   "ja",
                   {{"{a} took {b}.", "{b}を{a}が取った。"},
                    {"Ann", "アン"},
                    {"the key", "鍵"},
                    {"Yes", "はい、"},
                    {"indeed.", "そうです。"}}) == "鍵をアンが取った。\nはい、そうです。\n");
}

TEST_CASE("a select on a variable sees it as it was at that line") {
  CHECK(first_page(
            "VAR g = \"m\"\n-> say(1) ->\n~ g = \"f\"\n-> say(2) ->\n~ g = \"m\"\n-> END\n=== say(k)\nTired.\n->->\n",
            "fr", {{"Tired.", "{g, select, f {Fatiguée} other {Fatigué}} {k}."}}) == "Fatigué 1.\nFatiguée 2.\n");
}

TEST_CASE("functions, built strings and lists are worded inside their slots, and comparisons see the source") {
  const std::string_view ink = R"(LIST bag = (rope), (lamp)
VAR colour = "red"
VAR g = "f"
~ temp door = "the {colour} door"
~ temp both = colour + " and blue"
I see {count(2)} and {door}, {both}. {door == "the red door": Same.}
{bag}
=== function count(n)
{n > 1:
  {count(n - 1)} plus one
- else:
  one
}
)";
  CHECK(first_page(ink, "fr",
                   {{"I see {count} and {door}, {both}. {if_door, select, yes { Same.} other {}}",
                     "{door} et {count}, {both}. {if_door, select, yes {Pareil.} other {}}"},
                    {"the {colour} door", "la porte {colour}"},
                    {"red", "{g, select, f {rouge} other {?}}"},
                    {"and blue", "et bleue"},
                    {"{count} plus one", "un de plus que {count}"},
                    {"one", "un"},
                    {"rope", "corde"},
                    {"lamp", "lampe"},
                    {"{items}, {item}", "{items} ; {item}"}}) ==
        "la porte rouge et un de plus que un, rouge et bleue. Pareil.\ncorde ; lampe\n");
}

TEST_CASE("a player's name is left alone, and stays text") {
  const Story story =
      translate("VAR name = \"\"\nVAR pet = \"cat\"\n~ temp many = \"{pet}s\"\nHi {name}, {many}.\n~ name = many\n",
                "fr", {{"Hi {name}, {many}.", "Salut {name}, {many}."}, {"{pet}s", "des {pet}s"}, {"cat", "chat"}});
  for (const std::string name : {"James", "{pet} '' #", "007"}) {
    DirectFlow flow = flow_in(story, "fr");
    flow.set("name", name);
    CHECK(flow.advance().text() == "Salut " + name + ", des chats.\n");
  }
}

TEST_CASE("a line that waits for the host in its middle is still one message") {
  DirectFlow flow = flow_in(translate("EXTERNAL ask(n)\nI rolled {ask(1)} today.\n", "fr",
                                      {{"I rolled {ask} today.", "Aujourd'hui : {ask}."}}),
                            "fr");
  CHECK(flow.resolve(*flow.advance().call, 6).text() == "Aujourd'hui : 6.\n");
}

TEST_CASE("a flow changes language at any moment, and its picks hold") {
  DirectFlow flow = flow_for(shop());
  const Turn english = flow.advance();
  CHECK(page_of(english) == "You are tired, with 2 coins.\n* Buy the sword?\n* Rest\n");
  flow.set("coins", 9);
  CHECK(page_of(flow.set_language("fr")) == french_shop);
  CHECK(flow.set_language("fr_ca").choices[0].text == "Acheter l'arme ?");
  CHECK(flow.language() == "fr-CA");
  // The spoken text has no translation, and stays whole.
  CHECK(flow.choose(english.choices[0]).text() == "Buy the sword for 9.\nTu es fatiguée, avec 10 sous.\n");
  flow.set_language("fr-BE");
  CHECK(flow.language() == "fr");
  CHECK(flow.set_language("fry").choices[1].text == "Rest");
  CHECK(flow.language().empty());
}

TEST_CASE("a save is the same in every language, and loads in any") {
  DirectFlow plain = flow_for(Story::from_source(shop_ink));
  plain.advance();
  DirectFlow french = flow_in(shop(), "fr");
  french.advance();
  const std::string save = plain.save_flow_state().json;
  CHECK(french.save_flow_state().json == save);

  DirectFlow loaded = flow_in(shop(), "fr");
  loaded.load_flow_state(save);
  CHECK(page_of(loaded.last_turn()) == french_shop);
  CHECK(loaded.last_turn().utterances == french.last_turn().utterances);
}

TEST_CASE("flows of one world differ in language, and keep it through a reload") {
  Runtime runtime({.threads = 2});
  const World world = runtime.world(shop()).policy(WorldPolicy::globals()).start();
  const Flow ann = world.spawn({.language = "fr"});
  const Flow bob = world.spawn();
  CHECK(page_of(ann.advance().get()) == french_shop);
  CHECK(bob.advance().get().choices[1].text == "Rest");
  CHECK(page_of(bob.set_language("fr").get()) == french_shop);
  world.reload(shop()).get();
  CHECK(page_of(ann.last_turn().get()) == french_shop);
  CHECK(ann.language().get() == "fr");
  world.reload(Story::from_source(shop_ink)).get();
  CHECK(ann.last_turn().get().choices[1].text == "Rest");
  CHECK(ann.language().get().empty());
}

TEST_CASE("a journal's notes word a stored turn later, and nothing else's") {
  const Story story = shop();
  std::vector<FlowChange> changes;
  DirectFlow flow = direct(story)
                        .journal([&](JournalRecord record) { changes.push_back(std::move(record.flow.value())); })
                        .start()
                        .spawn({.language = "fr"});
  CHECK(page_of(flow.advance()) == french_shop);
  const FlowChange& change = changes.at(0);
  CHECK(change.turn.choices.at(1).text == "Rest");
  REQUIRE(change.notes.size() == 3);
  CHECK(story.reword(change.turn.lines[0].text, "fr", change.notes[0]).text == "Tu es fatiguée, avec 2 sous.");
  CHECK(story.reword("Rest", "fr-CA", change.notes[2]).text == "Assise");
  CHECK(story.reword("Rest", "fr", change.notes[0]).text == "Assis");
  CHECK(story.reword("Rest", "fr", change.notes[2]).exact);
  CHECK_FALSE(story.reword("Rest", "fr", change.notes[0]).exact);
  CHECK(story.reword("Buy the sword?", "fr", "rubbish").text == "Acheter l'épée ?");
  CHECK(story.reword("Rest", "", change.notes[2]).utterances.size() == 1);
  CHECK(story.nearest_language("fr-BE") == "fr");
}

TEST_CASE("a call's lines are in the flow's language") {
  DirectFlow flow = flow_in(translate("-> END\n=== function bark()\nHalt!\n", "fr", {{"Halt!", "Halte !"}}), "fr");
  const CallResult barked = flow.call("bark");
  CHECK(barked.lines.at(0).text == "Halte !");
  CHECK(barked.utterances.size() == 1);
}

TEST_CASE("each utterance is in the recording script, with its text") {
  const Story story = Story::from_source(
      "VAR g = \"m\"\nVAR n = 1\n- (top) {&Hi|Yo}, {n > 1:friends|friend}. #speaker: Ann #line:hi\n+ [Count {n}]\n~ "
      "n++\n~ g = \"f\"\n-> top\n");
  const MessageCatalog french =
      catalog_of(story, "fr",
                 {{"{seq, select, 1 {Hi} other {Yo}}, {if_n, select, yes {friends} other {friend}}.",
                   "{seq, select, 1 {Salut} other {Yo}}, {g, select, f {chère} other {cher}} ami{g, "
                   "select, f {e} other {}}{if_n, select, yes {s} other {}}."}});
  for (const std::string language : {"", "fr"}) {
    const RecordingScript script = recording_script(story, std::span(&french, language.empty() ? 0 : 1));
    CHECK(std::ranges::count(script.lines, "Ann", &ScriptLine::speaker) == (language.empty() ? 4 : 8));
    CHECK(script.lines.back().text == "Count {n}");
    CHECK_FALSE(script.lines.back().fixed);
    CHECK(script.lines.back().ready == language.empty());
    DirectFlow flow = flow_in(translated(story, french), language);
    Turn turn = flow.advance();
    CHECK(turn.utterances.at(0).variant == (language.empty() ? "1-other" : "1-other-other-other"));
    for (int round = 0; round < 3; ++round, turn = flow.choose(0)) {
      REQUIRE(turn.utterances.size() == 2);
      CHECK(turn.utterances[1].of == Utterance::Of::Choice);
      CHECK(std::ranges::count_if(script.lines, [&](const ScriptLine& line) {
              return line.id == "hi" && line.variant == turn.utterances[0].variant && line.text == turn.lines[0].text;
            }) == 1);
    }
  }
}

TEST_CASE("a story with no translation runs no notes, and has no utterances") {
  const Story story = Story::from_source(shop_ink);
  CHECK_THAT(story.disassemble(), !Contains("Note"));
  CHECK_THAT(shop().disassemble(), Contains("Note"));
  CHECK(flow_in(story, "fr").advance().utterances.empty());
}

}  // namespace troupe::test
