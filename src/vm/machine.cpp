#include "vm/machine.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "story/builtins.hpp"
#include "vm/sizes.hpp"

namespace troupe::vm {

[[TROUPE_FLATTEN]] void Machine::begin(const Rules& rules, FlowState& flow, Request&& request) {
  rules_ = &rules;
  program_ = &rules.script.program;
  code_ = fetched_ = program_->code.data();
  probe_ = nullptr;
  flow_ = &flow;
  request_.kind = request.kind;
  request_.pace = request.pace;
  request_.target = request.target;
  if (!request_.values.empty() || !request.values.empty()) request_.values = std::move(request.values);
  ran_again_ = expects_world_ = false;
  view_.open(rules, flow.local);
  reset();
}

void Machine::reset() {
  next_ = none;
  operands_.truncate(0);
  threads_.clear();
  choices_.clear();
  draft_.clear();
  beneath_ = flow_->interrupted.get();
  output_.cut_to({});
  outcome_ = {};
  check_ = {};
  pace_ = request_.pace;
  logs_guards_ = rules_->logs_guards;
  guards_.clear();
  budget_.granted = std::min(slice_jumps, rules_->limits.step_jumps) * cost::jump;
  budget_.fuel = static_cast<std::int64_t>(budget_.granted);
  budget_.grown = 0;
  stack_.searched = 0;
  budget_.held_before = flow_->heap_bytes;
  if (!awaited_.empty()) awaited_.clear();
  forecast_.clear();
}

[[TROUPE_FLATTEN]] void Machine::take_world(WorldState& world, bool stale) {
  // What a query answered before the step had the world may have changed too.
  if (stale || outcome_.asked_for_pick || (view_.has_buffered_writes() && !view_.buffer_fits(world))) start_again();
  view_.take_world(world);
}

[[TROUPE_NOINLINE]] void Machine::start_again() {
  ran_again_ = true;
  view_.end_condition();
  view_.observe_reads(nullptr);
  outcome_.calling = false;
  if (!outcome_.acted) {
    view_.undo({});
    return reset();
  }
  check_ = {};
  pace_ = request_.pace;
  outcome_.finished = false;
  draft_.clear();
  restore(last_action_);
  // Running again from there costs none of the step's limit.
  budget_ = last_action_.budget;
}

Request Machine::abandon() {
  view_.undo({});
  stack_.clear();
  view_.close();
  return std::move(request_);
}

[[TROUPE_ALWAYS_INLINE]] inline Stop Machine::run_to_stop() {
  while (!outcome_.finished) {
    try {
      if (!outcome_.started) {
        const bool plain_pick = request_.kind == Request::Kind::Choose && !flow_->may_expire;
        const Halt halt = plain_pick ? choose(request_.target) : start();
        outcome_.started = halt != Stop::NeedsWorld;
        if (halt) return *halt;
        budget_.fuel += next_;
        // A flow can also grow by steps that are each too short to be checked.
        if (static_cast<std::uint64_t>(budget_.held_before) > rules_->limits.memory_bytes) check_memory(0);
      }
      return interpret();
    } catch (const Fault& fault) {
      fail(fault.message);
      if (fault.ran_away && outcome_.finished) cut_output_short();
    }
  }
  return Stop::Finished;
}

Stop Machine::run() {
  if (outcome_.calling) return Stop::Calling;
  budget_.grown -= heap_balance;
  const Stop stop = run_to_stop();
  budget_.grown += heap_balance;
  outcome_.calling = stop == Stop::Calling;
  return stop;
}

[[TROUPE_NOINLINE]] Machine::Halt Machine::start() {
  const Request::Kind kind = request_.kind;
  switch (kind) {
  case Request::Kind::Advance: return flow_->status == Status::Choosing ? check_standing_offer() : advance();
  case Request::Kind::Choose:
    return flow_->may_expire && !outcome_.picked_in_time ? check_standing_offer() : choose(request_.target);
  case Request::Kind::Jump:
  case Request::Kind::Interrupt:
    beneath_ = kind == Request::Kind::Interrupt ? flow_ : nullptr;
    return enter(request_.target, request_.values);
  case Request::Kind::Call:
    stack_.clear();
    stack_.top().kind = Frame::Kind::HostCall;
    guards_.resume(flow_->guards.get());
    operands_.assign(request_.values);
    next_ = program_->address({request_.target, none});
    return {};
  case Request::Kind::Watch:
    if (outcome_.watch_held) return wake();
    stack_.clear();
    outcome_.woke = false;
    begin_condition(Purpose::Watch);
    call_value(flow_->watch->condition, Frame::Kind::Condition, none);
    return {};
  case Request::Kind::Cancel: resume(*flow_); return end_flow();
  case Request::Kind::Resolve:
  case Request::Kind::Fail:
    resume(*flow_);
    if (kind == Request::Kind::Fail) {
      throw Fault{
          fmt::format("the call to '{}' failed: {}", program_->externals[called()].name, request_.values[0].text())};
    }
    budget_.grown += static_cast<std::int64_t>(unshared_size(request_.values[0]));
    return_from_external(request_.values[0]);
    return {};
  }
  return {};
}

void Machine::begin_turn() { view_.count_one_more(story::TurnCounter); }

Machine::Halt Machine::enter(story::ContainerId knot, std::span<const Value> arguments) {
  const std::vector<story::ContainerId> visited = program_->layout.visited(none, {knot, none});
  const bool writable = std::ranges::all_of(visited, [&](story::ContainerId id) { return ask_to_count(id); });
  const bool new_turn = request_.kind != Request::Kind::Interrupt;  // That is like a tunnel, which takes no turn.
  if (!writable || (new_turn && !view_.ask_to_write_counter(story::TurnCounter))) return Stop::NeedsWorld;
  if (new_turn) begin_turn();
  for (const story::ContainerId id : visited) visit(id);
  stack_.clear();
  operands_.assign(arguments);
  next_ = program_->address({knot, none});
  return {};
}

Machine::Halt Machine::advance() {
  const Position* position = flow_->position.get();
  if (flow_->status == Status::Sleeping) outcome_.woke = false;
  if (position != nullptr && position->entering != none) return enter(position->entering, position->operands);
  if (position != nullptr) {
    resume(*flow_);
  } else if (!flow_->choices.empty()) {
    return review(*flow_);
  } else {
    stack_.clear();
    next_ = program_->address({0, none});
  }
  return {};
}

void Machine::go_to(const Position& position) {
  next_ = position.next;
  stack_.thaw(position.stack);
  threads_.assign(position.threads);
  operands_.assign(position.operands);
  if (!position.draft.empty()) draft_ = position.draft;
}

/// `place` is the flow's, or one that was interrupted.
void Machine::resume(const FlowState& place) {
  go_to(*place.position);
  if (program_->notes && !draft_.text.empty()) resume_notes();
  choices_ = place.choices;
  guards_.resume(place.guards.get());
  logs_guards_ |= place.guards != nullptr;
}

[[TROUPE_NOINLINE]] void Machine::capture(Position& position) {
  position.entering = none;
  position.next = next_;
  position.stack = stack_.freeze();
  position.threads = threads_.waiting();
  position.operands.assign(operands_.begin(), operands_.end());
}

void Machine::save(Checkpoint& checkpoint) {
  capture(checkpoint.position);
  checkpoint.choices = choices_;
  checkpoint.state = view_.mark();
  checkpoint.output = output_.extent();
  checkpoint.budget = budget_;
  checkpoint.beneath = beneath_;
  if (logs_guards_) checkpoint.guards = guards_.checkpoint();
}

void Machine::restore(const Checkpoint& checkpoint) {
  go_to(checkpoint.position);
  choices_ = checkpoint.choices;
  view_.observe_reads(nullptr);
  if (logs_guards_) guards_.restore(checkpoint.guards);
  view_.undo(checkpoint.state);
  output_.cut_to(checkpoint.output);
  beneath_ = checkpoint.beneath;
}

void Machine::return_from_external(Value result) {
  operands_.replace(program_->externals[called()].arguments, std::move(result));
  ++next_;
}

void Machine::take_answer(Value result) {
  if (rules_->links[called()] == Link::Query) {
    if (guards_.is_open()) guards_.on_answer(result, true, arguments());
    if (replaying_guard()) review_.replay.pass_answer();
  }
  return_from_external(std::move(result));
}

void Machine::answer(Value result) {
  const std::uint32_t external = called();
  outcome_.calling = false;
  if (rules_->links[external] == Link::Action) outcome_.asked_for_pick = false;
  // The result was made, and the arguments are freed, outside `run`.
  budget_.grown -= heap_balance;
  if (result.owns_object()) {
    Census census;
    census.add(result);
    budget_.fuel -= static_cast<std::int64_t>(cost::of_bytes(census.bytes()));
    budget_.grown += census.bytes();
  }
  take_answer(std::move(result));
  budget_.grown += heap_balance;
  if (rules_->links[external] != Link::Action || view_.has_world() || !rules_->shares_state) return;
  save(last_action_);
  last_action_.position.draft = draft_.written_out();
}

/// For an instruction that cannot write what it must.
Machine::Halt Machine::blocked() {
  if (rehearsing()) return pretend(code_[next_]);
  // Checking a condition leaves no trace, so a function that it calls counts no visit.
  if (checking_condition() && code_[next_].op == story::Op::Visit) return ++next_, Halt();
  if (checking_condition())
    throw Fault{"a wake condition may not set a variable or use randomness; move that after the wait"};
  return Stop::NeedsWorld;
}

Stop Machine::finish(Status status) {
  guards_.discard();
  // A flow that waits keeps its unfinished line, for the result to complete.
  if (status != Status::Waiting && (status != Status::Sleeping || next_ == none))
    output_.tally.lines += draft_.flush(output_.transcript);
  outcome_.status = status;
  outcome_.finished = outcome_.started = true;
  return Stop::Finished;
}

void Machine::fail(std::string_view message) {
  outcome_.calling = false;
  outcome_.started = true;
  if (check_.reviewing) {
    // Nobody can tell what would be offered there. If that was all, the review has decided how the step goes on.
    try {
      end_review_run(true);
    } catch (const Fault& next) {
      fail(next.message);
    }
    return;
  }
  if (probe_ != nullptr) probe_->on_fault(moment(), message);
  outcome_.error = Value::string(message, where());
  if (checking_condition() && !rehearsing()) end_condition();
  outcome_.woke = true;
  choices_.clear();
  finish(Status::Faulted);
  output_.transcript.add(Transcript::Kind::Error, outcome_.error.text());
}

void Machine::fail_for_memory() {
  view_.end_condition();
  view_.observe_reads(nullptr);
  view_.undo(outcome_.acted ? last_action_.state : ContextView::Mark{});
  output_.cut_to(outcome_.acted ? last_action_.output : Output::Extent{});
  operands_.truncate(0);
  stack_.clear();
  threads_.clear();
  choices_.clear();
  draft_.clear();
  check_ = {};
  outcome_ = {.acted = outcome_.acted};
  // The running count is lost, so the flow's next step makes an exact one.
  budget_.grown = 0;
  budget_.held_before = static_cast<std::int64_t>(rules_->limits.memory_bytes + 1);
  guards_.resume(request_.kind == Request::Kind::Call ? flow_->guards.get() : nullptr);
  fail("out of memory; give the process more, or lower Limits::memory_bytes");
}

void Machine::warn(const std::string& message) {
  charge(2 * cost::allocation + output_.warned_at.size());
  if (std::ranges::find(output_.warned_at, next_) != output_.warned_at.end()) return;
  output_.warned_at.push_back(next_);
  output_.transcript.add(Transcript::Kind::Warning, message + where());
}

std::string Machine::where() const {
  constexpr std::size_t most_frames = 12;
  if (next_ == none) return {};
  std::string trace = "\n  at " + program_->describe(program_->origin(next_));
  const std::span<const Frame> frames = stack_.frames();
  for (std::size_t depth = frames.size() - 1; depth > 0; --depth) {
    if (frames.size() - depth > most_frames) return trace + fmt::format("\n  and {} more calls", depth);
    if (frames[depth].return_to != none)
      trace += "\n  called from " + program_->describe(program_->origin(frames[depth].return_to - 1));
  }
  return trace;
}

Probe::Moment Machine::moment() const {
  return {next_, {operands_.begin(), operands_.end()}, stack_.frames(), rehearsing()};
}

[[TROUPE_ALWAYS_INLINE]] inline void Machine::park(std::uint64_t sequence) {
  FlowState& flow = *flow_;
  const bool mid_turn = outcome_.status == Status::Ready || outcome_.status == Status::Waiting ||
                        (outcome_.status == Status::Sleeping && next_ != none);
  if (mid_turn) {
    if (!flow.position) flow.position = std::make_unique<Position>();
    capture(*flow.position);
    flow.position->draft = draft_.written_out();
  } else {
    flow.position.reset();
  }
  keep_guards(sequence);
  // A parked flow should not be left with much more room than it needs.
  if (choices_.capacity() <= std::max(flow.choices.capacity(), 2 * choices_.size())) {
    flow.choices.swap(choices_);
  } else {
    flow.choices.assign(std::make_move_iterator(choices_.begin()), std::make_move_iterator(choices_.end()));
  }
  flow.may_expire = !mid_turn && outcome_.expiry != none && awaits();
}

// What cannot be done twice comes after the last allocation.
[[TROUPE_FLATTEN]] void Machine::commit(std::uint64_t sequence) {
  FlowState& flow = *flow_;
  if (request_.kind == Request::Kind::Call && flow.guards) *flow.guards = guards_.log();
  if (outcome_.woke && request_.kind != Request::Kind::Call) {
    flow.said.keep(output_.transcript);
    if (beneath_ != nullptr || flow.interrupted) [[unlikely]]
      commit_interruptions();
    if (outcome_.put_back == nullptr) park(sequence);
    flow.status = outcome_.status;
    flow.pace = request_.pace;
    flow.call_resumed = false;
    ++flow.answers;
  }
  if (request_.kind == Request::Kind::Watch) {
    flow.watch->primed = !outcome_.watch_held || (flow.watch->primed && !outcome_.woke);
    if (outcome_.status == Status::Faulted || (outcome_.woke && !flow.watch->every_time)) flow.watch.reset();
  }
  flow.heap_bytes = std::max<std::int64_t>(budget_.held_before + budget_.grown, 0);
  stack_.clear();
  view_.close();
}

}  // namespace troupe::vm
