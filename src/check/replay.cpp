// A replay as text: steps with commas between, each of which may end in `xN` to repeat it.
//
//   B        flow B goes on: it starts, wakes, or has its async call answered
//   B2, 2    it picks its second choice; with no letter, the flow is A
//   2:1:3    the same, and its calls to stubs give their first value and then their third
//   +5s      the clock moves on; also ms and ns
//
// A replay that names no flow begins with A going on, without saying so.

#include <algorithm>
#include <array>
#include <charconv>

#include <fmt/format.h>

#include <troupe/check.hpp>

#include "core/flow_record.hpp"

namespace troupe {
namespace {

using StepKind = ReplayStep::Kind;

constexpr std::array<std::pair<std::string_view, std::int64_t>, 3> time_units{
    {{"s", 1'000'000'000}, {"ms", 1'000'000}, {"ns", 1}}};
constexpr std::size_t most_replay_steps = 10'000'000;

std::string step_text(const ReplayStep& step, bool names_flows) {
  if (step.kind == StepKind::Wait) {
    const auto& [unit, size] =
        *std::ranges::find_if(time_units, [&](const auto& one) { return step.wait.count() % one.second == 0; });
    return fmt::format("+{}{}", step.wait.count() / size, unit);
  }
  std::string text;
  if (names_flows || step.kind == StepKind::Advance) text += static_cast<char>('A' + step.flow);
  if (step.kind == StepKind::Pick) text += std::to_string(step.index + 1);
  for (const std::uint32_t answer : step.answers) text += fmt::format(":{}", answer + 1);
  return text;
}

std::string_view without_spaces_around(std::string_view text) {
  constexpr std::string_view spaces = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(spaces), text.size()));
  return text.substr(0, text.find_last_not_of(spaces) + 1);
}

class StepReader {
public:
  explicit StepReader(std::string_view text) : whole_(text), rest_(text) {}

  void add_to(std::vector<ReplayStep>& steps) {
    ReplayStep step;
    if (skip("+")) {
      const std::int64_t count = number(INT64_MAX);
      const auto* unit = std::ranges::find_if(time_units, [&](const auto& one) { return skip(one.first); });
      if (unit == time_units.end() || count > INT64_MAX / unit->second) refuse();
      step = {.kind = StepKind::Wait, .wait = Time(count * unit->second)};
    } else {
      const bool named = !rest_.empty() && rest_.front() >= 'A' && rest_.front() <= 'Z';
      if (named) step.flow = static_cast<std::uint32_t>(std::exchange(rest_, rest_.substr(1)).front() - 'A');
      if (!named || (!rest_.empty() && rest_.front() >= '0' && rest_.front() <= '9')) {
        step.kind = StepKind::Pick;
        step.index = static_cast<std::uint32_t>(number(UINT32_MAX) - 1);
      }
      while (skip(":")) step.answers.push_back(static_cast<std::uint32_t>(number(UINT32_MAX) - 1));
    }
    const std::int64_t times = skip("x") ? number(static_cast<std::int64_t>(most_replay_steps)) : 1;
    if (!rest_.empty()) refuse();
    if (steps.size() + static_cast<std::size_t>(times) > most_replay_steps)
      throw Error(ErrorCode::InvalidArgument, fmt::format("a replay has at most {} steps", most_replay_steps));
    steps.insert(steps.end(), static_cast<std::size_t>(times), step);
  }

private:
  [[noreturn]] void refuse() const {
    throw Error(ErrorCode::InvalidArgument,
                fmt::format("'{}' is not a step of a replay; write steps such as 2, 2x10, B, B2 or +5s", whole_));
  }

  bool skip(std::string_view word) {
    const bool found = rest_.starts_with(word);
    if (found) rest_.remove_prefix(word.size());
    return found;
  }

  /// From 1.
  std::int64_t number(std::int64_t most) {
    std::int64_t read = 0;
    const auto [end, problem] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), read);
    if (problem != std::errc() || read < 1 || read > most) refuse();
    rest_.remove_prefix(static_cast<std::size_t>(end - rest_.data()));
    return read;
  }

  std::string_view whole_;
  std::string_view rest_;
};

}  // namespace

Replay Replay::parse(std::int32_t seed, std::string_view steps) {
  Replay replay{seed};
  steps = without_spaces_around(steps);
  if (steps.empty() || steps.front() < 'A' || steps.front() > 'Z') replay.steps.emplace_back();
  for (std::size_t at = 0; at < steps.size();) {
    const std::size_t end = std::min(steps.find(',', at), steps.size());
    StepReader(without_spaces_around(steps.substr(at, end - at))).add_to(replay.steps);
    at = end + 1;
  }
  return replay;
}

std::string Replay::steps_text() const {
  const bool names_flows = std::ranges::any_of(steps, [](const ReplayStep& step) { return step.flow != 0; });
  auto step = steps.begin();
  if (!names_flows && steps.size() > 1 && steps[0] == ReplayStep{} && steps[1].kind != StepKind::Advance) ++step;
  std::vector<std::string> parts;
  while (step != steps.end()) {
    auto next = std::find_if(step, steps.end(), [&](const ReplayStep& other) { return other != *step; });
    if (next - step < 3) next = step + 1;
    parts.push_back(step_text(*step, names_flows) + (next - step > 1 ? fmt::format("x{}", next - step) : ""));
    step = next;
  }
  return fmt::format("{}", fmt::join(parts, ","));
}

std::vector<std::uint32_t> Replay::picks() const {
  std::vector<std::uint32_t> numbers;
  for (const ReplayStep& step : steps) {
    if (step.kind == StepKind::Pick) numbers.push_back(step.index + 1);
  }
  return numbers;
}

std::int32_t Replay::seed_of(std::uint32_t flow) const {
  return flow == 0 ? seed : detail::story_seed(static_cast<std::uint32_t>(seed), FlowId{flow + 1});
}

}  // namespace troupe
