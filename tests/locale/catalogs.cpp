// Merging, the formats, and the check.

#include <boost/algorithm/string/replace.hpp>

#include "locale/support.hpp"

namespace troupe::test {
namespace {

constexpr std::string_view first_draft = R"(-> inn
=== inn
The fire has burned low tonight.
Will you stay?
* Yes.
* No.
- Will you eat?
* Yes.
* No.
- The landlord yawns and locks the door.
This line will be cut. #line:cut
-> END
)";

/// Each translation is its entry's number, so that twins differ.
MessageCatalog numbered(const Story& story) {
  MessageCatalog catalog = catalog_of(story);
  for (CatalogEntry& entry : catalog.entries) entry.translation = fmt::format("t{}", &entry - catalog.entries.data());
  return catalog;
}

Strings translations_of(const MessageCatalog& catalog) {
  Strings all;
  for (const CatalogEntry& entry : catalog.entries)
    all.push_back(entry.translation + (entry.needs_review ? "?" : "") + (entry.obsolete ? "~" : ""));
  return all;
}

Story second_draft() {
  std::string ink(first_draft);
  boost::replace_all(ink, "inn", "tavern");
  boost::replace_first(ink, "Will you stay?", "Have you a horse?\n* Yes.\n* No.\n- Will you stay?");
  boost::replace_first(ink, "yawns and", "yawns, and then");
  boost::replace_first(ink, "This line will be cut. #line:cut\n", "");
  return Story::from_source(ink);
}

Strings problems_of(std::string_view translation) {
  const Story story = Story::from_source("VAR n = 1\nVAR g = \"old man\" // Or child.\nI have {n}{n > 1: coins}.\n");
  MessageCatalog catalog = catalog_of(story);
  catalog.entries[0].id = "have";
  catalog.entries[0].translation = translation;
  Strings all;
  for (const CatalogProblem& problem : check_catalog(story, {&catalog, 1})) {
    CHECK_THAT(problem.message, StartsWith("fr.po: entry have (story.ink:3, 'I have {n}"));
    all.emplace_back(to_string(problem.kind));
  }
  CHECK((error_of([&] { translated(story, catalog); }) != "none") == (std::ranges::count(all, "broken") > 0));
  return all;
}

}  // namespace

TEST_CASE("a merge keeps ids and translations through insertions, edits and a renamed knot") {
  const MessageCatalog before = numbered(Story::from_source(first_draft));
  MessageCatalog catalog = before;
  if (GENERATE(false, true)) std::ranges::sort(catalog.entries, {}, &CatalogEntry::id);
  const CatalogUpdate update = update_catalog(catalog, second_draft());
  CHECK(translations_of(catalog) == Strings{"t0", "", "", "", "t1", "t2", "t3", "t4", "t5", "t6", "t7?", "t8~"});
  CHECK(update.to_review == 1);
  CHECK(catalog.entries[5].id == before.entries[2].id);
  CHECK(catalog.entries[10].id == before.entries[7].id);
  CHECK(catalog.entries[10].previous_source == before.entries[7].source);

  const MessageCatalog merged = catalog;
  update_catalog(catalog, second_draft());
  CHECK(catalog.entries == merged.entries);
  update_catalog(catalog, Story::from_source(first_draft));
  CHECK(catalog.entries.back().translation == "t8");
  CHECK_FALSE(catalog.entries.back().obsolete);
}

TEST_CASE("a catalog of an earlier draft plays, without what has changed") {
  DirectFlow flow = flow_in(translated(second_draft(), numbered(Story::from_source(first_draft))), "fr");
  CHECK(page_of(flow.advance()) == "t0\nHave you a horse?\n* Yes.\n* No.\n");
  CHECK(page_of(flow.choose(0)) == "Yes.\nt1\n* t2\n* t3\n");
  flow.choose(0);
  CHECK(flow.choose(1).text() == "t6\nThe landlord yawns, and then locks the door.\n");
}

