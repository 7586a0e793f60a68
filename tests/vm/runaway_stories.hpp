#pragma once

// Stories that never finish their first step, each in another way. The tests run them under small limits, and
// `runaways_bench` under the default ones.

#include <string>
#include <vector>

#include <fmt/core.h>

#include <troupe/direct.hpp>
#include <troupe/timer.hpp>

namespace troupe::test {

struct Runaway {
  std::string name;
  std::string source;
  Pace pace = Pace::Turn;
};

/// `scale` is how many times a long string is doubled; other sizes follow from it.
inline std::vector<Runaway> runaway_stories(int scale) {
  const auto times = [](int count, const std::string& pattern) {
    std::string text;
    for (int index = 0; index < count; ++index) text += fmt::format(fmt::runtime(pattern), index);
    return text;
  };
  const auto loop = [](const std::string& before, const std::string& body, const std::string& after = "") {
    return "INCLUDE troupe.ink\nEXTERNAL echo(x)\nEXTERNAL act(x)\nEXTERNAL sound(x)\nEXTERNAL timer_start(s)\n"
           "VAR v = 0\nVAR w = 0\nVAR i = 0\nVAR s = \"a\"\nVAR f = 1.5\n" +
           before + "\n- (again)\n" + body + "\n-> again\n" + after;
  };
  const int many = 1 << (scale / 2);
  const std::string long_string = times(scale, "~ s += s\n");
  const auto filled = [](int count, const std::string& value) {
    return fmt::format("- (fill)\n~ v = troupe_push(v, {0})\n~ w = troupe_push(w, {0})\n~ i++\n{{i < {1}: -> fill}}\n",
                       value, count);
  };
  const std::string long_array = filled(many * 8, "i");
  const auto list_of = [&](int items) { return "LIST L = " + times(items - 1, "(l{}), ") + "last\n"; };
  const auto deep = [&](const std::string& body) {
    return loop("", fmt::format("-> down({}) ->", many),
                "=== down(n)\n{n > 0: -> down(n - 1) ->}\n- (spin)\n" + body + "\n-> spin\n");
  };
  const std::string big_frame = times(many, "~ temp t{0} = {0}\n");
  return {
      {"nothing", loop("", "")},
      {"count", loop("", "~ i++")},
      {"straight code", loop("", times(many, "~ i = i * 3 + {}\n"))},
      {"a straight function", loop("", "~ work()", "=== function work\n" + times(many, "~ i += {}\n"))},
      {"branches not taken", loop("", times(many, "{{i == -1 - {}: -> END}}\n"))},
      {"tunnels", loop("", "-> t ->", "=== t\n->->\n")},
      {"fallbacks", loop("", "+ -> again")},
      {"sequences", loop("", "{&||}{~|||||||}")},
      {"floats", loop("", "~ f = f * 1.0001 + 0.5")},
      {"powers and remainders", loop("~ w = POW(10, 37)", "~ f = POW(w % 0.37, 1.7)")},
      {"random numbers", loop("", "~ i = RANDOM(1, 6)")},
      {"an unset temporary", loop("{false:\n~ temp t = 1\n}", "~ i = t")},
      {"a ref into a large frame",
       loop(big_frame + "~ temp last = 0", "~ bump(last)", "=== function bump(ref x)\n~ x++\n")},
      {"short lines", loop("", "a")},
      {"long lines", loop(long_string, "{s}")},
      {"one line", loop("", "a<>")},
      {"one line, stepped by line", loop("", "~ i++\na\n<>"), Pace::Line},
      {"blanks", loop("~ s = \" \"\n" + long_string, "{s}")},
      {"printed floats", loop("", "~ s = \"{f / 7}\"")},
      {"tags", loop("", "# a")},
      {"choices", loop("", "<- offer", "=== offer\n+ [a # b] -> END\n")},
      {"guards in a deep stack", deep("~ n++\n{i > 0:\n+ [a] -> END\n}")},
      {"guards, by line", loop("", "{i > 0:\n+ [a] -> END\n}\na\n<>"), Pace::Line},
      {"choices in a deep stack", deep("<- offer") + "=== offer\n+ [a] -> END\n"},
      {"threads in a deep stack", deep("<- idle") + "=== idle\n-> DONE\n"},
      {"glue in a deep stack, by line", deep("a\n<>"), Pace::Line},
      {"actions in a deep stack", deep("~ act(0)")},
      {"recursion with temporaries",
       loop("", "~ down()", "=== function down\n" + times(100, "~ temp t{0} = {0}\n") + "~ down()\n")},
      {"recursion with strings", loop(long_string, "~ down(s)", "=== function down(x)\n~ down(\"b\" + x)\n")},
      {"operands left behind", loop("", "-> t(-> u)", "=== t(-> x)\n-> x(1, 2, 3)\n=== u\n-> again\n")},
      {"doubled strings", loop("", "~ s += s")},
      {"appended strings", loop("", "~ s += \"b\"")},
      {"copied strings", loop(long_string, "~ v = \"b\" + s")},
      {"many long strings in a row", loop(long_string + times(many, "~ temp t{0} = \"{0}\" + s\n"), "")},
      {"short strings", loop("", "~ v = \"{i}\" + s")},
      {"searched strings", loop(long_string + "~ w = s + \"b\"\n~ s += s", "~ v = s ? w")},
      {"searched for a short one",
       loop(times(7, "~ s += s\n") + "~ w = s + \"b\" + s\n" + times(scale - 7, "~ s += s\n"), "~ v = s ? w")},
      {"small lists", loop(list_of(64), "~ v = LIST_RANGE(LIST_INVERT(L + 1) + L, 2, 60)\n~ w = LIST_MAX(v)")},
      {"printed lists", loop(list_of(64), "~ s = \"{L}\"")},
      {"large lists",
       loop(list_of(many) + "LIST M = (m)", "~ v = LIST_INVERT(L + M) + LIST_RANDOM(L) + L - l7\n~ w = v + 1")},
      {"pushed numbers", loop("", "~ v = troupe_push(v, 1)")},
      {"pushed longer strings", loop("", "~ s = \"b\" + s\n~ v = troupe_push(v, s)")},
      {"pushed one long string", loop(long_string, "~ v = troupe_push(v, s)")},
      {"pushed into itself", loop("", "~ v = troupe_push(v, v)")},
      {"pushed into itself, and printed", loop("", "~ v = troupe_push(v, v)\n~ s = \"{v}\"")},
      {"removed from an array", loop(long_array, "~ w = troupe_remove(v, 7)")},
      {"keys", loop(long_array, "~ w = troupe_keys(v)")},
      {"keys that are kept", loop(long_array, "~ down()", "=== function down\n~ temp k = troupe_keys(v)\n~ down()\n")},
      {"compared arrays",
       loop(long_array + "~ w = troupe_push(troupe_remove(w, 0), 0)\n~ v = troupe_push(troupe_remove(v, 0), 0)",
            "~ i = v == w")},
      {"long keys", loop(long_string + "~ v = troupe_set(v, s + \"b\", 0)\n~ w = s + \"c\"", "~ i = troupe_has(v, w)")},
      {"printed arrays", loop(long_array, "~ s = \"{v}\"")},
      {"closures", loop("", "~ i = troupe_call(troupe_bind(-> same, i))", "=== function same(x)\n~ return x\n")},
      {"waits that never wait", loop("", "-> wait_until(-> yes) ->", "=== function yes\n~ return true\n")},
      {"an endless condition", loop("", "-> wait_until(-> no) ->", "=== function no\n~ return no() + no()\n")},
      {"offers that expire at once",
       loop("", "<- offer_until(-> yes, -> again)\n+ [a] -> END\n-", "=== function yes\n~ return true\n")},
      {"bindings", loop("", "~ i = echo(i)")},
      {"bindings with long strings", loop(long_string, "~ v = echo(s)")},
      {"bindings with arrays", loop(long_array, "~ w = echo(v)")},
      {"bindings whose results are kept",
       loop(long_string, "~ down()", "=== function down\n~ temp k = echo(s)\n~ down()\n")},
      {"actions", loop("", "~ act(0)\n~ i++")},
      {"timers", loop("", "~ v = timer_start(5)")},
      {"cues", loop("", "~ sound(1)")},
      {"cues with long strings", loop(long_string, "~ sound(s)")},
      {"lines and values together", loop("", "~ s = \"b\" + s\n~ v = troupe_push(v, s)\n{s}")},
  };
}

/// Gives a builder the bindings that those stories call.
auto start_for_runaways(auto builder) {
  return builder.pure("echo", [](const Value& value) { return value; })
      .action("act", [](const Value& /*value*/) {})
      .cue("sound")
      .kind(Timer{})
      .start();
}

}  // namespace troupe::test
