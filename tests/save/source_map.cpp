#include "support.hpp"

namespace saves {

TEST_CASE("the source map has each line and choice, with its place and an id that outlasts other edits") {
  const auto map_of = [](const std::string& opening) {
    const auto inn = [](const std::filesystem::path&) {
      return "== inn\n= bar\n* {gold > 1} Pay[ up] at once. #line:pay\n  Yes.\n  Yes.\n- -> END";
    };
    return Story::from_source(
               "INCLUDE places/inn.ink\nVAR gold = 0\n" + opening + "You have {gold} {gold: coins|coin}.",
               "/home/writer/game/main.ink", {.resolver = inn})
        .source_map();
  };
  const std::vector<SourceEntry> map = map_of("");
  Texts rows;
  for (const SourceEntry& entry : map) {
    rows.push_back(entry.file + ':' + std::to_string(entry.line) + " [" + entry.knot + "] " +
                   (entry.kind == SourceEntry::Kind::Choice ? "* " : "") + entry.text);
  }
  CHECK_THAT(rows, Catch::Equals(Texts{"main.ink:3 [] You have {...} { coins|coin}.",
                                       "places/inn.ink:3 [inn.bar] * Pay up", "places/inn.ink:3 [inn.bar] at once.",
                                       "places/inn.ink:4 [inn.bar] Yes.", "places/inn.ink:5 [inn.bar] Yes."}));
  CHECK(map.at(2).id == "pay");
  CHECK(map.at(3).id != map.at(4).id);
  const std::vector<SourceEntry> longer = map_of("A new line.\n");
  for (std::size_t index = 0; index < map.size(); ++index) CHECK(longer.at(index + 1).id == map[index].id);
}

}  // namespace saves