TEST_CASE("a translation stays with its speaker, and needs review if another says the line") {
  const auto draft = [](std::string_view lines) { return Story::from_source(fmt::format("Far?\n{}End.\n", lines)); };
  MessageCatalog catalog = numbered(draft("Ready.\n"));
  update_catalog(catalog, draft("Ready. #speaker: Anna\n"));
  const std::string annas = catalog.entries[1].id;
  update_catalog(catalog, draft("Ready. #speaker: Boris\nReady. #speaker: anna\n"));
  CHECK(translations_of(catalog) == Strings{"t0", "", "t1", "t2"});
  CHECK(catalog.entries[2].id == annas);
  update_catalog(catalog, draft("Ready. #speaker: Boris\nReady. #speaker: Carl\n"));
  CHECK(translations_of(catalog) == Strings{"t0", "", "t1?", "t2"});
}

TEST_CASE("a merge marks a translation whose variable is gone, so that the rest still plays") {
  MessageCatalog catalog = catalog_of(Story::from_source("VAR g = 1\nReady.\nGo.\n"), "fr",
                                      {{"Ready.", "{g, select, 1 {Prête} other {Prêt}}."}, {"Go.", "Va."}});
  const Story renamed = Story::from_source("VAR sex = 1\nReady.\nGo.\n");
  const CatalogUpdate update = update_catalog(catalog, renamed);
  CHECK(update.to_review == 1);
  CHECK_THAT(update.warnings.at(0), Contains("{g} is no slot"));
  CHECK(flow_in(translated(renamed, catalog), "fr").advance().text() == "Ready.\nVa.\n");
}

TEST_CASE("a reviewer's status lasts until the source changes, and a pasted row counts") {
  const std::string name = GENERATE("fr.xlf", "fr.csv");
  MessageCatalog catalog = catalog_of(Story::from_source("The fire is low. #line:a\n"));
  catalog.entries.push_back(catalog.entries[0]);
  catalog.entries[1].translation = "Feu.";
  catalog.entries[1].status = "final";
  update_catalog(catalog, Story::from_source("The fire is low. #line:a\n"));
  catalog = MessageCatalog::parse(catalog.to_text(name), name);
  CHECK(translations_of(catalog) == Strings{"Feu."});
  CHECK(catalog.entries[0].status == "final");
  update_catalog(catalog, Story::from_source("The fire is out. #line:a\n"));
  CHECK(catalog.entries[0].status.empty());
}

TEST_CASE("a tag that ICU does not know is warned of") {
  MessageCatalog catalog{.language = "jp"};
  CHECK_THAT(update_catalog(catalog, Story::from_source("Hi.\n")).warnings.at(0), Contains("'jp'"));
}

TEST_CASE("a new language takes the ids of an older one") {
  MessageCatalog french = numbered(Story::from_source(first_draft));
  update_catalog(french, second_draft());
  MessageCatalog german{.language = "de"};
  update_catalog(german, second_draft(), &french);
  french.entries.pop_back();
  CHECK(std::ranges::equal(french.entries, german.entries, {}, &CatalogEntry::id, &CatalogEntry::id));
}

TEST_CASE("each format keeps all of an entry") {
  use_po_catalogs();
  const std::string name = GENERATE("fr-CA.po", "fr-CA.xlf", "fr-CA.csv");
  const MessageCatalog catalog{
      .language = "fr-CA",
      .entries = {
          {.id = "a b",
           .source = "=1+1 \"x\" <b>&",
           .translation = "'-é; {n}\nnext",
           .needs_review = true,
           .previous_source = "@old",
           .kind = "line",
           .knot = "inn.bar",
           .file = "my acts/one.ink",
           .line = 7,
           .speaker = "Ann",
           .comment = "One,\ntwo.",
           .context = "{n} is x",
           .translator_comment = "Unsure."},
          {.id = "b", .source = "New.", .kind = "choice"},
          {.id = "c", .source = "Gone.", .translation = "Parti.", .obsolete = true, .kind = "line", .knot = "inn"}}};
  const std::string text = catalog.to_text(name);
  INFO(text);
  for (const std::string& saved : {text, boost::replace_all_copy(text, "\n", "\r\n"),
                                   text.starts_with('\xEF') ? text.substr(3) : "\xEF\xBB\xBF" + text}) {
    const MessageCatalog read = MessageCatalog::parse(saved, name);
    CHECK(read.language == "fr-CA");
    CHECK(read.entries == catalog.entries);
  }
  CHECK_THAT(error_of([&] { MessageCatalog::parse(text + "\xE9t\xE9", name); }),
             Contains(name + ":") && Contains("not UTF-8"));
  CHECK_THAT(error_of([&] { MessageCatalog::parse(text + "x\"<", name); }),
             StartsWith("invalid_argument: " + name + ":"));
}

