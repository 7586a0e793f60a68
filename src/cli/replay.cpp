#include "replay.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "load_story.hpp"
#include "presenter.hpp"

namespace troupe::cli {
namespace {

/// Shows each step of a replay, and then its turn.
class ReplayView {
public:
  ReplayView(bool json, std::size_t flows) : json_(json), show_(json), offers_(flows) {}

  void operator()(const ReplayStep& step, const Turn* turn) {
    json_ ? announce_as_event(step) : announce(step, turn);
    if (turn == nullptr) return;
    if (turn->pick_refused) show_.warning("the pick is refused, since its choice is no longer on offer");
    show_.turn(*turn);
    offers_[step.flow] = turn->choices;
  }

private:
  static double seconds_of(const ReplayStep& step) { return std::chrono::duration<double>(step.wait).count(); }

  static void announce_as_event(const ReplayStep& step) {
    boost::json::object what{{"flow", step.flow}};
    if (step.kind == ReplayStep::Kind::Pick) what["pick"] = step.index + 1;
    if (step.kind == ReplayStep::Kind::Wait) what = {{"wait", seconds_of(step)}};
    Presenter::event(boost::json::object{{"step", std::move(what)}});
  }

  void announce(const ReplayStep& step, const Turn* turn) const {
    const std::string flow = offers_.size() > 1 ? fmt::format("[{:c}] ", 'A' + step.flow) : "";
    if (step.kind == ReplayStep::Kind::Wait) {
      write_out(fmt::format("({:g} s pass)\n", seconds_of(step)));
    } else if (step.kind == ReplayStep::Kind::Pick) {
      write_out(harmless(fmt::format("{}> {}. {}\n", flow, step.index + 1, offers_[step.flow][step.index].text)));
    } else if (!flow.empty()) {
      write_out(flow + (turn == nullptr ? "sleeps on\n" : turn->id.number == 1 ? "starts\n" : "goes on\n"));
    }
  }

  bool json_;
  Presenter show_;
  std::vector<std::vector<Choice>> offers_;
};

}  // namespace

int play_replay(const PlayCommand& command, const CheckWorld& world, const Replay& steps) {
  const Story story = load_story(command.story);
  CheckOptions options;
  const WorldBuilder<DirectWorld> builder = world.describe(story, options);
  const std::vector<Finding> findings = replay(builder, steps, options, ReplayView(command.json, options.flows.size()));
  for (const Finding& finding : findings) {
    if (command.json) {
      Presenter::event(boost::json::object{{"finding", finding.to_json()}});
    } else if (finding.kind != Finding::Kind::Error) {  // Its turn has shown that.
      write_error(to_string(finding));
    }
  }
  if (findings.empty() && !command.json)
    write_error("The replay met no error or broken assertion, and no trap was shown.");
  return findings.empty() ? 0 : 1;
}

}  // namespace troupe::cli
