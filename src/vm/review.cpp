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

#include "story/builtins.hpp"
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

/// The stack that the flow had, with the temporaries that steer as a rehearsal has them. The others may hold whatever
/// it pretended. It is the very same stack if none differs.
SharedStack brought_up_to_date(const story::Program& program, const SharedStack& logged, const SharedStack& rehearsed) {
  if (!rehearsed || logged == rehearsed) return logged;
  CallStack before;
  before.thaw(logged);
  FrozenStack now = *rehearsed;
  bool changed = false;
  std::uint32_t frame = 0;
  for (std::size_t index = 0; index < now.temporaries.size(); ++index) {
    while (frame + 1 < now.frames.size() && now.frames[frame + 1].first_temporary <= index) ++frame;
    Temporary& temporary = now.temporaries[index];
    const Value* old = before.find_in(frame, temporary.name);
    if (program.steering[temporary.name]) {
      changed |= old == nullptr || differs(*old, temporary.value);
    } else if (old != nullptr) {
      temporary.value = *old;
    }
  }
  return changed ? std::make_shared<FrozenStack>(std::move(now)) : logged;
}

/// The choice that was picked, among those that stand after a review; or null. It may have been gathered anew.
const PendingChoice* find_again(std::span<const PendingChoice> before, std::uint32_t index,
                                std::span<const PendingChoice> now) {
  const PendingChoice& picked = before[index];
  const auto is_logged = [](const PendingChoice& choice) { return !choice.added; };
  auto earlier = std::ranges::count_if(before.first(index), is_logged);
  auto found =
      std::ranges::find_if(now, [&](const PendingChoice& choice) { return is_logged(choice) && earlier-- == 0; });
  if (picked.added || found == now.end() || found->withdrawn) {
    found = std::ranges::find_if(now, [&](const PendingChoice& choice) {
      return (choice.added || picked.added) && choice.shown() && choice.site == picked.site &&
             !differs(choice.text, picked.text);
    });
  }
  return found != now.end() ? &*found : nullptr;
}

}  // namespace

const Value* GuardReplay::on_read(Cell cell, const Value& /*value*/) {
  cells_read.insert(cell);
  const auto input = std::ranges::find(inputs_, cell, &GuardInput::cell);
  return input == inputs_.end() || input->changed || (afresh_ && !input->live) ? nullptr : &input->value;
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
  return flow_->guards && guards_may_be_stale(*flow_->guards);
}

[[TROUPE_NOINLINE]] bool Machine::guards_may_be_stale(const GuardLog& log) {
  return log.rerouted || std::ranges::any_of(log.guards, &Guard::unrecorded) ||
         std::ranges::any_of(log.inputs, [&](const GuardInput& input) { return has_changed(input, log, *flow_); });
}

[[TROUPE_NOINLINE]] Machine::Halt Machine::review(const FlowState& place) {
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
  while (review_.next_guard < guards.size()) {
    // With a choice to show, the flow would not have taken a fallback.
    if (guards[review_.next_guard].fell && std::ranges::any_of(choices_, &PendingChoice::shown))
      withdraw_the_rest();
    else if (needs_review(review_.next_guard))
      break;
    else
      pass_guard(std::nullopt);
  }
  if (review_.next_guard == guards.size()) return conclude_review();
  begin_review_run(Review::Run::Guard, program_->guards[guards[review_.next_guard].site].begin);
  return {};
}

void Machine::withdraw_the_rest() {
  while (review_.next_guard < guards_.log().guards.size()) pass_guard(false);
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
    if (guard.site == site && !guard.fell && has_callers(guard.stack, stack_.frames())) return index;
    // What follows is of another time round a loop.
    if (review_.parting.guard != none && guard.site == guards[review_.parting.guard].site) break;
  }
  return none;
}

