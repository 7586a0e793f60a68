#pragma once

#include <string>
#include <vector>

#include <catch2/catch.hpp>
#include <fmt/format.h>

#include <troupe/direct.hpp>
#include <troupe/testing/catch.hpp>
#include <troupe/timer.hpp>

namespace troupe::test {

using Catch::Contains;
using Picks = std::vector<std::uint32_t>;
using Texts = std::vector<std::string>;

/// Steps bound each search, and not time, so it is the same in every run.
inline CheckOptions by_steps(CheckOptions options) {
  options.time = std::chrono::hours(1);
  if (options.most_states == UINT64_MAX) options.most_states = 30'000;
  return options;
}

/// Checks source, with timers and fallbacks. Each finding must come again in a replay of its text.
inline CheckReport checked(const std::string& source, const CheckOptions& options = {}) {
  const auto builder = direct(Story::from_source(source)).kind(Timer{}).fallback();
  CheckReport report = check(builder, by_steps(options));
  for (const Finding& finding : report.findings) {
    CheckOptions again = by_steps(options);
    again.traps = finding.kind == Finding::Kind::Trap;
    const std::vector<Finding> met =
        replay(builder, Replay::parse(finding.replay.seed, finding.replay.steps_text()), again);
    INFO(to_string(finding));
    CHECK(std::ranges::any_of(met, [&](const Finding& one) { return to_string(one) == to_string(finding); }));
  }
  return report;
}

inline Finding only_finding(const CheckReport& report) {
  CAPTURE(report);
  REQUIRE(report.findings.size() == 1);
  return report.findings.front();
}

inline Texts passages_that_are(const CheckReport& report, Reach reach) {
  Texts texts;
  for (const Passage& passage : report.passages) {
    if (passage.reach == reach) texts.push_back(passage.text);
  }
  return texts;
}

inline std::vector<SpawnOptions> flows_at(const Texts& knots) {
  std::vector<SpawnOptions> flows;
  for (const std::string& knot : knots) flows.push_back({.knot = knot});
  return flows;
}

inline std::string bounds_of(const CheckReport& report) { return fmt::format("{}", fmt::join(report.bounds, "\n")); }

}  // namespace troupe::test
