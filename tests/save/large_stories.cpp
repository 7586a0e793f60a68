// What makes a large story quick to save and restore must change nothing that a user sees.

#include <fmt/core.h>

#include "core/story_data.hpp"
#include "save/identities.hpp"
#include "support.hpp"

namespace saves {

TEST_CASE("a flow's variables load alike from Troupe's own text and from any other spelling") {
  const std::string source =
      "LIST id = a, (b)\nVAR count = 0\nVAR flag = false\nVAR least = 0\nVAR name = \"\"\nVAR off = true\n"
      "VAR real = 0.0\n~ count = 12\n~ flag = true\n~ least = -2147483647 - 1\n~ id += a\n~ off = false\n"
      "~ real = 2.5\n* [On]\n";
  DirectFlow flow(story_of(source));
  flow.advance();
  flow.set("name", R"(a\"},"off":{"Int":3}],\)");
  const std::string save = flow.save_flow_state().json;
  for (const std::string& text :
       {save, ' ' + save, with(save, R"("Int":12)", R"("Int": 12)"), with(save, R"("Int":12)", R"("Int":12.0)")}) {
    const Resumed resumed(source, text);
    CHECK(resumed.flow.variables() == flow.variables());
    CHECK(resumed.flow.save_flow_state().json == save);
  }

  const auto refusal = [&](const std::string& text) { return error_of([&] { Resumed(source, text); }); };
  for (const char* number : {"012", "2147483648", "+1", "-", "1x", ""})
    CHECK(refusal(with(save, R"("Int":12)", std::string(R"("Int":)") + number)).has_value());
  for (std::size_t size = 1; size < save.size(); ++size) {
    const std::optional<Error> cut = refusal(save.substr(0, size));
    REQUIRE(cut.has_value());
    CHECK_THAT(cut->what(), Catch::Contains(fmt::format("column {};", size + 1)));
  }
  CHECK(code_of([&] { Resumed(source, save, {.limits = {.file_bytes = save.size() - 1}}); }) == ErrorCode::Limit);
}

TEST_CASE("each id of a story with many knots finds the first mark that has it, and its place survives an edit") {
  std::string source = "-> room299\n=== function twice(n)\n~ return 2 * n\n";
  for (int room = 0; room < 300; ++room)
    source += fmt::format("=== room{0}\nRoom {0} is {{twice({0})}} {{&cold|dark}}.\n* [Wait {0}] -> room{0}\n", room);
  const Story story = story_of(source);
  const save::Identities& identities = detail::StoryAccess::data(story).identities();
  std::map<DefinitionId, save::MarkId> first;
  for (save::MarkId mark = 0; mark < identities.marks.size(); ++mark)
    REQUIRE(identities.find(identities.id(mark)) == first.try_emplace(identities.id(mark), mark).first->second);
  CHECK(identities.find(save::numbered_id('l', UINT32_MAX)) == story::none);
  CHECK(identities.find(save::numbered_id('?', 0)) == story::none);

  const Resumed resumed(with(source, "Wait 299", "Wait, 299!"), saved_after(source, {}));
  CHECK(offered(resumed.flow.last_turn()) == Texts{"Wait, 299!"});
}

TEST_CASE("a CONST string is stored once, however many uses it has") {
  const std::string text(20'000, 'a');
  std::string source = "CONST LONG = \"" + text + "\"\nVAR held = \"\"\n";
  for (int use = 0; use < 500; ++use) source += "~ held = LONG\n";
  source += "{LONG}\n* [On]\n";
  const Story story = story_of(source);
  std::map<const char*, std::size_t> stored;
  for (const story::Literal& literal : detail::StoryAccess::data(story).script.program.literals)
    stored[literal.text.data()] = literal.text.size();
  std::size_t bytes = 0;
  for (const auto& [start, size] : stored) bytes += size;
  CHECK(bytes < 2 * text.size());

  DirectFlow flow(story);
  CHECK(flow.advance().text() == text + '\n');
  CHECK(Resumed(story, flow.save_flow_state().json).flow.get("held") == text);
  // JSON has no way to share it.
  CHECK(code_of([&] { compile_text(source, "main.ink", {.limits = {.file_bytes = 100'000}}); }) == ErrorCode::Limit);
}

}  // namespace saves
