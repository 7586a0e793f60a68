#include "house/recorder.hpp"

#include <algorithm>

#include <boost/json/serialize.hpp>
#include <fmt/core.h>

#include <troupe/json.hpp>

#include "house/kinds.hpp"
#include "log.hpp"

namespace troupe::server {

Record::Record(JournalRecord record) : JournalRecord(std::move(record)) {
  if (!flow || !flow->save) return;
  events = boost::json::serialize(to_events(flow->turn));
  choices = std::exchange(flow->turn.choices, {}).size();
  flow->turn.lines = std::vector<Line>();
}

void Recorder::record(ResidentWorld& world, ResidentFlow* flow, Record record) {
  put_recipes(world, record.recipes);
  metrics_.handles_minted += record.recipes.size();
  for (auto& [name, save] : record.entries) put_entry(world, name, saved_of(std::move(save)), record.commit);
  for (const Handle& token : record.dropped) committer_.batch().released.emplace(world.name, token_of(token));
  if (flow == nullptr) return;

  FlowChange& change = *record.flow;
  // Any other check that failed was set off by something that also makes the stored alarm due.
  if (!change.save && !flow->rechecking) return;
  const bool slept = flow->status == Status::Sleeping;
  if (change.save) put_flow(*flow, record);
  if (std::exchange(flow->rechecking, false) || slept || flow->status == Status::Sleeping)
    put_wait(*flow, std::move(change.awaited), record.commit);
}

void Recorder::put_flow(ResidentFlow& flow, Record& record) {
  Batch& batch = committer_.batch();
  if (flow.turn.number == 0) batch.identities[flow.number] = flow.identity;
  Batch::FlowWrite& write = batch.flows[flow.number];
  if (flow.turn_id != record.flow->turn.id) {
    begin_turn(flow, record);
    write.turns.push_back(flow.turn);
  }
  write.world = flow.world->name;
  write.status = to_string(flow.status);
  write.save = saved_of(std::move(*record.flow->save));
  replace_tokens(*flow.world, flow.tokens, write.save.tokens);
}

void Recorder::begin_turn(ResidentFlow& flow, const Record& record) {
  const Turn& turn = record.flow->turn;
  flow.turn_id = turn.id;
  flow.status = turn.status;
  flow.choices = record.choices;
  ++flow.turn.number;
  flow.turn.request = record.flow->waking ? "" : std::exchange(flow.request, {});
  flow.turn.body = fmt::format(R"({{"flow":{},"turn":{},{}"events":{}}})", flow.number, flow.turn.number,
                               turn.pick_refused ? R"("refused":true,)" : "", record.events);
  if (!flow.turn.request.empty()) flow.answer = flow.turn.body;
  metrics_.refused_picks += turn.pick_refused ? 1 : 0;
  if (turn.status == Status::Faulted)
    log(Level::Warning, "story_error", {{"world", flow.world->name}, {"flow", flow.number}, {"message", turn.error}});
}

void Recorder::put_wait(const ResidentFlow& flow, std::optional<Awaited> awaited, std::uint64_t seen) {
  const auto changed_since = [&](const std::string& name) {
    const auto entry = flow.world->entries.find(name);
    return entry != flow.world->entries.end() && entry->second.commit > seen;
  };
  if (!awaited || std::ranges::any_of(awaited->entries, changed_since)) return put_alarm(flow, 0);
  WallTime time = never;
  if (awaited->time)
    time = wall_now() + std::chrono::ceil<std::chrono::milliseconds>(*awaited->time - runtime_.now()).count();
  put_alarm(flow, time, std::move(awaited->entries));
}

void Recorder::put_alarm(const ResidentFlow& flow, WallTime time, std::vector<std::string> entries) {
  flow.world->check_standing();
  std::optional<Alarm>& alarm = committer_.batch().alarms[flow.number];
  alarm.reset();
  if (flow.status == Status::Sleeping) alarm = Alarm{flow.world->name, time, std::move(entries)};
}

void Recorder::put_entry(ResidentWorld& world, const std::string& name, std::optional<Saved> saved,
                         std::uint64_t commit) {
  ResidentWorld::Entry& entry = world.entries[name];
  entry.commit = commit;
  replace_tokens(world, entry.tokens, saved ? saved->tokens : std::vector<Token>());
  committer_.batch().entries[{world.name, name}] = std::move(saved);
}

void Recorder::put_recipes(const ResidentWorld& world, const std::vector<Recipe>& recipes) {
  for (const Recipe& recipe : recipes) {
    if (std::optional<StoredHandle> stored = to_stored(recipe))
      committer_.batch().minted.emplace_back(world.name, std::move(*stored));
  }
}

void Recorder::delete_flow(ResidentFlow& flow) {
  replace_tokens(*flow.world, flow.tokens, {});
  committer_.batch().deleted_flows.emplace(flow.number, flow.world->name);
}

void Recorder::replace_tokens(const ResidentWorld& world, std::vector<Token>& held, const std::vector<Token>& now) {
  if (held == now) return;
  Batch& batch = committer_.batch();
  for (const Token& token : held) --batch.holders[{world.name, token}];
  for (const Token& token : now) ++batch.holders[{world.name, token}];
  held = now;
}

}  // namespace troupe::server
