#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include <catch2/catch.hpp>
#include <fmt/core.h>

#include <troupe/direct.hpp>

namespace troupe::test {

using Catch::Contains;
using Catch::StartsWith;

/// The error that `call` throws, as `code: message`; or "none".
std::string error_of(const auto& call) {
  try {
    call();
  } catch (const Error& error) {
    return fmt::format("{}: {}", to_string(error.code()), error.what());
  }
  return "none";
}

inline Turn first_turn(std::string_view source, const Limits& limits = {}) {
  return direct(Story::from_source(source)).limits(limits).fallback().start().spawn().advance();
}

inline std::string with_tags(std::string text, const std::vector<std::string>& tags) {
  for (const std::string& tag : tags) text.append(text.empty() ? "# " : " # ").append(tag);
  return text;
}

/// A flow in a world of its own, in which `ask` is an async call.
inline DirectFlow flow_for(const Story& story) {
  return direct(story).policy(WorldPolicy::isolated()).async("ask").fallback().start().spawn({.seed = 1});
}

/// Plays a story, and tells it as the comments at the end of each file in tests/stories do.
/// `pick` is given the number of choices, and answers with one of them from 1, or with nothing to stop.
/// `after_step` may replace the flow with one that stands at the same place.
std::string transcript_of(const Story& story, Pace pace, auto pick,
                          const std::function<void(DirectFlow&)>& after_step = {}) {
  DirectFlow flow = flow_for(story);
  std::string transcript;
  std::string warnings;
  const auto tell = [](std::string& out, std::string_view kind, std::string_view text) {
    out += fmt::format("// {}: {}\n", kind, text.substr(0, text.find("\n  at ")));
  };
  for (Turn turn = flow.advance(pace);;) {
    if (after_step) {
      after_step(flow);
      turn = flow.last_turn();
    }
    if (pace == Pace::Line && turn.status == Status::Ready && turn.lines.size() != 1)
      tell(transcript, "step", "not one line");
    for (const Line& line : turn.lines) tell(transcript, "expect", with_tags(line.text, line.tags));
    for (const std::string& warning : turn.warnings) tell(warnings, "warning", warning);
    if (turn.status == Status::Ready || turn.call) {
      turn = turn.call ? flow.resolve(*turn.call, turn.call->arguments.at(0), pace) : flow.advance(pace);
      continue;
    }
    transcript += std::exchange(warnings, {});
    if (turn.status == Status::Faulted) tell(transcript, "error", turn.error);
    if (turn.status == Status::Ended) transcript += "// end\n";
    for (const Choice& choice : turn.choices) tell(transcript, "choice", with_tags(choice.text, choice.tags));
    const std::optional<std::size_t> number = turn.choices.empty() ? std::nullopt : pick(turn.choices.size());
    if (!number) return transcript;
    tell(transcript, "pick", std::to_string(*number));
    turn = flow.choose(*number - 1, pace);
  }
}

}  // namespace troupe::test
