// Telling which of a flow's choices would still be offered, now that others may have changed what its guards read.
//
// A review goes down the guard log, and works out again each guard that has a changed input. While they come out as
// before, it runs nothing else. From one that does not, it rehearses the story until that comes back to a guard of the
// log. The choices that it skips are withdrawn, and those that it finds are added.

#include "vm/review.hpp"

#include <algorithm>
#include <functional>
#include <iterator>
#include <utility>

#include "vm/machine.hpp"
#include "vm/operators.hpp"

namespace troupe::vm {
namespace {

using Input = GuardInput::Kind;

bool is_as_gathered(const PendingChoice& choice) { return !choice.withdrawn && !choice.added && !choice.unchecked; }

bool has_callers(const SharedStack& stack, std::span<const Frame> frames) {
  return stack ? std::ranges::equal(stack->frames, frames, {}, &Frame::return_to, &Frame::return_to)
               : frames.size() == 1;
}

bool hold_the_same(const SharedStack& one, const SharedStack& other) {
  if (!one || !other) return one == other;
  return std::ranges::is_permutation(one->temporaries, other->temporaries, [](const auto& left, const auto& right) {
    return left.name == right.name && !differs(left.value, right.value);
  });
}

/// A choice of one review, among those of the next; or null.
const PendingChoice* find_again(std::span<const PendingChoice> before, std::uint32_t index,
                                std::span<const PendingChoice> now) {
  const auto is_like = [&](const PendingChoice& other) {
    return other.site == before[index].site && other.added == before[index].added;
  };
  auto earlier = std::ranges::count_if(before.first(index), is_like);
  const auto found =
      std::ranges::find_if(now, [&](const PendingChoice& other) { return is_like(other) && earlier-- == 0; });
  return found != now.end() ? &*found : nullptr;
}

}  // namespace

const Value& GuardReplay::on_read(Cell cell, const Value& value) {
  cells_read.insert(cell);
  const auto input = std::ranges::find(inputs_, cell, &GuardInput::cell);
  return input == inputs_.end() || input->changed ? value : input->value;
}

const Value* GuardReplay::next_answer() const {
  const auto input = std::ranges::find(answers_, Input::Answer, &GuardInput::kind);
  return input == answers_.end() || input->changed ? nullptr : &input->value;
}

void GuardReplay::pass_answer() {
  const auto input = std::ranges::find(answers_, Input::Answer, &GuardInput::kind);
  answers_ = {input == answers_.end() ? input : input + 1, answers_.end()};
}

/// Only the host can tell whether a query's answer has changed.
bool Machine::has_changed(const GuardInput& input, const GuardLog& log, const FlowState& place) {
  if (!input.live || input.kind != Input::Cell) return input.live;
  return differs(input.left, view_.cell(input.cell)) &&
         (log.of_any_age || view_.last_flow_write(input.cell) > place.offered_at);
}

/// It reads each live cell, so a step that shares the world and goes on to write is sure to notice a later change.
bool Machine::offer_may_be_stale() {
  if (!std::ranges::all_of(flow_->choices, is_as_gathered)) return true;
  const GuardLog* log = flow_->guards.get();
  return log != nullptr &&
         (log->rerouted || std::ranges::any_of(log->guards, &Guard::unrecorded) ||
          std::ranges::any_of(log->inputs, [&](const GuardInput& input) { return has_changed(input, *log, *flow_); }));
}

Machine::Halt Machine::review(const FlowState& place) {
  guards_.resume(place.guards.get());
  GuardLog& log = guards_.log();
  log.cover(*program_, place.choices);
  review_ = {.place = &place, .said = output_.extent()};
  std::ranges::remove_copy_if(place.choices, std::back_inserter(review_.offered), &PendingChoice::added);
  if (outcome_.returned) {
    // An interruption may have changed Local state too, and its latest writes have no stamps yet.
    for (PendingChoice& choice : review_.offered) choice.unchecked = true;
    log.of_any_age = true;
  }
  choices_.clear();
  rehearse(review_.notes);
  check_.reviewing = outcome_.reviewed = true;
  logs_guards_ = true;
  pace_ = Pace::Turn;
  for (GuardInput& input : log.inputs) input.changed = has_changed(input, log, place);
  return review_next();
}

bool Machine::needs_review(std::size_t index) {
  const Guard& guard = guards_.log().guards[index];
  if (guard.unrecorded || (guard.gathered && review_.offered[review_.next_choice].unchecked)) return true;
  // A guard may count the choices before it.
  return !guard.settled && (review_.anything_differs || guards_.log().rerouted ||
                            std::ranges::any_of(guards_.log().inputs_of(index), &GuardInput::changed));
}

Machine::Halt Machine::review_next() {
  view_.observe_reads(nullptr);
  threads_.clear();
  operands_.truncate(0);
  draft_.clear();
  output_.cut_to(review_.said);
  const std::vector<Guard>& guards = guards_.log().guards;
  while (review_.next_guard < guards.size() && !needs_review(review_.next_guard)) pass_guard(std::nullopt);
  if (review_.next_guard == guards.size()) return conclude_review();
  begin_review_run(Review::Run::Guard, program_->guards[guards[review_.next_guard].site].begin);
  return {};
}

void Machine::begin_review_run(Review::Run run, Address from) {
  review_.run = run;
  review_.run_from = review_.next_guard;
  review_.matched = none;
  review_.slices = 0;
  review_.new_threads = 0;
  review_.found_choice = false;
  review_.parting = {};
  review_.notes.guesses.clear();
  stack_.thaw(guards_.log().guards[review_.next_guard].stack);
  next_ = from;
}

/// Goes past the log's next guard. If it is a choice's, and nobody can tell whether that `stands`, it stays as it was.
void Machine::pass_guard(std::optional<bool> stands) {
  const std::size_t index = review_.next_guard++;
  const Guard& guard = guards_.log().guards[index];
  if (!guard.gathered) return;
  PendingChoice& choice = choices_.emplace_back(review_.offered[review_.next_choice++]);
  if (stands || (!guard.unrecorded && !choice.unchecked)) choice.withdrawn = !stands.value_or(true);
  if (stands.value_or(false)) choice.unchecked = false;
  review_.anything_differs |= choice.withdrawn;
}

/// The depth that the log gives to the guards of the running thread.
std::size_t Machine::logged_depth() { return guards_.log().guards[review_.run_from].depth + threads_.size(); }

/// For each guard of the log in turn, from the next: whether the flow was still in that thread, or in one that it
/// forked.
bool Machine::is_in_running_thread(std::size_t index) {
  const std::vector<Guard>& guards = guards_.log().guards;
  return index < guards.size() && guards[index].least_depth >= logged_depth();
}

/// The run will not come to what the log has left of the running thread.
void Machine::review_thread_ends(bool ran_out) {
  if (review_.new_threads > 0) {
    --review_.new_threads;
    return;
  }
  while (is_in_running_thread(review_.next_guard))
    pass_guard(review_.parting.branched ? std::optional(false) : std::nullopt);
  if (ran_out && !review_.found_choice) review_.parting.leads_on = false;
  review_.parting.thread_choices = choices_.size();
  if (review_.parting.branched) review_.last_parting = review_.parting;
  review_.parting = {};
}

/// The first guard of the log, from the next on, that is the same guard reached in the same way.
std::size_t Machine::find_in_log(std::uint32_t site) {
  const std::vector<Guard>& guards = guards_.log().guards;
  if (review_.next_guard == review_.run_from) return review_.next_guard;
  if (review_.new_threads > 0) return none;
  for (std::size_t index = review_.next_guard; is_in_running_thread(index); ++index) {
    const Guard& guard = guards[index];
    if (guard.depth != logged_depth()) continue;
    if (guard.site == site && has_callers(guard.stack, stack_.frames())) return index;
    // What follows is of another time round a loop.
    if (review_.parting.guard != none && guard.site == guards[review_.parting.guard].site) break;
  }
  return none;
}

void Machine::review_guard_begins(std::uint32_t site) {
  review_.matched = find_in_log(site);
  if (review_.matched == none) return;
  while (review_.next_guard < review_.matched) pass_guard(false);
  const bool afresh = guards_.log().guards[review_.matched].gathered && review_.offered[review_.next_choice].unchecked;
  review_.replay.begin(afresh ? std::span<const GuardInput>() : guards_.log().inputs_of(review_.matched));
  view_.observe_reads(&review_.replay);
  review_.guesses_before = review_.notes.guesses.size();
}

/// After a guard that came out as before. The log knows the way from here, unless a temporary now holds something else.
Machine::Halt Machine::rejoin_log(const Guard& guard) {
  review_.parting = {};
  const bool as_logged =
      review_.run == Review::Run::Guard || (threads_.empty() && hold_the_same(stack_.freeze(), guard.stack));
  if (as_logged && !guards_.log().rerouted) return review_next();
  review_.run = Review::Run::Onward;
  ++next_;
  return {};
}

Machine::Halt Machine::review_guard_ends(std::uint32_t number) {
  const story::GuardSite& site = program_->guards[number];
  const bool forks = site.begin == site.end;
  if (forks) review_guard_begins(number);
  view_.observe_reads(nullptr);
  const std::size_t index = std::exchange(review_.matched, none);
  if (forks && index == none) ++review_.new_threads;
  if (forks && index != none) pass_guard(std::nullopt), review_.parting = {};
  if (forks || index == none) return ++next_, Halt();
  const Guard& guard = guards_.log().guards[index];
  const std::span<Value> results = operands_.last(site.results);
  const std::span<const GuardInput> before = guards_.log().inputs_of(index).last(site.results);
  if (guard.settled || site.settled) std::ranges::transform(before, results.begin(), &GuardInput::value);
  pass_guard(std::nullopt);
  if (std::ranges::equal(results, before, std::not_fn(differs), {}, &GuardInput::value)) return rejoin_log(guard);

  if (review_.run == Review::Run::Guard) review_.notes.guesses.clear();
  review_.run = Review::Run::Onward;
  review_.anything_differs = true;
  review_.found_choice = false;
  // The temporaries are as the guards before now leave them, unless something that set one was only pretended.
  SharedStack stack = review_.notes.guesses.empty() ? stack_.freeze() : guard.stack;
  review_.parting = {.guard = index,
                     .choices = choices_.size(),
                     .results = {results.begin(), results.end()},
                     .stack = std::move(stack),
                     .branched = site.branches,
                     .leads_on = site.leaves};
  ++next_;
  return {};
}

Machine::Halt Machine::review_choice(const story::Instruction& instruction) {
  const story::ChoiceSite& site = program_->choices[instruction.a];
  if (program_->guards[site.guard].begin == program_->guards[site.guard].end) review_guard_begins(site.guard);
  const bool holds = choice_stands(instruction);
  view_.observe_reads(nullptr);
  const std::size_t index = std::exchange(review_.matched, none);
  const Guard* guard = index != none ? &guards_.log().guards[index] : nullptr;
  const std::optional<bool> stands = guard == nullptr || can_judge(index) ? std::optional(holds) : std::nullopt;
  const bool is_new = stands.value_or(false) && (guard == nullptr || !guard->gathered);

  if (review_.run == Review::Run::Onward) {
    // A choice cannot be offered without whatever the story does on its way there.
    const bool complete = review_.notes.guesses.empty();
    gather(instruction, is_new && complete);
    if (is_new && complete) choices_.back().added = review_.anything_differs = true;
    review_.found_choice |= is_new;
    review_.parting.leads_on |= is_new && !complete;
  } else if (is_new) {
    return begin_review_run(Review::Run::Onward, site.start), Halt();  // For its text.
  }
  if (guard == nullptr) return ++next_, Halt();
  pass_guard(stands);
  return rejoin_log(*guard);
}

/// Whether a choice's condition, just worked out again, counts.
bool Machine::can_judge(std::size_t index) {
  const Guard& guard = guards_.log().guards[index];
  if (!guard.gathered) return !guard.settled;
  const PendingChoice& choice = review_.offered[review_.next_choice];
  if (!choice.unchecked && !guard.unrecorded) return !guard.settled;
  // With no record it may have been falsified by the flow's own later write, and ink lets such a choice stand.
  return review_.notes.guesses.size() == review_.guesses_before &&
         (choice.unchecked || choice.withdrawn ||
          std::ranges::any_of(guards_.log().inputs_of(index), &GuardInput::changed) ||
          std::ranges::any_of(review_.replay.cells_read,
                              [&](Cell cell) { return view_.last_flow_write(cell) > review_.place->offered_at; }));
}

/// The thread that the run was in has ended, or the run has `failed`.
Machine::Halt Machine::end_review_run(bool failed) {
  if (review_.next_guard == review_.run_from || review_.matched != none) pass_guard(std::nullopt);
  if (!review_.parting.branched) return review_next();
  review_.new_threads = 0;
  threads_.clear();
  review_thread_ends(!failed && code_[next_].op == story::Op::FallOff);
  return review_next();
}

Machine::Halt Machine::conclude_review() {
  check_ = {};
  logs_guards_ = rules_->logs_guards || !guards_.log().empty();
  pace_ = request_.pace;
  view_.end_condition();
  awaited_.insert(condition_reads_.begin(), condition_reads_.end());
  next_ = none;
  if (reviewing_pick()) {
    const PendingChoice* picked = find_again(flow_->choices, request_.target, choices_);
    outcome_.refused = picked == nullptr || picked->withdrawn;
    if (!outcome_.refused) return awaited_.clear(), take(*picked, true);
  }
  const Review::Parting& parting = review_.last_parting;
  const std::span later = std::span(choices_).subspan(parting.choices);
  const auto is_gone = [&](const PendingChoice& choice) {
    return choice.withdrawn || (choice.added && &choice < choices_.data() + parting.thread_choices);
  };
  if (parting.leads_on && std::ranges::all_of(later, is_gone)) return take_other_way();
  return settle_offer();
}

/// None of the choices that a guard led to is left, so the flow goes where the guard now leads.
Machine::Halt Machine::take_other_way() {
  const Review::Parting& parting = review_.last_parting;
  guards_.resume_after(parting.guard);
  GuardLog& log = guards_.log();
  Guard& guard = log.guards.back();
  guard.stack = parting.stack;
  auto result = parting.results.begin();
  for (GuardInput& input : std::span(log.inputs).subspan(guard.first_input)) {
    if (input.kind == Input::Result) input.value = *result++;
    if (input.kind == Input::Cell && input.changed) input.value = input.left = view_.cell(input.cell);
  }
  choices_.resize(parting.choices);
  stack_.thaw(guard.stack);
  operands_.assign(parting.results);
  next_ = program_->guards[guard.site].end + 1;
  outcome_.woke = true;
  awaited_.clear();
  return {};
}

}  // namespace troupe::vm