[[TROUPE_NOINLINE]] void Machine::review_guard_begins(std::uint32_t site) {
  review_.matched = find_in_log(site);
  if (review_.matched == none) return;
  while (review_.next_guard < review_.matched) pass_guard(false);
  const Guard& guard = guards_.log().guards[review_.matched];
  review_.same_temporaries = brought_up_to_date(*program_, guard.stack, stack_.freeze()) == guard.stack;
  review_.replay.begin(guards_.log().inputs_of(review_.matched),
                       guard.gathered && review_.offered[review_.next_choice].unchecked);
  view_.observe_reads(&review_.replay);
  review_.guesses_before = review_.notes.guesses.size();
}

/// After a guard that came out as before. The log knows the way from here, unless a temporary now holds something else.
Machine::Halt Machine::rejoin_log(const Guard& guard) {
  review_.parting = {};
  const bool as_logged = threads_.empty() && review_.same_temporaries && !program_->guards[guard.site].sets_temporaries;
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
  review_.parting = {.guard = index,
                     .choices = choices_.size(),
                     .results = {results.begin(), results.end()},
                     .stack = brought_up_to_date(*program_, guard.stack, stack_.freeze()),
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
  if (guard != nullptr && guard->fell) return review_fallback(stands.value_or(true));
  if (guard != nullptr && guard->gathered && !review_.same_temporaries && stands.value_or(true))
    return gather_anew(instruction, *guard);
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

/// The choice stands, with other temporaries than it was offered with. Its body must run with those that were checked,
/// and its words may have changed with them, so a new one takes its place.
Machine::Halt Machine::gather_anew(const story::Instruction& instruction, const Guard& guard) {
  const auto is_in_text = [&](const RehearsalNotes::Guess& guess) {
    const Address start = program_->choices[instruction.a].start;
    return std::ranges::any_of(guess.addresses,
                               [&](Address at) { return start <= at && at < program_->guards[guard.site].begin; });
  };
  pass_guard(false);
  PendingChoice renewed = choices_.back();
  gather(instruction, true);
  if (std::ranges::none_of(review_.notes.guesses, is_in_text)) renewed.text = choices_.back().text;
  renewed.stack = brought_up_to_date(*program_, renewed.stack, choices_.back().stack);
  renewed.withdrawn = renewed.unchecked = false;
  renewed.added = true;
  choices_.back() = std::move(renewed);
  return rejoin_log(guard);
}

/// If the fallback that the flow took no longer stands, the story goes on gathering choices from there.
Machine::Halt Machine::review_fallback(bool stands) {
  const std::size_t index = review_.next_guard;
  pass_guard(std::nullopt);
  if (stands) return review_next();
  const story::Op next = code_[next_ + 1].op;
  review_.last_parting = {
      .guard = index, .choices = choices_.size(), .stack = stack_.freeze(), .leads_on = next != story::Op::FallOff};
  withdraw_the_rest();
  return review_next();
}

/// Whether a choice's condition, just worked out again, counts.
bool Machine::can_judge(std::size_t index) {
  const Guard& guard = guards_.log().guards[index];
  if (!guard.gathered) return !guard.settled;
  const PendingChoice& choice = review_.offered[review_.next_choice];
  if (!guard.unrecorded && !guard.settled) return true;
  if (!guard.unrecorded && !choice.unchecked) return false;
  // With no record it may have been falsified by the flow's own later write, and ink lets such a choice stand.
  return review_.notes.guesses.size() == review_.guesses_before &&
         (choice.unchecked || choice.withdrawn || !review_.same_temporaries ||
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
  if (!program_->guards[guard.site].sets_temporaries) guard.stack = parting.stack;
  guard.settled |= std::exchange(guard.fell, false);
  auto result = parting.results.begin();
  for (GuardInput& input : std::span(log.inputs).subspan(guard.first_input)) {
    if (input.kind == Input::Result) input.value = *result++;
    if (input.kind == Input::Cell && input.changed) input.value = input.left = view_.cell(input.cell);
  }
  choices_.resize(parting.choices);
  stack_.thaw(parting.stack);
  operands_.assign(parting.results);
  next_ = program_->guards[guard.site].end + 1;
  outcome_.woke = true;
  awaited_.clear();
  return {};
}

}  // namespace troupe::vm
