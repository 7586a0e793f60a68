#include "worlds/resident_world.hpp"

#include <algorithm>

#include "refusal.hpp"
#include "worlds/handles.hpp"
#include "worlds/trial.hpp"

namespace troupe::server {
namespace {

constexpr std::size_t evictions_together = 512;

}  // namespace

struct ResidentWorld::Record {
  explicit Record(JournalRecord given) : rest(std::move(given)) {
    if (rest.flow) flow.emplace(*std::exchange(rest.flow, std::nullopt));
  }

  JournalRecord rest;
  std::optional<FlowRecord> flow;
};

ResidentWorld::Transaction::Transaction(ChangeQueue& queue, Mutex::Lock lock)
    : lock_(std::move(lock)), queue_(&queue, [](ChangeQueue* held) { held->release(); }) {
  queue.hold();
}

void ResidentWorld::Transaction::end() {
  queue_.reset();
  lock_.reset();
}

WorldPtr ResidentWorld::make(Context& context, StoredWorld row, const LeasePtr& lease, std::function<void()> on_gone) {
  auto world = std::make_shared<ResidentWorld>(context, std::move(row), lease, std::move(on_gone));
  world->queue_->on_failure = [weak = std::weak_ptr(world)] {
    if (const WorldPtr failed = weak.lock()) failed->abandon();
  };
  if (lease) lease->on_end = world->queue_->on_failure;
  return world;
}

ResidentWorld::ResidentWorld(Context& context, StoredWorld row, LeasePtr lease, std::function<void()> on_gone)
    : context(context),
      row_(std::move(row)),
      on_gone_(std::move(on_gone)),
      queue_(std::make_shared<ChangeQueue>(context.committer, row_.number, std::move(lease))) {}

// Starting and stopping.

Task<> ResidentWorld::start() {
  if (state_ == State::Running) co_return;
  const Mutex::Lock lock = co_await starting_.lock();
  if (state_ == State::Running) co_return;
  version_ = co_await context.catalog.version(row_.story, row_.version);
  Entries stored = co_await entries_for_version();
  std::vector<std::string> saves;
  std::vector<Token> tokens;
  entries_.clear();
  for (auto& [name, saved] : stored) {
    saves.push_back(std::move(saved.json));
    tokens.insert(tokens.end(), saved.tokens.begin(), saved.tokens.end());
    entries_[name].tokens = std::move(saved.tokens);
  }
  LoadOptions options;
  options.recipes = co_await recipes(std::move(tokens));

  if (state_ == State::Gone) throw storage_failed();
  if (runtime_) runtime_->stop();  // An earlier attempt failed half-way.
  runtime_ = version_->plan(context.runtime, context.options.limits).journal(journal(), JournalPlaces::Omit).start();
  if (saves.empty()) {
    co_await write_random_seed();
  } else {
    co_await context.loop.completion(runtime_->load_entries(std::move(saves), std::move(options)));
  }
  if (state_ == State::Gone) throw storage_failed();
  state_ = State::Running;
}

/// Another release of Troupe may compile the same version otherwise, and then the names of its entries change.
Task<Entries> ResidentWorld::entries_for_version() {
  Entries stored = co_await context.store->entries(row_.number);
  if (row_.places == version_->places) co_return stored;
  Trial trial(context, row_.story, version_);
  co_await trial.load_world(unknown_version, stored);
  Entries renamed = co_await trial.entries_to_store(stored);
  replace_entries(stored, renamed);
  StoredWorld row = row_;
  row.places = version_->places;
  row.converting = true;
  write_row(std::move(row));
  co_return renamed;
}

/// It is the one part of a new world that is not the story's default.
Task<> ResidentWorld::write_random_seed() {
  if (version_->bundle.settings.policy().random != Scope::World) co_return;
  const EntryMark beginning;
  WorldEntries all = co_await context.loop.answer(runtime_->save_entries(beginning));
  for (auto& [name, save] : all.entries) {
    if (is_fixed_counter(name)) write_entry(name, saved_of(std::move(save)), 0);
  }
}

Task<> ResidentWorld::stop() {
  if (runtime_) {
    const HandleRetentionMetrics handles = runtime_->retention();
    co_await context.loop.answer(runtime_->stop());
    co_await recorded();
    if (std::ranges::any_of(handles, [](const auto& kind) { return kind.second.minted > 0; }))
      changes().all_released = true;
  }
  co_await synced();
  if (state_ == State::Gone) throw storage_failed();
  drop_flows();
  runtime_.reset();
  version_.reset();
  state_ = State::Stopped;
}

void ResidentWorld::abandon() {
  if (std::exchange(state_, State::Gone) == State::Gone) return;
  queue_->abandon();
  if (runtime_) runtime_->stop();
  drop_flows();
  on_gone_();
}

// Its flows.

Task<LockedFlow> ResidentWorld::lock_flow(FlowNumber number, std::size_t most_waiting) {
  while (state_ != State::Gone) {
    std::shared_ptr<ResidentFlow>& slot = flows_[number];
    if (!slot) slot = std::make_shared<ResidentFlow>(*this, number);
    LockedFlow locked{slot, nullptr};
    if (locked->mutex.waiting() >= most_waiting)
      throw Refusal(429, "busy", "too many requests are waiting for this flow; send it one at a time");
    locked.lock = co_await locked->mutex.lock();
    if (locked->state() == ResidentFlow::State::Gone) continue;
    locked->touch();
    if (locked->is_known()) co_return locked;

    std::optional<StoredFlow> stored = co_await context.store->flow(row_.number, number);
    if (locked->state() == ResidentFlow::State::Gone) continue;
    if (!stored) {
      locked->drop();
      co_return LockedFlow();
    }
    locked->take_row(std::move(*stored));
    co_return locked;
  }
  throw storage_failed();
}

Task<LockedFlow> ResidentWorld::add_flow(FlowIdentity identity, SpawnOptions options) {
  const FlowNumber number = co_await context.store->new_flow_number();
  if (state_ == State::Gone) throw storage_failed();
  LockedFlow locked{std::make_shared<ResidentFlow>(*this, number), nullptr};
  locked.lock = co_await locked->mutex.lock();
  locked->spawn(std::move(identity), std::move(options));
  // A request that guessed the number may be looking for it in the store.
  if (const auto guessed = flows_.find(number); guessed != flows_.end()) std::shared_ptr(guessed->second)->drop();
  flows_.emplace(number, locked.flow);
  co_return locked;
}

const FlowIdentity* ResidentWorld::identity(FlowNumber number) const {
  const auto found = flows_.find(number);
  return found != flows_.end() && found->second->is_known() ? &found->second->identity() : nullptr;
}

void ResidentWorld::evict_soon(ResidentFlow& flow) {
  if (flow.mark_leaving()) context.loop.spawn(evict(shared_from_this(), flows_.at(flow.number())));
}

Task<> ResidentWorld::evict_flows() {
  std::vector<FlowNumber> numbers;
  numbers.reserve(flows_.size());
  for (const auto& [number, flow] : flows_) numbers.push_back(number);
  while (!numbers.empty()) {
    std::vector<Task<>> evictions;
    for (; !numbers.empty() && evictions.size() < evictions_together; numbers.pop_back()) {
      if (const auto flow = flows_.find(numbers.back()); flow != flows_.end())
        evictions.push_back(evict(shared_from_this(), flow->second));
    }
    co_await run_together(context.loop, std::move(evictions));
  }
}

Task<> ResidentWorld::evict(WorldPtr /*self*/, std::shared_ptr<ResidentFlow> flow) {
  const SharedMutex::Lock shared = co_await access.lock_shared();
  const Mutex::Lock lock = co_await flow->mutex.lock();
  try {
    if (flow->state() != ResidentFlow::State::Gone) co_await flow->evict();
  } catch (const std::exception&) {
    if (state_ != State::Gone) throw;
  }
}

void ResidentWorld::forget(const ResidentFlow& flow) {
  const auto found = flows_.find(flow.number());
  if (found != flows_.end() && found->second.get() == &flow) flows_.erase(found);
}

void ResidentWorld::drop_flows() {
  for (const auto& [number, flow] : std::exchange(flows_, {})) flow->drop();
}

Task<std::vector<Recipe>> ResidentWorld::recipes(std::vector<Token> tokens) {
  std::vector<Recipe> found;
  if (tokens.empty()) co_return found;
  const std::vector<StoredHandle> stored = co_await context.store->living_handles(row_.number, std::move(tokens));
  std::ranges::transform(stored, std::back_inserter(found), to_recipe);
  co_return found;
}

// From the journal to the store.

Journal ResidentWorld::journal() {
  return [&loop = context.loop, weak = weak_from_this()](JournalRecord made) {
    loop.post([weak, record = Record(std::move(made))]() mutable {
      const WorldPtr world = weak.lock();
      if (world && world->state_ != State::Gone) world->apply(record);
    });
  };
}

void ResidentWorld::apply(Record& record) {
  queue_->end_part_if_full();
  JournalRecord& rest = record.rest;
  write_recipes(rest.recipes);
  context.metrics.handles_minted += rest.recipes.size();
  for (auto& [name, save] : rest.entries) write_entry(name, saved_of(std::move(save)), rest.commit);
  for (const Handle& token : rest.dropped) changes().released.insert(token_of(token));

  const auto found = record.flow ? flows_.find(record.flow->flow) : flows_.end();
  if (found == flows_.end() || found->second->state() == ResidentFlow::State::Gone) return;
  const FlowChange& change = record.flow->change;
  const bool wakes_again = change.waking && change.save && change.awaited;
  found->second->apply(*record.flow, rest.commit);
  // Flows that wake each other would outrun the disk. Out of memory, their alarms bring them back at its pace.
  if (wakes_again && queue_->backed_up()) evict_soon(*found->second);
}

Task<> ResidentWorld::recorded() {
  if (runtime_) co_await context.loop.answer(runtime_->journaled());
  if (state_ == State::Gone) throw storage_failed();
}

Task<> ResidentWorld::flushed() {
  co_await recorded();
  co_await synced();
}

Task<ResidentWorld::Transaction> ResidentWorld::begin_transaction() {
  Mutex::Lock lock = co_await transacting_.lock();
  co_return Transaction(*queue_, std::move(lock));
}

// A row that was written after the deletion would bring the world back.
void ResidentWorld::write_row(StoredWorld row) {
  row_ = std::move(row);
  if (!deleted_) changes().row = row_;
}

void ResidentWorld::write_deletion() { changes().deleted = deleted_ = true; }

FlowWrite& ResidentWorld::write_flow(FlowNumber number) {
  note_change(number);
  return changes().flows[number];
}

void ResidentWorld::write_entry(const std::string& name, Saved saved, std::uint64_t commit) {
  note_change(0);
  Entry& entry = entries_[name];
  entry.commit = commit;
  replace_tokens(entry.tokens, saved.tokens);
  changes().entries[name] = std::move(saved);
}

void ResidentWorld::note_change(FlowNumber flow) {
  if (changed) changed->insert(flow);
  if (row_.obstacle && row_.obstacle->flow == flow && !std::exchange(row_.judge_again, true)) write_row(row_);
}

void ResidentWorld::write_recipes(const std::vector<Recipe>& recipes) {
  for (const Recipe& recipe : recipes) {
    if (std::optional<StoredHandle> stored = to_stored(recipe)) changes().minted.push_back(std::move(*stored));
  }
}

void ResidentWorld::replace_entries(const Entries& stored, const Entries& now) {
  note_change(0);
  Changes& all = changes();
  for (const auto& [name, saved] : stored) {
    for (const Token& token : saved.tokens) --all.holders[token];
    if (!now.contains(name)) all.entries[name].reset();
  }
  for (const auto& [name, saved] : now) {
    for (const Token& token : saved.tokens) ++all.holders[token];
    all.entries[name] = saved;
  }
}

void ResidentWorld::replace_tokens(std::vector<Token>& held, const std::vector<Token>& now) {
  if (held == now) return;
  std::map<Token, int>& holders = changes().holders;
  for (const Token& token : held) --holders[token];
  for (const Token& token : now) ++holders[token];
  held = now;
}

bool ResidentWorld::changed_since(const std::string& entry, std::uint64_t commit) const {
  const auto found = entries_.find(entry);
  return found != entries_.end() && found->second.commit > commit;
}

}  // namespace troupe::server
