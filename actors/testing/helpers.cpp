#include <algorithm>
#include <cstdlib>
#include <numeric>

#include <boost/lexical_cast/try_lexical_convert.hpp>
#include <fmt/core.h>

#include <troupe/testing.hpp>

namespace troupe::testing {
namespace {

std::optional<std::uint64_t> number_in_environment(const char* name) {
  const char* text = std::getenv(name);
  if (text == nullptr) return std::nullopt;
  std::int64_t number = 0;
  if (!boost::conversion::try_lexical_convert(text, number) || number < 1)
    throw Error(ErrorCode::InvalidArgument, fmt::format("{} is '{}'; set it to a number from 1 up", name, text));
  return number;
}

}  // namespace

std::vector<std::uint64_t> seeds(std::uint64_t count) {
  if (const auto only = number_in_environment("TROUPE_SEED")) return {*only};
  std::vector<std::uint64_t> all(number_in_environment("TROUPE_SEEDS").value_or(count));
  std::iota(all.begin(), all.end(), 1);
  return all;
}

std::string replay_hint(std::uint64_t seed) { return fmt::format("replay this run with TROUPE_SEED={}", seed); }

ScriptedBinding ScriptedBinding::returning(std::vector<Value> results) {
  return ScriptedBinding({.results = std::move(results)});
}

ScriptedBinding ScriptedBinding::always(Value result) {
  return ScriptedBinding({.results = {std::move(result)}, .repeats = true});
}

Value ScriptedBinding::operator()(Call& call, std::span<const Value> arguments) const {
  const std::size_t next = script_->repeats ? 0 : script_->calls.size();
  script_->calls.push_back({call.flow(), std::string(call.key()), {arguments.begin(), arguments.end()}});
  if (next < script_->results.size()) return script_->results[next];
  throw Error(ErrorCode::InvalidArgument, fmt::format("this is call {}, and its script has {} results; add another",
                                                      next + 1, script_->results.size()));
}

Pick pick(const Turn& turn, std::string_view text) {
  const auto exact = std::ranges::find(turn.choices, text, &Choice::text);
  if (exact != turn.choices.end()) return exact->pick;
  const auto mentions = [&](const Choice& choice) { return choice.text.find(text) != std::string::npos; };
  const auto found = std::ranges::count_if(turn.choices, mentions);
  if (found == 1) return std::ranges::find_if(turn.choices, mentions)->pick;
  throw Error(ErrorCode::InvalidArgument,
              fmt::format("{} choices match '{}'; name one of those in this turn: {}", found, text, describe(turn)));
}

std::string describe(const Turn& turn) {
  std::string text = fmt::format("({}{})", to_string(turn.status), turn.pick_refused ? ", pick refused" : "");
  const auto add_cues = [&](std::size_t position) {
    for (const Cue& cue : turn.cues) {
      if (cue.position == position) text += fmt::format("\n  cue {} {}", cue.name, to_string(Value(cue.arguments)));
    }
  };
  for (std::size_t index = 0; index < turn.lines.size(); ++index) {
    add_cues(index);
    text += "\n  " + turn.lines[index].text;
    for (const std::string& tag : turn.lines[index].tags) text += " #" + tag;
  }
  add_cues(turn.lines.size());
  for (const Choice& choice : turn.choices) text += "\n  * " + choice.text;
  if (turn.call) text += fmt::format("\n  call {} {}", turn.call->name, to_string(Value(turn.call->arguments)));
  if (!turn.error.empty()) text += "\n  error: " + turn.error;
  return text;
}

}  // namespace troupe::testing
