#pragma once

#include <algorithm>
#include <map>
#include <random>
#include <string>
#include <vector>

namespace troupe::test {

/// Writes a random story that compiles, and that ends: its knots stop after a few visits, and recursion is counted.
class StoryWriter {
public:
  explicit StoryWriter(std::uint32_t seed) : random_(seed) {}

  /// Each part loses the forms that would lead back to it, or that ink does not allow there.
  std::string story() {
    std::string source = R"(INCLUDE troupe.ink
EXTERNAL ask(n)
LIST items = a, (b), c
LIST moods = (calm), cross = 5, glad
VAR x = 1
VAR f = 0.5
VAR s = ""
VAR bag = 0
VAR way = -> other
VAR fuel = 12
-> knot
)";
    source += expand("=== knot\n~ fuel--\n{fuel < 0: -> END}\n~ temp t = x\n@block@weave@block-> @onward\n");
    source += expand("=== other\n~ temp t = 2\n@block@weave-> last\n= last\n~ temp t = 3\n- (label) @block-> knot\n");
    source += "=== bare\n+ ->\n- -> other\n";
    drop({"-> tunnel(@variable) ->\n", "<- thread(@number)\n"});
    source += expand("=== tunnel(ref t)\n@block@weave@exit\n");
    source += expand("=== thread(t)\n@block+ offer @text\n{t} -> knot\n");
    drop({"-> deep(2) ->\n"});
    source += expand("=== deep(t)\n{t > 0: -> deep(t - 1) ->}\n@block->->\n");

    // A function may be called inside a string, where nothing may wait.
    drop({"@text {ask(@number)} @text\n", "~ t = @number + ask(x)\n", "line #{ask(t)} tag\n", "~ x = waiter(t) % 9\n"});
    source += expand("=== function waiter(t)\n@block{ask(t)}\n@block~ return t + 1\n");
    drop({"middle(@variable)"});
    source += expand("=== function middle(ref t)\n@block");
    drop({"inner(@number)", "~ @call\n", "{@call}", "@number * inner(1) % 7",
          "{troupe_call(troupe_bind(-> inner, t))}"});
    return source + expand("=== function inner(t)\n@block~ return x\n");
  }

private:
  void drop(std::initializer_list<std::string_view> unwanted) {
    for (auto& [name, forms] : rules_)
      std::erase_if(forms, [&](const std::string& form) { return std::ranges::count(unwanted, form) > 0; });
  }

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
       {"-> tunnel(@variable) ->\n", "<- thread(@number)\n", "-> deep(2) ->\n", "@text {ask(@number)} @text\n",
        "~ t = @number + ask(x)\n", "line #{ask(t)} tag\n", "~ x = waiter(t) % 9\n", "~ @call\n", "~ @change\n",
        "~ @change\n", "{@test:\n@block- else:\n@block}\n", "{x:\n- 0: @text\n- 1:\n@block- else: @text\n}\n",
        "{@order:\n- @text\n- one\n@block- @text\n}\n", "# alone\n", "<>\n", "@text # tag {x}\n", "@text\n", "@text\n",
        "line\n"}},
      {"change",
       {"x = (x + @number) % 9", "t = (t + @number) % 9", "f = f / 3 + x", "s = \"{@number} \"", "items = @list",
        "moods++", "moods += glad", "way = -> other.last", "way = -> bare", "SEED_RANDOM(@number)",
        "bag = troupe_push(troupe_array(), @value)", "bag = troupe_set(troupe_map(), s, @value)",
        "bag = troupe_set(troupe_record(\"Box\"), \"in\", @value)", "x = 2"}},
      {"weave",
       {"* pick @text [in] @text\n@block+ {@test} [@text]\n+ ->\n-\n", "+ sticky # offer\n@block-\n",
        "+ outer @text\n@block* * [inner @text]\n@block+ + {@test} also #late [#early]\n+ + ->\n- - @text\n"
        "* {@test} {@test} once\n- @text\n",
        ""}},
      {"onward", {"way", "other.last.label", "other"}},
      {"exit", {"->-> knot", "->->", "->->"}},
      {"order", {"stopping", "shuffle", "once", "shuffle once", "cycle"}},
      {"text", {"@piece @piece", "@piece@piece  @piece", "@piece", "word"}},
      {"piece",
       {"{@number}", "{@call}", "{@test:@text|@text}", "{&one.|@text}", "{~one.|two|three}", "{!once.|@text}",
        "{@value}", "{troupe_call(troupe_bind(-> inner, t))}", "{troupe_length(bag)}", "<>", "café", "text"}},
      {"value", {"@list", "moods", "f", "s", "t"}},
      {"list", {"LIST_INVERT(items)", "items + c", "items - b", "LIST_RANDOM(LIST_ALL(items))", "()", "items"}},
      {"test", {"@number > 2", "items ? a", "s == \"\" or f > 2", "x % 2"}},
      {"number",
       {"RANDOM(1, 6)", "knot", "bare", "other.last.label", "TURNS()", "CHOICE_COUNT()", "TURNS_SINCE(-> other)",
        "LIST_COUNT(@list)", "@number * inner(1) % 7", "t", "x"}},
      {"variable", {"t", "x"}},
      {"call", {"middle(@variable)", "inner(@number)", "INT(f)"}},
  };
};

}  // namespace troupe::test
