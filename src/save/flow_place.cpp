#include "save/flow_place.hpp"

#include <algorithm>
#include <iterator>

#include <fmt/core.h>

#include "save/suspended_flow.hpp"

namespace troupe::save {
namespace {

/// One attempt to read a place, made aside.
struct Attempt {
  vm::FlowState state;
  FlowReport report;
  PlaceFindings findings;
  bool stale = false;
  std::optional<Lost> lost;
};

std::unique_ptr<vm::Watch> read_watch(Translator& translator, const Field& saved) {
  auto watch = std::make_unique<vm::Watch>(vm::Watch{translator.value(saved["condition"])});
  if (const auto knot = saved.find("knot")) watch->knot = translator.container(*knot);
  watch->every_time = saved.flag("every_time");
  watch->primed = !saved.flag("spent");
  return watch;
}

void require_place(const Field& saved, Status status) {
  saved.require(suspended_of(saved) || status == Status::Ready || status >= Status::Ended,
                "has a flow that is part way through a turn, and no 'suspended'");
}

/// Reads the places that the flow is to go back to. If the story has lost one, the flow is lost, as it is when a tunnel
/// has nowhere to return to.
void read_interrupted(Translator& translator, const Field& places, const PlaceLoad& load, Attempt& made) {
  const std::uint32_t most = translator.stage.rules.limits.interruptions;
  if (places.size() > most)
    throw Error(ErrorCode::Limit,
                fmt::format("a flow is inside more than {} interruptions; raise Limits::interruptions", most));
  places.require(places.size() == 0 || made.state.status < Status::Ended, "does not fit the flow's status");
  vm::FlowState* above = &made.state;
  places.each([&](const Field& saved) {
    above->interrupted = std::make_unique<vm::FlowState>();
    above = above->interrupted.get();
    above->status = read_status(saved["status"]);
    saved.require(above->status != Status::Waiting, "cannot be waiting on a call");
    require_place(saved, above->status);
    const auto suspended = suspended_of(saved);
    if (!suspended) return;
    try {
      const PlaceFindings found = read_suspended_flow(translator, *suspended, *above, made.report, load.rehearsal);
      made.findings.lossy |= found.lossy;
      std::ranges::copy(found.missing_items, std::back_inserter(made.findings.missing_items));
    } catch (Lost& lost) {
      lost.reason = "it was interrupted, and cannot go back: " + lost.reason;
      throw;
    }
  });
}

Attempt attempt(const SavedPart& saved, const PlaceLoad& load) {
  Attempt made;
  vm::FlowState& state = made.state;
  const auto header = saved.state.find("flow");
  const auto suspended = suspended_of(saved.state);
  if (header) {
    state.status = read_status((*header)["status"]);
    state.said = read_transcript((*header)["said"]);
    state.pace = header->flag("by_line") ? Pace::Line : Pace::Turn;
  }
  require_place(saved.state, state.status);
  try {
    if (const auto wake = header ? header->find("wake") : std::nullopt)
      state.watch = read_watch(saved.translator, *wake);
    if (suspended)
      made.findings = read_suspended_flow(saved.translator, *suspended, state, made.report, load.rehearsal);
    if (const auto places = header ? header->find("interrupted") : std::nullopt)
      read_interrupted(saved.translator, *places, load, made);
    made.stale = suspended && suspended->flag("stale");
    state.call_resumed = state.status == Status::Waiting;
  } catch (Lost& lost) {
    made.lost = std::move(lost);
  }
  return made;
}

void strand(Attempt& failed, ContainerId recovery) {
  vm::FlowState& state = failed.state;
  failed.report = {.resumed = false, .reason = std::move(failed.lost->reason), .knot = std::move(failed.lost->knot)};
  state.choices.clear();
  state.guards.reset();
  state.said.clear();
  state.position.reset();
  state.interrupted.reset();
  state.may_expire = false;
  if (state.watch && state.watch->knot == none) state.watch.reset();
  state.status = recovery != none ? Status::Ready : Status::Ended;
  if (recovery != none) state.position = std::make_unique<vm::Position>(vm::Position{.entering = recovery});
}

void carry(const SavedPart& saved, bool stranded, const PlaceLoad& load) {
  const auto header = saved.state.find("flow");
  const auto suspended = suspended_of(saved.state);
  // What is left of a save of ink's that did not fit is no use to any story.
  if (!header || (suspended && suspended->find("unresumable"))) return;
  load.carrier.add_place(saved.translator.places, *header, suspended, stranded);
  load.findings.carried.emplace(stranded ? "the place of a flow that cannot resume"
                                         : "temporaries that this story lacks");
}

/// Reads the place that a flow is carrying, if it has not moved since. Nothing if its own place is to stand.
std::optional<Attempt> read_carried_place(const SavedPart& saved, std::uint64_t turn, const PlaceLoad& load,
                                          bool& carrying) {
  std::optional<Attempt> outcome;
  const auto carried = saved.state.find("carried");
  if (!carried) return outcome;
  carried->each_in("places", [&](const Field& place) {
    if (carrying || outcome || !place.find("flow") || place["turn"].number<std::uint64_t>() != turn) return;
    const SavedPart earlier{place, saved.translator.earlier(place["story"])};
    const bool stranded = place.flag("stranded");
    Attempt made;
    if (auto damage = damage_in([&] { made = attempt(earlier, load); })) made.lost = Lost{std::move(*damage)};
    carrying = made.lost || made.findings.lossy;
    if (carrying) carry(earlier, stranded && made.lost, load);
    if (carrying && !stranded) return;
    if (!made.lost) load.findings.restored.emplace("a flow's place");
    made.findings.new_offer = !made.lost;
    outcome = std::move(made);
  });
  return outcome;
}

}  // namespace

std::optional<Field> suspended_of(const Field& state) {
  const auto suspended = state.find("suspended");
  return suspended && !suspended->is(Field::Kind::null) ? suspended : std::nullopt;
}

FlowReport read_flow_place(const SavedPart& saved, LoadedFlow& flow, const PlaceLoad& load) {
  bool carrying = false;
  std::optional<Attempt> earlier = read_carried_place(saved, flow.state.answers, load, carrying);
  Attempt made = attempt(saved, load);
  const Status status = made.state.status;
  if (earlier) {
    // The host may have set a wake condition since.
    if (made.state.watch) earlier->state.watch = std::move(made.state.watch);
    earlier->stale = true;
    made = std::move(*earlier);
  } else if (!carrying && (made.lost || made.findings.lossy)) {
    carry(saved, made.lost.has_value(), load);
  }
  if (made.lost) strand(made, load.recovery);
  load.findings.dropped_list_items.insert(made.findings.missing_items.begin(), made.findings.missing_items.end());

  // A pick that was made for the saved turn must not be taken for one that reads otherwise.
  const bool new_turn = made.findings.new_offer || (made.lost && (!earlier || made.state.status != status));
  made.state.answers = flow.state.answers + (new_turn ? 1 : 0);
  made.state.local = std::move(flow.state.local);
  flow.state = std::move(made.state);
  flow.stale = made.stale;
  made.report.flow = flow.id;
  made.report.key = flow.key;
  return std::move(made.report);
}

}  // namespace troupe::save
