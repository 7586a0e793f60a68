#include "check/sandbox.hpp"

#include <algorithm>

#include <boost/json/serialize.hpp>

#include "check/forced_draws.hpp"

namespace troupe::checker {

/// A copy of a world that holds no resources.
struct Fork {
  struct Flow {
    vm::FlowState state;
    std::optional<Time> recheck;
  };

  vm::WorldState world;
  std::vector<Flow> flows;
  Sandbox::Context context;
};

namespace {

template <class T>
void copy_boxed(const std::unique_ptr<T>& from, std::unique_ptr<T>& to) {
  if (from && to) {
    *to = *from;
  } else {
    to = from ? std::make_unique<T>(*from) : nullptr;
  }
}

/// The checker sets no watch and makes no interruption, and has no use for what was said.
void copy_flow(const vm::FlowState& from, vm::FlowState& to) {
  to.local = from.local;
  to.choices = from.choices;
  copy_boxed(from.guards, to.guards);
  copy_boxed(from.position, to.position);
  to.answers = from.answers;
  to.offered_at = from.offered_at;
  to.heap_bytes = from.heap_bytes;
  to.status = from.status;
  to.may_expire = from.may_expire;
}

std::size_t bytes_in(const vm::State& state) { return state.variables.bytes() + state.counters.bytes(); }

/// Calls `visit(index, choice)` with each choice that a flow shows, until that returns true. Returns whether it did.
bool find_shown(const vm::FlowState& flow, const auto& visit) {
  if (flow.status != Status::Choosing) return false;
  std::uint32_t index = 0;
  return std::ranges::any_of(flow.choices, [&](const vm::PendingChoice& choice) -> bool {
    if (!choice.shown() || index > UINT16_MAX) return false;
    return visit(static_cast<std::uint16_t>(index++), choice);
  });
}

bool can_advance(const vm::FlowState& flow) {
  return flow.status == Status::Ready || flow.status == Status::Waiting || flow.wakes_by_itself();
}

}  // namespace

std::size_t Snapshot::bytes() const {
  constexpr std::size_t allocations = 192;
  std::size_t total = sizeof(Fork) + allocations + since.size() * sizeof(Move) + bytes_in(fork->world.state) +
                      fork->world.stamps.bytes();
  for (const Fork::Flow& flow : fork->flows) {
    const vm::FlowState& state = flow.state;
    total += sizeof(flow) + allocations + bytes_in(state.local) + static_cast<std::size_t>(state.heap_bytes) +
             (state.guards ? state.guards->bytes() : 0) + (state.position ? sizeof(vm::Position) : 0);
    for (const vm::PendingChoice& choice : state.choices) total += sizeof(choice);
    state.for_each_held([&](const vm::Value& /*value*/) { total += sizeof(vm::Temporary); });
    if (!state.choices.empty() && state.choices.front().stack)
      total += sizeof(vm::FrozenStack) + state.choices.front().stack->frames.size() * sizeof(vm::Frame);
  }
  return total;
}

Sandbox::Sandbox(const Model& model, Coverage& coverage, Purpose purpose)
    : model(model), tracer(model, coverage, *this), purpose_(purpose), answers_(model.options) {
  for (const Model::Assertion& assertion : model.assertions)
    watched_.insert(watched_.end(), assertion.cells.begin(), assertion.cells.end());
  std::ranges::sort(watched_);
  watched_.erase(std::ranges::unique(watched_).begin(), watched_.end());
  renew();
  set_seed(context_.seed);
  if (!held_tokens().empty())
    throw Error(ErrorCode::InvalidArgument, "a check's flows cannot start with handles; have the story ask for them");
  keeps_way_ = model.hears_from_host ||
               std::ranges::any_of(setup_->routes, [](const detail::Route& route) { return route.registry != none; });
  first_ = snapshot();
}

/// Makes a new world, with the host as it was at first.
void Sandbox::renew() {
  core_ = nullptr;
  flows_.clear();
  turn_ = {};
  if (model.options.reset) model.options.reset();
  // A new setup has new copies of the bindings, with whatever state they hold.
  if (!setup_ || changed_host_) setup_ = model.make_setup(purpose_, &answers_);
  changed_host_ = false;
  core_ = std::make_unique<detail::DirectCore>(setup_);
  core_->probe = &tracer;
  core_->manual_time = Time{};
  for (const SpawnOptions& options : model.options.flows)
    core_->spawn(*flows_.emplace_back(std::make_unique<detail::DirectFlowOwner>()), options);
}

void Sandbox::set_seed(std::int32_t seed) {
  context_.seed = seed;
  const vm::Cell cell = rules().counter_cell(story::SeedCounter);
  const bool shared = rules().scopes[cell] == Scope::World;
  for (std::uint32_t index = 0; index < (shared ? 1 : model.flows()); ++index) {
    const std::int32_t own = Replay{seed}.seed_of(index);
    home(index, cell).counters.edit(story::SeedCounter, {}) =
        shared ? own : model.options.flows[index].seed.value_or(own);
  }
}

bool Sandbox::note_draw() {
  context_.drew = true;
  const vm::Cell seed = rules().counter_cell(story::SeedCounter);
  return cell(mover_, seed).as_int() ==
         Replay{context_.seed}.seed_of(rules().scopes[seed] == Scope::World ? 0 : mover_);
}

bool Sandbox::force_draws() { return context_.forced = can_copy(); }

/// A rehearsal may take its number from a log of an earlier draw, which is not forced.
void Sandbox::force(const vm::Probe::Moment& draw) {
  if (draw.rehearsed || !force_draw(model.program, draw.at, draw.operands, answers_))
    tracer.outcome.doubts |= ManyAnswers;
}

void Sandbox::start(std::int32_t seed, std::span<const Move> moves) {
  // Another sandbox may have played on the host since this one did.
  changed_host_ |= model.options.reset != nullptr;
  first_.seed = seed;
  restore(first_);
  repeat(moves);
}

Snapshot Sandbox::snapshot() {
  if (!can_copy()) return latest_;
  auto fork = std::make_shared<Fork>();
  fork->world = core_->world();
  fork->flows.resize(flows_.size());
  for (std::size_t index = 0; index < flows_.size(); ++index) {
    copy_flow(flows_[index]->record.state, fork->flows[index].state);
    fork->flows[index].recheck = flows_[index]->recheck;
  }
  fork->context = context_;
  Snapshot made{std::move(fork), {}, context_.seed};
  if (keeps_way_) latest_ = made;
  return made;
}

void Sandbox::restore(const Snapshot& snapshot) {
  if (changed_host_ || has_held_resources()) renew();
  const Fork& fork = *snapshot.fork;
  core_->world() = fork.world;
  for (std::size_t index = 0; index < flows_.size(); ++index) {
    copy_flow(fork.flows[index].state, flows_[index]->record.state);
    flows_[index]->recheck = fork.flows[index].recheck;
  }
  context_ = fork.context;
  core_->manual_time = context_.now;
  if (snapshot.seed != context_.seed) set_seed(snapshot.seed);
  if (keeps_way_) latest_ = {snapshot.fork, {}, snapshot.seed};
  repeat(snapshot.since);
}

/// A host whose state is not reset may answer otherwise this time. Whatever follows from that is never confirmed.
void Sandbox::repeat(std::span<const Move> moves) {
  for (Move move : moves) {
    if (allows(move)) take(move);
  }
}

std::vector<vm::Token> Sandbox::held_tokens() const {
  std::vector<vm::Token> tokens;
  if (!has_held_resources()) return tokens;
  for (const auto& flow : flows_) flow->record.state.add_tokens(tokens);
  world().state.for_each_root([&](const vm::Value& value) { vm::add_tokens(value, tokens); });
  std::ranges::sort(tokens);
  tokens.erase(std::ranges::unique(tokens).begin(), tokens.end());
  return tokens;
}

/// When each runs out.
std::vector<Time> Sandbox::running_timers() const {
  std::vector<Time> times;
  const std::vector<vm::Token> tokens = held_tokens();
  for (std::size_t kind = 0; !tokens.empty() && kind < setup_->kind_ids.size(); ++kind) {
    for (const detail::ResourceStore::Aged& timer : core_->store(kind).by_age(&tokens)) {
      const std::optional<Time> due = core_->store(kind).kind().due(timer.resource);
      if (due && *due > context_.now) times.push_back(*due);
    }
  }
  return times;
}

std::string Sandbox::describe_resource(vm::Token token) const {
  const std::uint32_t kind = setup_->registry_of(token);
  if (kind == none) return {};
  const std::vector<vm::Token> only{token};
  const detail::ResourceStore& store = core_->store(kind);
  for (const detail::ResourceStore::Aged& found : store.by_age(&only)) {
    const std::optional<boost::json::value> recipe = store.kind().save_key(core_->context(), found.resource);
    return recipe ? boost::json::serialize(*recipe) : "alive";
  }
  return {};
}

vm::Value Sandbox::cell(std::uint32_t flow, vm::Cell cell) const {
  const vm::State& state = home(flow, cell);
  if (cell < rules().globals) return state.variable(cell, rules().script.defaults);
  return vm::Value::integer(state.counter(cell - rules().globals));
}

const std::vector<Move>& Sandbox::moves() {
  moves_.clear();
  std::vector<Time> events = running_timers();
  FlowSet starting = 0;
  bool any_playing = false;
  for (std::uint32_t index = 0; index < model.flows(); ++index) {
    const vm::FlowState& state = flows_[index]->record.state;
    const auto flow = static_cast<std::uint8_t>(index);
    const FlowSet alike = state.status == Status::Ready ? FlowSet{1} << model.first_alike[index] : 0;
    if (can_advance(state) && (starting & alike) == 0) moves_.push_back({Move::Kind::Advance, flow});
    starting |= alike;
    find_shown(state, [&](std::uint16_t pick, const vm::PendingChoice& choice) {
      moves_.push_back({Move::Kind::Pick, flow, pick, choice.site});
      return false;
    });
    any_playing |= state.status != Status::Ended && state.status != Status::Faulted;
    if (const std::optional<Time> recheck = flows_[index]->recheck; recheck && *recheck > context_.now)
      events.push_back(*recheck);
  }
  if (events.empty() || !any_playing) return moves_;
  // A story that reads the time left also sees half of it go, then half of the rest, and so on.
  constexpr Time shortest_half = std::chrono::milliseconds(200);
  const Time wait = std::ranges::min(events) - context_.now;
  const Time half = std::chrono::floor<std::chrono::milliseconds>(wait / 2);
  moves_.push_back({.kind = Move::Kind::Wait, .argument = static_cast<std::uint64_t>(wait.count())});
  if (model.reads_timers && half >= shortest_half)
    moves_.push_back({.kind = Move::Kind::Wait, .argument = static_cast<std::uint64_t>(half.count())});
  return moves_;
}

bool Sandbox::allows(Move& move) const {
  // The clock stops well short of where a timer could overflow it.
  constexpr Time latest = std::chrono::years(150);
  if (move.kind == Move::Kind::Wait)
    return move.argument <= static_cast<std::uint64_t>((latest - context_.now).count());
  const vm::FlowState& state = flows_[move.flow]->record.state;
  if (move.kind == Move::Kind::Advance) return can_advance(state);
  return find_shown(state, [&](std::uint16_t index, const vm::PendingChoice& choice) {
    if (index == move.index) move.site = choice.site;
    return index == move.index;
  });
}

bool Sandbox::allows_alike(Move& move) const {
  if (Move same = move; allows(same) && same.site == move.site) return true;
  return move.kind == Move::Kind::Pick &&
         find_shown(flows_[move.flow]->record.state, [&](std::uint16_t index, const vm::PendingChoice& choice) {
           if (choice.site == move.site) move.index = index;
           return choice.site == move.site;
         });
}

detail::Order Sandbox::order_for(const Move& move) {
  const detail::FlowRecord& record = flows_[move.flow]->record;
  if (move.kind == Move::Kind::Pick) return detail::ChooseOrder{{record.turn_id(), move.index}};
  if (record.state.status != Status::Waiting) return detail::AdvanceOrder{};
  const std::uint32_t external = model.program.code[record.state.position->next].a;
  const std::string_view name = model.program.externals[external].name;
  const auto stub = model.options.stubs.find(std::string(name));
  if (stub == model.options.stubs.end() && !model.is_result_used(external))
    return detail::AnswerOrder{record.turn_id(), vm::Request::Kind::Resolve, {}};
  static const std::vector<Value> no_values;
  if (const Value* value = answers_.next(name, stub != model.options.stubs.end() ? stub->second : no_values))
    return detail::AnswerOrder{record.turn_id(), vm::Request::Kind::Resolve, *value};
  return detail::AnswerOrder{record.turn_id(), vm::Request::Kind::Fail, "nothing says what it gives; give it a stub"};
}

const Outcome& Sandbox::take(Move& move) {
  Outcome& outcome = tracer.outcome;
  ++steps_;
  tracer.begin_step(mover_ = move.flow, context_.forced);
  answers_.begin_step(move.argument, context_.forced);
  writes_.clear();
  if (move.kind == Move::Kind::Wait) {
    core_->manual_time = context_.now += Time(move.argument);
  } else {
    const vm::FlowState& state = flows_[move.flow]->record.state;
    const std::uint64_t answers = state.answers;
    core_->step(*flows_[move.flow], order_for(move), Pace::Turn, turn_);
    move.argument = answers_.code();
    outcome.woke = state.answers != answers;
    if (outcome.woke && state.status == Status::Ended) outcome.ending = tracer.last_stop;
    if (answers_.overflowed() || state.choices.size() > UINT16_MAX) outcome.doubts |= ManyAnswers;
    if (!answers_.missing().empty()) {
      outcome.doubts |= NoAnswer;
      std::erase_if(outcome.faults, [](const Fault& fault) { return fault.cause.kind == Cause::Kind::Error; });
    }
    // Which of two timers runs out first may depend on how long a player took between their starts.
    if (has_held_resources() && running_timers().size() > 1) outcome.doubts |= Timing;
  }
  tracer.end_step();
  answers_.end_step();
  if (!model.assertions.empty() && (outcome.doubts & CutShort) == 0) check_assertions(move.flow);
  changed_host_ |= (outcome.doubts & HostState) != 0;
  if (keeps_way_) latest_.since.push_back(move);
  return outcome;
}

Standing Sandbox::standing(std::uint32_t flow) const {
  const vm::FlowState& state = flows_[flow]->record.state;
  if (state.status == Status::Ready) return {model.starts[flow], Standing::Unstarted};
  if (state.status == Status::Ended) return {0, Standing::Ended};
  if (state.status == Status::Faulted) return {0, Standing::Faulted};
  const std::uint32_t kind = state.status == Status::Sleeping ? Standing::Asleep : Standing::Playing;
  if (const vm::Position* position = state.position.get()) {
    std::span<const vm::Frame> frames;
    if (position->stack) frames = {position->stack->frames.data(), position->stack->frames.size()};
    return {model.passages.in_story(position->next, frames), kind};
  }
  Address first = none;
  bool enclosed = kind == Standing::Playing && !state.guards && !state.may_expire;
  for (const vm::PendingChoice& choice : state.choices) {
    if (!choice.shown() && kind == Standing::Playing) continue;
    const story::ChoiceSite& site = model.program.choices[choice.site];
    first = std::min(first, model.program.guards[site.guard].end);
    enclosed = enclosed && model.closed_loops.after_pick(site.target) != none;
  }
  return {first != none ? first : 0, enclosed ? std::uint32_t{Standing::Enclosed} : kind};
}

}  // namespace troupe::checker
