#include <map>

#include "game.hpp"

namespace c_api {
namespace {

/// An engine's own files, and what the compiler said of them.
struct Pack {
  troupe_code load(const char* path, Story& story) {
    return story.from([&](auto** made) { return troupe_story_load(path, &options, made); });
  }

  static troupe_code read(void* user, const char* path, troupe_value* bytes) {
    const auto& all = static_cast<Pack*>(user)->files;
    if (path == std::string_view("locked.ink")) return troupe_fail("the pack is locked");
    const auto found = all.find(path);
    return found == all.end() ? TROUPE_OK : troupe_value_set_string(bytes, found->second.data(), found->second.size());
  }

  static void hear(void* user, const troupe_diagnostic* found) {
    static_cast<Pack*>(user)->heard.push_back(std::to_string(found->severity) + ' ' + found->file + ':' +
                                              std::to_string(found->line));
  }

  std::map<std::string, std::string> files;
  std::vector<std::string> heard = {};
  troupe_story_options options{.size = sizeof options, .user = this, .read_file = read, .on_diagnostic = hear};
};

}  // namespace

TEST_CASE("a story and its includes come from the engine's own files") {
  Pack pack{{{"tales/main.ink", "# title\nINCLUDE café.ink\nTODO: more\n-> inn"},
             {"tales/café.ink", "VAR gold = 1\nEXTERNAL ring()\n== inn\n# warm\n{ring()} -> END"}}};
  Story story;
  must(pack.load("tales/main.ink", story));
  CHECK(pack.heard == std::vector<std::string>{"2 tales/main.ink:3"});

  const Value names;
  const auto listed = [&](troupe_code code) { return must(code), json_of(names); };
  CHECK(listed(troupe_story_variables(story, names)) == R"(["gold"])");
  CHECK(listed(troupe_story_knots(story, names)) == R"(["inn"])");
  CHECK(listed(troupe_story_externals(story, names)) == R"(["ring"])");
  CHECK(listed(troupe_story_tags(story, nullptr, names)) == R"(["title"])");
  CHECK(listed(troupe_story_tags(story, "inn", names)) == R"(["warm"])");

  must(troupe_compile("tales/main.ink", &pack.options, names));
  pack.files["main.json"] = troupe_value_string(names, nullptr);
  must(pack.load("main.json", story));
  CHECK(listed(troupe_story_knots(story, names)) == R"(["inn"])");
  must(story.from([&](auto** made) {
    return troupe_story_from_json(pack.files["main.json"].c_str(), TROUPE_TO_NUL, nullptr, made);
  }));
}

TEST_CASE("the engine's paths keep their scheme, and take either slash") {
  Pack pack{{{"res://tales/main.ink", "INCLUDE ../top.ink\nINCLUDE troupe.ink"},
             {"res://top.ink", "TODO: top"},
             {"user://main.ink", "INCLUDE ../top.ink"},
             {"Assets/Ink/main.ink", "INCLUDE a.ink"},
             {"Assets/Ink/a.ink", "Hi."}}};
  Story story;
  must(pack.load("res://tales/main.ink", story));
  CHECK(pack.heard == std::vector<std::string>{"2 res://top.ink:1"});
  CHECK_THAT(outcome(pack.load("user://main.ink", story)), Contains("there is no file user://../top.ink"));
  must(pack.load("Assets\\Ink\\main.ink", story));
}

TEST_CASE("a story that cannot be had gives its cause") {
  Pack pack{{{"bad.ink", "Hello.\n-> nowhere"}, {"outer.ink", "INCLUDE locked.ink"}, {"long.ink", "Hello, hello."}}};
  Story story;
  CHECK_THAT(outcome(pack.load("bad.ink", story)), Contains("bad_story: bad.ink:2:"));
  CHECK(pack.heard == std::vector<std::string>{"0 bad.ink:2"});
  CHECK(story == nullptr);
  CHECK_THAT(outcome(pack.load("none.ink", story)), Contains("io: ") && Contains("none.ink"));
  CHECK_THAT(outcome(pack.load("outer.ink", story)), Contains("outer.ink:1:") && Contains("the pack is locked"));
  pack.files["a.ink.txt"] = "Hello.";
  CHECK_THAT(outcome(pack.load("a.ink.txt", story)), Contains("a.ink.txt: ") && Contains("a name that ends in .ink"));
  pack.options.most_bytes = 5;
  CHECK(pack.load("long.ink", story) == TROUPE_LIMIT);
  pack.options.read_file = nullptr;
  CHECK(pack.load("long.ink", story) == TROUPE_IO);
}

}  // namespace c_api
