#include "worlds/resident_flow.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "finally.hpp"
#include "log.hpp"
#include "refusal.hpp"
#include "worlds/call_ids.hpp"
#include "worlds/handles.hpp"
#include "worlds/resident_world.hpp"
#include "worlds/trial.hpp"
#include "worlds/wording.hpp"

namespace troupe::server {

FlowRecord::FlowRecord(FlowChange given) : change(std::move(given)) {
  if (change.key.empty()) return;
  flow = std::stoll(change.key);
  if (!change.save) return;
  text = TurnText(change.turn, change.choice_ids);
  offer.reserve(change.turn.choices.size());
  for (auto id = change.choice_ids.begin(); Choice & choice : change.turn.choices)
    offer.push_back({std::move(*id++), std::move(choice.text)});
  if (!change.notes.empty()) {
    for (auto notes = change.notes.end() - std::ssize(offer); OfferedChoice & choice : offer) choice.notes = *notes++;
  }
  change.turn.choices = std::vector<Choice>();
  change.turn.lines = std::vector<Line>();
}

ResidentFlow::ResidentFlow(ResidentWorld& world, FlowNumber number) : world_(world), number_(number) {
  std::list<ResidentFlow*>& by_use = world_.context.flows_by_use;
  place_by_use_ = by_use.insert(by_use.end(), this);
  touch();
}

ResidentFlow::~ResidentFlow() { mark_leaving(); }

void ResidentFlow::touch() {
  used = std::chrono::steady_clock::now();
  if (!place_by_use_) return;
  std::list<ResidentFlow*>& by_use = world_.context.flows_by_use;
  by_use.splice(by_use.end(), by_use, *place_by_use_);
}

bool ResidentFlow::mark_leaving() {
  if (place_by_use_) world_.context.flows_by_use.erase(*place_by_use_);
  return std::exchange(place_by_use_, std::nullopt).has_value();
}

// Coming into memory.

void ResidentFlow::take_row(StoredFlow stored) {
  identity_ = std::move(stored.identity);
  turn_ = std::move(stored.turn);
  tokens_ = stored.save.saved.tokens;
  if (stored.earlier) earlier_tokens_ = stored.earlier->saved.tokens;
  has_alarm_ = stored.has_alarm;
  stored_ = std::make_unique<StoredFlow>(std::move(stored));
}

void ResidentFlow::spawn(FlowIdentity identity, SpawnOptions options) {
  options.key = std::to_string(number_);
  runtime_ = world_.runtime().spawn(options);
  identity_ = std::move(identity);
  state_ = State::Live;
}

Task<> ResidentFlow::load() {
  if (state_ != State::Stored) co_return;
  co_await world_.start();
  const StoryVersion& version = world_.version();
  ChosenSave chosen = co_await choose_save(world_.context, world_.row().story, *stored_, version);
  LoadOptions options{.recovery_knot = version.bundle.settings.recover_at};
  options.recipes = co_await world_.recipes(chosen.from_earlier ? *earlier_tokens_ : tokens_);
  if (state_ == State::Gone) throw storage_failed();

  call_id_ = call_id_in(chosen.json);
  if (call_id_.empty() && stored_->status == to_string(Status::Waiting)) call_id_ = call_id_of(number_, turn_);
  const bool converts = stored_->save.author != version.author() || stored_->status == unresumable_status;
  state_ = converts ? State::Converting : State::Loading;
  try {
    co_await restore(std::move(chosen.json), std::move(options), chosen.from_earlier);
  } catch (const Error& error) {
    if (state_ == State::Gone) throw;
    strand(error.what());
  }
}

Task<> ResidentFlow::restore(std::string save, LoadOptions options, bool from_earlier) {
  const bool recovers = !options.recovery_knot.empty();
  Future<RestoredFlow> spawned =
      world_.runtime().spawn_saved(std::move(save), std::to_string(number_), std::move(options));
  const RestoredFlow restored = co_await world_.context.loop.answer(std::move(spawned));
  if (state_ == State::Gone) throw storage_failed();
  runtime_ = restored.flow;
  ++world_.context.metrics.flows_loaded;
  const bool lossy = log_losses(restored.loaded, {{"world", world_.row().name}, {"flow", number_}});
  if (const FlowReport& report = restored.loaded.report.flows.at(0); !report.resumed && !recovers)
    co_return strand(report.reason);

  // A flow that has already woken has played on.
  if (lossy && state_ == State::Converting && !earlier_tokens_ && !runtime_turn_) write_earlier(stored_->save);
  co_await record_loaded_state();
  if (from_earlier) write_earlier(std::nullopt);
  for (const Token& token : tokens_) world_.retain(token);
  state_ = State::Live;
  stored_.reset();
}

/// A load makes no record by itself. It may also leave the flow ready, with a fallback to take or at a recovery knot.
Task<> ResidentFlow::record_loaded_state() {
  co_await world_.context.loop.answer(runtime().checkpoint());
  co_await world_.recorded();
  if (status_ != Status::Ready) co_return;
  StepRequest request;
  co_await step(std::move(request), [](const Flow& flow) { return flow.advance(); });
}

void ResidentFlow::strand(std::string problem) {
  if (state_ == State::Converting && stored_->status != unresumable_status) {
    stored_->status = unresumable_status;
    world_.write_flow(number_).status = unresumable_status;
    world_.changes().history.push_back(resumability_event(number_, true));
  }
  state_ = State::Unresumable;
  problem_ = std::move(problem);
}

void ResidentFlow::note_resumed() {
  if (!stored_ || stored_->status != unresumable_status) return;
  stored_->status = to_string(status_);
  world_.changes().history.push_back(resumability_event(number_, false));
}

Task<LoadResult> ResidentFlow::replace(std::string save, LoadOptions options) {
  Loop& loop = world_.context.loop;
  const Flow flow = runtime_ ? *runtime_ : world_.runtime().spawn({.key = std::to_string(number_)});
  replacing_ = true;
  const Finally ended([&] {
    replacing_ = false;
    if (!runtime_) flow.despawn();
  });
  std::string call_id = call_id_in(save);
  LoadResult loaded = co_await loop.answer(flow.load_flow_state(std::move(save), std::move(options)));
  runtime_ = flow;
  call_id_ = std::move(call_id);
  co_await record_loaded_state();
  co_return loaded;
}

// Steps.

Task<std::string> ResidentFlow::await_step(std::uint64_t label, StepRequest request, Future<Turn> turn) {
  AwaitedStep step{label, std::move(request)};
  awaited_ = &step;
  const Finally answered([&] { awaited_ = nullptr; });
  co_await world_.context.loop.completion(std::move(turn));
  // Its record has nearly always come by now.
  if (!step.answer) co_await world_.recorded();
  co_return std::move(step.answer).value();
}

void ResidentFlow::apply(FlowRecord& record, std::uint64_t seen) {
  FlowChange& change = record.change;
  const bool stepped = change.waking || change.label != 0;
  if (stepped) wait_.reset();
  if (change.awaited) {
    wait_ = {{.entries = std::move(change.awaited->entries)}, seen};
    if (const std::optional<Time> time = change.awaited->time) {
      wait_->alarm.time =
          wall_now() + std::chrono::ceil<std::chrono::milliseconds>(*time - world_.context.runtime.now()).count();
    }
  }
  // A check that fails changes nothing. Whatever set it off has also made the stored alarm due.
  if (!change.save) return;
  status_ = change.turn.status;
  if (status_ == Status::Ready) return;

  note_resumed();
  // Only a step makes a new call. A load shows the one that the save was waiting on.
  if (status_ != Status::Waiting || (stepped && runtime_turn_ != change.turn.id)) call_id_.clear();
  if (begins_turn(record)) write_turn(record);
  runtime_turn_ = change.turn.id;
  wakes_by_itself_ = change.turn.wakes_by_itself();
  offer_ = std::move(record.offer);
  if (state_ == State::Loading && !stepped) return;

  write_save(std::move(*change.save));
  write_alarm(stepped);
  if (state_ != State::Converting || change.waking) write_earlier(std::nullopt);
  if (state_ == State::Unresumable) {
    state_ = State::Live;
    stored_.reset();
  }
}

/// The first record after a load shows the stored turn again. If the offer has changed, only that is left in it.
bool ResidentFlow::begins_turn(FlowRecord& record) const {
  const FlowChange& change = record.change;
  const bool shows_stored_turn = (state_ == State::Loading || state_ == State::Converting) && !runtime_turn_ &&
                                 !change.waking && change.label == 0;
  if (!shows_stored_turn) return runtime_turn_ != change.turn.id;
  record.text.drop_lines();
  std::vector<std::string>& notes = record.change.notes;
  if (!notes.empty()) notes.erase(notes.begin(), notes.end() - std::ssize(record.offer));
  if (state_ != State::Converting) return false;
  return !record.text.ends_like(turn_.body) || (!call_id_.empty() && call_id_ != call_id_of(number_, turn_));
}

void ResidentFlow::write_turn(FlowRecord& record) {
  const Turn& turn = record.change.turn;
  AwaitedStep* step = awaited_ != nullptr && awaited_->label == record.change.label ? awaited_ : nullptr;
  Changes& changes = world_.changes();
  std::string pick;
  std::vector<std::string>& notes = record.change.notes;
  if (step != nullptr && step->request.pick) {
    const OfferedChoice& picked = offer_.at(*step->request.pick);
    pick = pick_member(*step->request.pick + 1, picked);
    if (!picked.notes.empty()) notes.push_back(picked.notes);
    if (!turn.pick_refused) changes.picks.emplace_back(world_.row().story, picked.id);
  }
  if (turn.status == Status::Waiting) {
    if (call_id_.empty()) call_id_ = make_call_id();
    record.text.add_call_id(call_id_);
  }
  if (std::exchange(replacing_, false) || (step != nullptr && step->request.rewinds)) record.text.mark_rewound();
  if (turn_.number == 0) world_.write_flow(number_).identity = identity_;
  ++turn_.number;
  turn_.request = step != nullptr ? step->request.name : "";
  turn_.body = record.text.body(number_, turn_.number, turn.pick_refused, pick);
  if (!notes.empty())
    turn_.body =
        with_notes(turn_.body, {world_.row().story, world_.version().number, identity_.language, std::move(notes)});
  changes.history.push_back({"turn", turn_.body, number_, turn_.number, turn_.request});
  if (step != nullptr) step->answer = turn_.body;
  if (step != nullptr && step->request.receipt) {
    Receipt& receipt = changes.receipts.emplace_back(std::move(*step->request.receipt));
    receipt.flow = number_;
    receipt.body = turn_.body;
  }

  world_.context.metrics.refused_picks += turn.pick_refused ? 1 : 0;
  if (turn.status == Status::Faulted)
    log(Level::Warning, "story_error", {{"world", world_.row().name}, {"flow", number_}, {"message", turn.error}});
}

void ResidentFlow::write_save(Save save) {
  FlowWrite& write = world_.write_flow(number_);
  write.status = to_string(status_);
  save.json = with_call_id(std::move(save.json), call_id_);
  write.save = {world_.version().author(), saved_of(std::move(save))};
  world_.replace_tokens(tokens_, write.save->saved.tokens);
}

void ResidentFlow::write_earlier(std::optional<FlowSave> earlier) {
  if (!earlier && !earlier_tokens_) return;
  if (!earlier_tokens_) earlier_tokens_.emplace();
  world_.replace_tokens(*earlier_tokens_, earlier ? earlier->saved.tokens : std::vector<Token>());
  if (!earlier) earlier_tokens_.reset();
  world_.write_flow(number_).earlier.emplace(std::move(earlier));
}

/// Unless `wait_holds`, the flow has changed since its last check, and so the alarm is due.
void ResidentFlow::write_alarm(bool wait_holds) {
  if (!std::exchange(has_alarm_, wakes_by_itself_) && !wakes_by_itself_) return;
  std::optional<Alarm>& alarm = world_.changes().flows[number_].alarm.emplace();
  if (!wakes_by_itself_) return;
  const auto changed = [&](const std::string& entry) { return world_.changed_since(entry, wait_->seen); };
  alarm = wait_holds && wait_ && std::ranges::none_of(wait_->alarm.entries, changed) ? wait_->alarm : Alarm{0};
}

void ResidentFlow::renew_alarm() { write_alarm(true); }

void ResidentFlow::set_token_digests(std::string digests) {
  identity_.digests = std::move(digests);
  world_.changes().flows[number_].identity = identity_;
}

void ResidentFlow::set_language(std::string tag) {
  identity_.language = std::move(tag);
  world_.changes().flows[number_].identity = identity_;
}

// Leaving memory.

Task<> ResidentFlow::evict() {
  if (runtime_) {
    co_await world_.context.loop.answer(runtime_->despawn());
    runtime_.reset();
    co_await world_.recorded();
  }
  // Its next load reads the disk, so its last waking must be there first.
  co_await world_.synced();
  ++world_.context.metrics.flows_evicted;
  drop();
}

Task<> ResidentFlow::erase() {
  // A waking that is under way still counts for its world, but not for the flow.
  state_ = State::Gone;
  mark_leaving();
  write_earlier(std::nullopt);
  world_.replace_tokens(tokens_, {});
  world_.write_flow(number_).deleted = true;
  world_.changes().history.push_back({"flow_deleted", fmt::format(R"({{"flow":{}}})", number_)});
  if (runtime_) std::exchange(runtime_, std::nullopt)->despawn();
  // Until then it stays in its world, or another task could load it again.
  co_await world_.synced();
  drop();
}

void ResidentFlow::drop() {
  state_ = State::Gone;
  mark_leaving();
  world_.forget(*this);
}

}  // namespace troupe::server