TEST_CASE("no cell of a CSV file is a formula") {
  const MessageCatalog catalog{.entries = {{.id = "-1", .source = "=A1", .translation = "+1", .comment = "@x"}}};
  CHECK_THAT(catalog.to_text("a.csv"), Contains(R"("'-1","'=A1","'+1")") && Contains(R"("'@x")"));
}

TEST_CASE("a spreadsheet may change the delimiter, the order and the columns, and add a title") {
  MessageCatalog catalog = MessageCatalog::parse(
      "\xEF\xBB\xBFThe \"Inn\", act 1, draft 2\r\n;;;;\r\nTranslation;Done by;Language;ID;Source\r\n;;;;\r\n"
      "\"Oui; \"\"bien\"\"\";Eve;\" fr \";x1;\"Yes, fine \"\r\n\r\n",
      "a.csv");
  update_catalog(catalog, Story::from_source("Yes, fine\n"));
  catalog = MessageCatalog::parse(catalog.to_text("a.csv"), "a.csv");
  REQUIRE(catalog.entries.size() == 1);
  CHECK(catalog.entries[0].id == "x1");
  CHECK(catalog.entries[0].translation == "Oui; \"bien\"");
  CHECK(catalog.entries[0].other_columns.at(0).second == "Eve");
}

TEST_CASE("an XLIFF tool may split a message, mark it up and approve it") {
  const MessageCatalog catalog = MessageCatalog::parse(
      R"(<x:xliff xmlns:x="urn:oasis:names:tc:xliff:document:2.0" version="2.0" srcLang="en" trgLang="fr">
<x:file id="f"><x:group id="g"><x:unit id="u">
<x:segment state="final" subState="troupe:review"><x:source>One.</x:source><x:target><x:mrk id="m">Un</x:mrk>.</x:target></x:segment>
<x:ignorable><x:source> </x:source></x:ignorable>
<x:segment><x:source>Two.</x:source><x:target><![CDATA[Deux.]]></x:target></x:segment>
</x:unit></x:group></x:file></x:xliff>)",
      "a.xlf");
  CHECK(catalog.entries == std::vector<CatalogEntry>{{.id = "u", .source = "One. Two.", .translation = "Un. Deux."}});
}

