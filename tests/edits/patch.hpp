#pragma once

#include <array>
#include <string>
#include <string_view>
#include <utility>

#include <boost/algorithm/string/split.hpp>

#include <troupe/troupe.hpp>

#include "save/support.hpp"

namespace saves {

/// How a flow reaches an edited story. A save carries part of the old story's outline, and a reload has all of it.
enum class Carry { Load, Reload };
inline constexpr std::array both_carries{Carry::Load, Carry::Reload};

inline std::string_view name_of(Carry carry) { return carry == Carry::Load ? "load_flow_state" : "reload"; }

struct Carried {
  DirectFlow flow;
  FlowReport report;
};

/// Two versions of a story.
struct Patch {
  /// From one source, in which a line that starts with "< " is only in the old story, and "> " only in the new.
  static Patch from_diff(const std::string& diff) {
    Texts lines;
    boost::split(lines, diff, [](char letter) { return letter == '\n'; });
    std::string before;
    std::string after;
    for (const std::string& line : lines) {
      const bool removed = line.starts_with("< ");
      const bool added = line.starts_with("> ");
      const std::string ink = line.substr(removed || added ? 2 : 0) + '\n';
      if (!added) before += ink;
      if (!removed) after += ink;
    }
    return {story_of(before), story_of(after)};
  }

  /// Takes a flow's save from the old story to the new.
  [[nodiscard]] Carried apply(std::string_view save, Carry carry) const {
    DirectWorld world = direct(carry == Carry::Load ? after : before).start();
    DirectFlow flow = world.spawn();
    LoadResult loaded = flow.load_flow_state(save);
    if (carry == Carry::Reload) loaded = world.reload(after);
    return {std::move(flow), loaded.report.flows.at(0)};
  }

  Story before;
  Story after;
};

}  // namespace saves
