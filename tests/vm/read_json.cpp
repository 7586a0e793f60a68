#include "story/json_document.hpp"
#include "vm/support.hpp"

namespace troupe::test {
namespace {

std::string story_json(std::string_view content, int version = 21) {
  return fmt::format(R"({{"inkVersion":{},"root":[[{},"done",null],null],"listDefs":{{}}}})", version, content);
}

Turn play_json(std::string_view json, const LoadLimits& limits = {}) {
  return DirectFlow(Story::from_json(json, limits)).advance();
}

std::string refusal_of(std::string_view json, const LoadLimits& limits = {}) {
  return error_of([&] { Story::from_json(json, limits); });
}

std::string nested_json(std::size_t levels) {
  std::string content = std::string(levels, '[') + R"("^Deep.")";
  while (levels-- > 0) content += ",null]";
  return story_json(content);
}

}  // namespace

TEST_CASE("versions 18 to 21 play, with either form of tag") {
  for (int version = 18; version <= 21; ++version) {
    const Turn turn = play_json(story_json(R"("^Hi ",{"#":"old"},"#","^new","/#","\n")", version));
    CHECK(turn.lines == std::vector<Line>{{"Hi", {"old", "new"}}});
  }
  CHECK_THAT(refusal_of(story_json("1", 17)), StartsWith("bad_story") && Contains("17 is too old"));
  CHECK_THAT(refusal_of(story_json("1", 22)), StartsWith("bad_story") && Contains("22 is too new"));
}

TEST_CASE("a byte-order mark, white space and unknown keys make no difference") {
  CHECK(play_json("\xEF\xBB\xBF" + story_json(R"("^Hi")")).text() == "Hi\n");
  CHECK(play_json("{\r\n\t\"root\": [\"^Hi\", \"end\", null],\r\n\t\"by\": 1, \"inkVersion\": 20\r\n}\r\n").text() ==
        "Hi\n");
}

TEST_CASE("JSON loads up to the limits on nesting and size, and is refused past them") {
  // The document, the root and its first container are three levels.
  CHECK(play_json(nested_json(LoadLimits{}.nesting - 3)).text() == "Deep.\n");
  CHECK_THAT(refusal_of(nested_json(LoadLimits{}.nesting - 2)), StartsWith("limit") && Contains("LoadLimits::nesting"));
  const std::string json = story_json(R"("^Hi")");
  CHECK(refusal_of(json, {.file_bytes = json.size()}) == "none");
  CHECK_THAT(refusal_of(json, {.file_bytes = json.size() - 1}), StartsWith("limit") && Contains("file_bytes"));
}

TEST_CASE("a member is found in an object of any size, and the last of two counts") {
  for (const int size : {2, 32, 33, 100}) {
    std::string json = R"({"k\u0031":"first")";
    for (int key = size - 1; key > 0; --key) json += fmt::format(R"(,"k{}":"\n{}")", key, key);
    json += '}';
    const story::JsonDocument document(json, {}, ErrorCode::BadStory);
    for (int key = 1; key < size; ++key)
      REQUIRE(document.root().find(fmt::format("k{}", key))->text() == fmt::format("\n{}", key));
    CHECK(document.root().find("k") == nullptr);
  }
}

TEST_CASE("JSON that is cut short anywhere is refused") {
  const std::string json = story_json(R"("^Hi","ev",1.5,true,"/ev")");
  for (std::size_t size = 1; size < json.size(); ++size) {
    CHECK_THAT(refusal_of(json.substr(0, size)), StartsWith("bad_story") && Contains("cut short at line 1"));
  }
}

TEST_CASE("JSON that is not a playable story is refused, and the place is named") {
  const std::vector<std::pair<std::string, std::string>> faults{
      {"{\n  oops", "line 2, column 3"},
      {story_json("\"^\xFF\""), "another encoding"},
      {std::string("\xFF\xFE{\0}\0", 6), "another encoding"},
      {"", "the file is empty"},
      {"{},", "not valid JSON at line 1, column 3"},
      {R"({"inkVersion":21,"root":[null],"listDefs":{"L":{"a":1,"a":2}}})", "'a' is declared twice"},
      {"[1]", "not compiled ink"},
      {R"({"name": "package"})", "not compiled ink"},
      {R"({"inkVersion": "21", "root": [null]})", "at /inkVersion: expected a 32-bit integer"},
      {R"({"inkVersion": 21, "root": []})", "at /root: expected a container"},
      {story_json(R"("^a","frobnicate")"), "at /root/0/1: expected text or an ink command"},
      {story_json(R"({"?": 1})"), "at /root/0/0: expected an ink instruction"},
      {story_json("4294967296"), "expected a 32-bit integer"},
      {story_json(R"({"->": "gone"})"), "at 0.0: the path 'gone' leads nowhere"},
      {story_json(R"({"*": "0.0", "flg": 0})"), "is not a container"},
      {story_json(R"("ev",{"list": {"tools.axe": 1}},"/ev")"), "no LIST declares the item 'tools.axe'"},
      {story_json(R"("#","^@local","/#")"), "kept the directive '#@local' as a plain tag"},
      {story_json(R"json({"#": "@was(old)"})json", 20), "kept the directive '#@was(old)' as a plain tag"},
  };
  for (const auto& [json, message] : faults) CHECK_THAT(refusal_of(json), StartsWith("bad_story") && Contains(message));
  CHECK(refusal_of(story_json(R"("#","^@locally","/#")")) == "none");
}

TEST_CASE("instructions in an order that no compiler writes fault their flow") {
  for (const char* content : {R"("ev","+","/ev")", R"("/str")", R"("~ret")", R"("ev",1,"seq","/ev")",
                              R"({"->": "$r", "var": true})", R"("ev",1,"/ev",{"*": "0", "flg": 2})"}) {
    INFO(content);
    CHECK(play_json(story_json(content)).status == Status::Faulted);
  }
}

TEST_CASE("a story with any one byte changed is refused or plays to a stop") {
  const std::string json = compile_text(
                               "LIST l = a, (b)\nVAR x = 1\n-> k\n=== k\n{f(x)} {~p|q} {l + 1} # t\n"
                               "* {x} s [u] v\n* ->\n- -> END\n=== function f(ref n)\n~ return n * 2\n",
                               "story.ink")
                               .json;
  std::size_t played = 0;
  for (std::size_t at = 0; at < json.size(); ++at) {
    for (const char replacement : {'0', '3', '^'}) {
      std::string damaged = json;
      damaged[at] = replacement;
      if (refusal_of(damaged) != "none") continue;
      DirectFlow flow = direct(Story::from_json(damaged)).limits({.step_jumps = 1000}).start().spawn();
      if (flow.advance().status == Status::Choosing) flow.choose(0);
      REQUIRE(flow.status() != Status::Ready);
      ++played;
    }
  }
  CHECK(played > 100);
}

}  // namespace troupe::test