TEST_CASE("the check names what is missing, has the wrong slots or is broken") {
  CHECK(problems_of("{n}{if_n, select, yes {s} other {}} {g}").empty());
  CHECK(problems_of(" ") == Strings{"missing"});
  CHECK(problems_of("{n, plural, one {#} other {#s}}").empty());
  CHECK(problems_of("Some.") == Strings{"wrong slots", "wrong slots"});
  CHECK(problems_of("{n}{if_n, select, oui {s} other {}}") == Strings{"wrong slots"});
  CHECK(problems_of("#NAME?") == Strings{"missing"});
  for (const char* sound : {"{n, plural, other {#}}", "{n, plural, =0 {} =1 {} other {#}}",
                            "{n}{g, select, old_man {} other {}}", "{n}{g, select, child {} other {}}", "{n} '{'x'}'"})
    CHECK(problems_of(sound).empty());
  for (const char* wrong : {"{n, plural, =1 {un} other {#}}", "{n}{g, select, vieux {} other {}}", "{n}}"})
    CHECK(problems_of(wrong) == Strings{"wrong slots"});
  for (const char* broken : {"{n", "{nn}", "{n, plural, one {x}}", "{n, plural, un {x} other {y}}", "{n, nombre}",
                             "l'{n}", "{n} l'{n} d'ici"})
    CHECK(problems_of(broken) == Strings{"broken"});
  CHECK(problems_of(std::string(100'000, '{')) == Strings{"broken"});
}

TEST_CASE("a translation is broken if the story starts with it inside itself") {
  const Story story = Story::from_source(
      "LIST bag = (a), (b), c\nVAR hand = c\nVAR name = \"Ann\"\nVAR twin = \"Ann\"\n~ twin = name\n"
      "{bag} {hand} {name} {twin}\n");
  const auto broken = [&](const Phrasing& phrasing) {
    MessageCatalog catalog = catalog_of(story, "fr", phrasing);
    Strings sources;
    for (const CatalogProblem& problem : check_catalog(story, {&catalog, 1})) {
      if (problem.kind == CatalogProblem::Kind::Broken)
        sources.push_back(std::ranges::find(catalog.entries, problem.id, &CatalogEntry::id)->source);
    }
    return sources;
  };
  CHECK(broken({{"a", "x {bag}"}, {"b", "{name, select, Ann {{bag}} other {y}}"}}) == Strings{"a", "b"});
  CHECK(broken({{"c", "{hand}"}}) == Strings{"c"});
  CHECK(broken({{"Ann", "{name}"}}) == Strings{"Ann"});
  CHECK(broken({{"Ann", "{twin}"}}) == Strings{"Ann"});
  CHECK(broken({{"Ann", "{bag}"}, {"a", "{hand}"}, {"c", "{name}"}}) == Strings{"c"});
  CHECK(broken({{"Ann", "{bag}"}, {"a", "{hand}"}, {"b", "{hand}"}}).empty());
  CHECK(broken({{"c", "{bag}"}, {"a", "{bag, select, a {seul} other {x}}"}}).empty());

  MessageCatalog catalog = catalog_of(story, "fr", {{"a", "x {bag}"}, {"b", "y"}});
  CHECK_THROWS_WITH(translated(story, catalog), Catch::Contains("inside itself, since {bag} holds it"));
  CHECK(update_catalog(catalog, story).to_review == 1);
  CHECK(flow_in(translated(story, catalog), "fr").advance().text() == "a, y c Ann Ann\n");
}

TEST_CASE("a join is broken if it uses anything but its slots and a select on last") {
  const Story story = Story::from_source("LIST bag = (a), (b)\nVAR n = 2\n{bag} {n}\n");
  const auto joined_by = [&](const char* join) {
    return flow_in(translated(story, catalog_of(story, "fr", {{"{items}, {item}", join}})), "fr").advance().text();
  };
  CHECK(joined_by("{items}{last, select, yes { et } other {, }}{item}") == "a et b 2\n");
  CHECK(joined_by("{items, select, other {}}{item}") == "b 2\n");
  for (const char* join :
       {"{items} {n} {item}", "{items} {last} {item}", "{items}{n, plural, one {,} other {;}}{item}",
        "{items}{item, select, b { et } other {, }}{item}", "{items}{last, select, yes {{bag}} other {, }}{item}"})
    CHECK_THROWS_WITH(joined_by(join), Catch::Contains("a join can only print"));
}

TEST_CASE("a pseudo-translation replaces only its own") {
  MessageCatalog catalog = catalog_of(Story::from_source(first_draft), "fr", {{"Will you eat?", "Mangerez-vous ?"}});
  pseudo_translate(catalog, Story::from_source(first_draft));
  update_catalog(catalog, second_draft());
  CHECK(pseudo_translate(catalog, second_draft()) == 1);
  CHECK(entry_of(catalog, "Will you eat?").translation == "Mangerez-vous ?");
  CHECK(check_catalog(second_draft(), {&catalog, 1}).empty());
}

}  // namespace troupe::test
