#include "vm/machine.hpp"

#include <algorithm>

#include <fmt/core.h>

namespace troupe::vm {
namespace {

/// Jumps between two chances for other flows to run: some tens of microseconds.
constexpr std::int64_t slice = 8192;

}  // namespace

void Machine::begin(const Rules& rules, FlowState& flow, Request request) {
  rules_ = &rules;
  program_ = &rules.script.program;
  code_ = program_->code.data();
  flow_ = &flow;
  request_ = std::move(request);
  view_.open(rules, flow.local);
  acted_ = false;
  reset();
}

void Machine::reset() {
  next_ = none;
  operands_.truncate(0);
  threads_.clear();
  choices_.clear();
  draft_.clear();
  transcript_.clear();
  effects_.clear();
  warned_at_.clear();
  error_.clear();
  result_ = {};
  if (!awaited_.empty()) awaited_.clear();
  started_ = finished_ = refused_ = watch_held_ = false;
  woke_ = true;
  checking_ = Checking::Nothing;
  done_at_line_ = reviewing_ = none;
  lines_ = 0;
  extra_output_ = thread_values_ = 0;
  jumps_ = std::min<std::uint64_t>(slice, rules_->limits.step_jumps);
  fuel_ = static_cast<std::int64_t>(jumps_);
}

void Machine::take_world(WorldState& world, bool stale) {
  if (stale) {
    view_.end_condition();
    if (acted_) {
      checking_ = Checking::Nothing;
      finished_ = false;
      restore(last_action_);
      fuel_ = fuel_at_action_;
      jumps_ = jumps_at_action_;
    } else {
      view_.undo({});
      reset();
    }
  }
  view_.take_world(world);
}

Request Machine::abandon() {
  view_.undo({});
  stack_.clear();
  view_.close();
  return std::move(request_);
}

Stop Machine::run() {
  while (!finished_) {
    try {
      if (!started_) {
        const Halt halt = start();
        started_ = halt != Stop::NeedsWorld;
        if (halt) return *halt;
      }
      return interpret();
    } catch (const Fault& fault) {
      fail(fault.message);
    }
  }
  return Stop::Finished;
}

Machine::Halt Machine::start() {
  const Request::Kind kind = request_.kind;
  switch (kind) {
  case Request::Kind::Advance: return advance();
  case Request::Kind::Choose: return choose(request_.target);
  case Request::Kind::Jump: return enter(request_.target, request_.values);
  case Request::Kind::Call:
    stack_.clear();
    stack_.top().kind = Frame::Kind::HostCall;
    operands_.assign(request_.values);
    next_ = program_->address({request_.target, none});
    return {};
  case Request::Kind::Watch:
    if (watch_held_) return wake();
    stack_.clear();
    woke_ = false;
    begin_condition(Checking::Watch);
    call_value(flow_->watch->condition, Frame::Kind::Condition, none);
    return {};
  case Request::Kind::Cancel: resume(*flow_->position); return end_flow();
  case Request::Kind::Resolve:
  case Request::Kind::Fail:
    resume(*flow_->position);
    if (kind == Request::Kind::Fail) {
      throw Fault{
          fmt::format("the call to '{}' failed: {}", program_->externals[called()].name, request_.values[0].text())};
    }
    answer(request_.values[0]);
    return {};
  }
  return {};
}

void Machine::begin_turn() {
  std::int32_t& turns = view_.edit_counter(story::TurnCounter);
  turns += turns < INT32_MAX - 1 ? 1 : 0;
}

Machine::Halt Machine::enter(story::ContainerId knot, std::span<const Value> arguments) {
  const std::vector<story::ContainerId> visited = program_->layout.visited(none, {knot, none});
  const bool writable = std::ranges::all_of(visited, [&](story::ContainerId id) {
    return view_.can_write_counter(program_->containers[id].visits) &&
           view_.can_write_counter(program_->containers[id].turns);
  });
  if (!writable || !view_.can_write_counter(story::TurnCounter)) return Stop::NeedsWorld;
  begin_turn();
  for (const story::ContainerId id : visited) visit(id);
  stack_.clear();
  operands_.assign(arguments);
  next_ = program_->address({knot, none});
  return {};
}

Machine::Halt Machine::advance() {
  const Position* position = flow_->position.get();
  if (flow_->status == Status::Sleeping) woke_ = false;
  if (position != nullptr && position->entering != none) return enter(position->entering, position->operands);
  if (position != nullptr) {
    resume(*position);
  } else if (!flow_->choices.empty()) {
    choices_ = flow_->choices;
    return review_from(0);
  } else {
    stack_.clear();
    next_ = program_->address({0, none});
  }
  return {};
}

void Machine::resume(const Position& position) {
  next_ = position.next;
  stack_.thaw(position.stack);
  threads_ = position.threads;
  operands_.assign(position.operands);
  if (!position.draft.empty()) draft_ = position.draft;
  choices_ = flow_->choices;
  thread_values_ = 0;
  for (const Thread& thread : threads_) thread_values_ += values_in(thread.stack);
}

void Machine::capture(Position& position) {
  position.entering = none;
  position.next = next_;
  position.stack = stack_.freeze();
  position.threads = threads_;
  position.operands.assign(operands_.begin(), operands_.end());
}

void Machine::save(Checkpoint& checkpoint) {
  capture(checkpoint.position);
  checkpoint.choices = choices_;
  checkpoint.state = view_.mark();
  checkpoint.transcript_bytes = transcript_.bytes();
  checkpoint.effects = effects_.size();
  checkpoint.warnings = warned_at_.size();
  checkpoint.extra_output = extra_output_;
  checkpoint.lines = lines_;
  checkpoint.done_at_line = done_at_line_;
}

void Machine::restore(const Checkpoint& checkpoint) {
  if (&checkpoint == &last_action_) draft_.clear();
  resume(checkpoint.position);
  choices_ = checkpoint.choices;
  view_.undo(checkpoint.state);
  transcript_.truncate(checkpoint.transcript_bytes);
  effects_.resize(checkpoint.effects);
  warned_at_.resize(checkpoint.warnings);
  extra_output_ = checkpoint.extra_output;
  lines_ = checkpoint.lines;
  done_at_line_ = checkpoint.done_at_line;
}

void Machine::answer(Value result) {
  const std::uint32_t external = called();
  operands_.replace(program_->externals[external].arguments, std::move(result));
  ++next_;
  if (rules_->links[external] != Link::Action || view_.has_world() || !rules_->shares_state) return;
  save(last_action_);
  last_action_.position.draft = draft_;
  fuel_at_action_ = fuel_;
  jumps_at_action_ = jumps_;
  acted_ = true;
}

Stop Machine::refuel() {
  const Limits& limits = rules_->limits;
  if (operands_.size() + stack_.temporary_count() + thread_values_ > limits.stack_values) {
    throw Fault{fmt::format(
        "the flow holds more than {} temporaries and operands; look for a loop that leaves values behind, or "
        "raise Limits::stack_values",
        limits.stack_values)};
  }
  jumps_ += static_cast<std::uint64_t>(-fuel_ - 1);
  if (jumps_ >= limits.step_jumps) {
    throw Fault{
        fmt::format("the step did not finish in {} jumps; look for an endless loop, or raise Limits::step_jumps",
                    limits.step_jumps)};
  }
  const std::uint64_t more = std::min<std::uint64_t>(slice, limits.step_jumps - jumps_);
  jumps_ += more;
  fuel_ = static_cast<std::int64_t>(more) - 1;
  return Stop::Yielded;
}

/// For an instruction that cannot write what it must.
Machine::Halt Machine::blocked() {
  if (rehearsing()) return pretend(code_[next_]);
  if (checking_condition())
    throw Fault{"a wake condition may not set a variable or use randomness; move that after the wait"};
  return Stop::NeedsWorld;
}

Stop Machine::finish(Status status) {
  // A flow that waits keeps its unfinished line, for the result to complete.
  if (status != Status::Waiting && (status != Status::Sleeping || next_ == none)) lines_ += draft_.flush(transcript_);
  status_ = status;
  finished_ = started_ = true;
  return Stop::Finished;
}

void Machine::fail(std::string_view message) {
  started_ = true;
  if (checking_ == Checking::Choice) {
    // The condition cannot be checked again without effects, so the choice stays as it was.
    reviewed(std::nullopt);
    return;
  }
  error_ = std::string(message) + where();
  if (checking_condition() && !rehearsing()) end_condition();
  woke_ = true;
  choices_.clear();
  finish(Status::Faulted);
  transcript_.add(Transcript::Kind::Error, error_);
}

void Machine::warn(const std::string& message) {
  if (std::ranges::find(warned_at_, next_) != warned_at_.end()) return;
  warned_at_.push_back(next_);
  transcript_.add(Transcript::Kind::Warning, message + where());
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

void Machine::commit(std::uint64_t sequence) {
  FlowState& flow = *flow_;
  if (request_.kind == Request::Kind::Watch) {
    flow.watch->primed = !watch_held_ || (flow.watch->primed && !woke_);
    if (status_ == Status::Faulted || (woke_ && !flow.watch->every_time)) flow.watch.reset();
  }
  if (woke_ && request_.kind != Request::Kind::Call) {
    const bool mid_turn =
        status_ == Status::Ready || status_ == Status::Waiting || (status_ == Status::Sleeping && next_ != none);
    if (mid_turn) {
      if (!flow.position) flow.position = std::make_unique<Position>();
      capture(*flow.position);
      flow.position->draft = draft_;
    } else {
      flow.position.reset();
    }
    flow.offered_at = sequence;
    // A parked flow should not be left with much more room than it needs.
    if (choices_.capacity() <= std::max(flow.choices.capacity(), 2 * choices_.size())) {
      flow.choices.swap(choices_);
    } else {
      flow.choices.assign(std::make_move_iterator(choices_.begin()), std::make_move_iterator(choices_.end()));
    }
    flow.said.keep(transcript_);
    flow.status = status_;
    flow.call_resumed = false;
    ++flow.answers;
  }
  stack_.clear();
  view_.close();
}

}  // namespace troupe::vm
