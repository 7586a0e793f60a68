#include <algorithm>
#include <random>

#include "vm/support.hpp"

namespace troupe::test {
namespace {

/// Writes a random story that compiles, and that ends: its knots stop after a few visits, and nothing recurses.
class StoryWriter {
public:
  explicit StoryWriter(std::uint32_t seed) : random_(seed) {}

  std::string story() {
    std::string source = "LIST items = a, (b), c\nVAR x = 1\nVAR s = \"\"\nVAR fuel = 12\n-> knot\n";
    source += expand("=== knot\n~ fuel--\n{fuel < 0: -> END}\n~ temp t = x\n@block@weave@block-> other\n");
    source += expand("=== other\n@block@weave-> knot\n");
    rules_["statement"].erase(rules_["statement"].begin(), rules_["statement"].begin() + 2);
    source += expand("=== tunnel\n@block@weave->->\n=== thread\n@block+ offer @text\n-> knot\n");

    rules_["call"] = {"inner()"};
    source += expand("=== function middle\n@block");
    rules_["call"] = {"x"};
    std::erase(rules_["statement"], "~ @call\n");
    source += expand("=== function inner\n@block~ return x\n");
    return source;
  }

private:
  /// Replaces each `@rule` with one of its forms. Deep down that is the last form, which must not recurse.
  std::string expand(std::string_view pattern, int depth = 0) {
    const std::size_t at = pattern.find('@');
    if (at == std::string_view::npos) return std::string(pattern);
    const std::size_t end = std::min(pattern.find_first_not_of("abcdefghijklmnopqrstuvwxyz", at + 1), pattern.size());
    const std::vector<std::string>& forms = rules_.at(std::string(pattern.substr(at + 1, end - at - 1)));
    std::string text(pattern.substr(0, at));
    text += expand(depth > 5 ? forms.back() : forms[random_() % forms.size()], depth + 1);
    return text + expand(pattern.substr(end), depth);
  }

  std::mt19937 random_;
  std::map<std::string, std::vector<std::string>> rules_{
      {"block", {"@statement@statement@statement", "@statement@statement", "@statement"}},
      {"statement",
       {"-> tunnel ->\n", "<- thread\n", "~ @call\n", "~ x = (x + @number) % 9\n", "~ s = \"{@number} \"\n",
        "~ items = LIST_INVERT(items)\n", "{@test:\n@block- else:\n@block}\n", "# alone\n", "<>\n", "@text # tag {x}\n",
        "@text\n", "line\n"}},
      {"weave", {"* pick @text [in] @text\n@block+ {@test} [@text]\n+ ->\n-\n", "+ sticky # offer\n@block-\n", ""}},
      {"text", {"@piece @piece", "@piece@piece  @piece", "@piece", "word"}},
      {"piece",
       {"{@number}", "{@call}", "{@test:@text|@text}", "{&one.|@text}", "{~one.|two|three}", "{items}", "{s}", "<>",
        "text"}},
      {"test", {"@number > 2", "items ? a", "x % 2"}},
      {"number", {"RANDOM(1, 6)", "knot", "TURNS()", "CHOICE_COUNT()", "TURNS_SINCE(-> other)", "x"}},
      {"call", {"middle()", "inner()"}},
  };
};

}  // namespace

TEST_CASE("generated stories say the same by line as by turn") {
  std::size_t picks_made = 0;
  for (std::uint32_t seed = 1; seed <= 400; ++seed) {
    const std::string source = StoryWriter(seed).story();
    INFO("seed " << seed << ":\n" << source);
    const Story story = Story::from_source(source);
    const auto pick = [&picks_made, random = std::minstd_rand(seed)](std::size_t count) mutable {
      ++picks_made;
      return std::optional<std::size_t>(random() % count + 1);
    };
    REQUIRE(transcript_of(story, Pace::Line, pick) == transcript_of(story, Pace::Turn, pick));
  }
  CHECK(picks_made > 4000);
}

}  // namespace troupe::test
