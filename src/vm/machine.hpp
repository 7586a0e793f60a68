#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "story/builtins.hpp"
#include "vm/context_view.hpp"
#include "vm/cost.hpp"
#include "vm/flow_state.hpp"
#include "vm/forecast.hpp"
#include "vm/operand_stack.hpp"
#include "vm/probe.hpp"
#include "vm/rehearsal.hpp"
#include "vm/review.hpp"
#include "vm/rules.hpp"
#include "vm/step_state.hpp"

namespace troupe::vm {

/// What a step is to do. The caller has checked that the flow's status allows it.
struct Request {
  enum class Kind : std::uint8_t {
    Advance,    ///< Goes on. For a flow that wakes by itself, checks again.
    Choose,     ///< Picks `FlowState::choices[target]`.
    Jump,       ///< Goes to container `target` with `values` as arguments, on a fresh call stack.
    Interrupt,  ///< The same, and sets the flow's place aside to come back to.
    Call,       ///< Calls function `target` with `values`, and leaves the flow where it is.
    Resolve,    ///< Answers the async call with `values[0]`.
    Fail,       ///< Faults the async call, with the string `values[0]` as the reason.
    Cancel,     ///< Abandons the async call, which ends the flow.
    Watch,      ///< Checks the host's wake condition, and wakes the flow if it is time.
  };

  Kind kind = Kind::Advance;
  Pace pace = Pace::Turn;
  std::uint32_t target = none;
  std::vector<Value> values;
};

/// Why `Machine::run` returned.
enum class Stop : std::uint8_t {
  Finished,    ///< The step is over: `commit` it.
  Yielded,     ///< It has run long enough for others to have a go. Run it again.
  NeedsWorld,  ///< It cannot go on without `take_world`.
  Calling,     ///< It needs an `answer` from a binding. Running it again without one just asks again.
};

/// Runs one step of one flow at a time. It knows nothing of threads or bindings: it stops when it needs
/// something, and whoever drives it may carry it to another thread first. Its buffers are scratch, to be
/// used again for any flow of any story.
class Machine {
public:
  /// Follow with `share_world` or `take_world`. The flow's Local state changes as the step runs; the
  /// rest of it changes only at `commit`.
  void begin(const Rules& rules, FlowState& flow, Request&& request);
  void share_world(const Version& version) { view_.share_world(version); }
  /// Has a probe watch the step that has just begun.
  void attach(Probe& probe) {
    probe_ = &probe;
    fetched_ = probe.code();
  }
  /// A binding may need the world, so the program cannot show that the step will do without it.
  void expect_world() { expects_world_ = true; }
  /// If the step's reads are `stale` it starts again, from its last action if it has had one. If that runs out of
  /// memory, call it again.
  void take_world(WorldState& world, bool stale);

  /// Whether taking the world made it start again.
  [[nodiscard]] bool ran_again() const { return ran_again_; }

  Stop run();
  /// Whether it has called an action, which cannot be taken back.
  [[nodiscard]] bool acted() const { return outcome_.acted; }
  /// Undoes a step that has not `acted`, and gives back its request.
  Request abandon();

  // While `Calling`.
  [[nodiscard]] std::uint32_t called() const { return code_[next_].a; }
  [[nodiscard]] std::span<const Value> arguments() { return operands_.last(program_->externals[called()].arguments); }
  [[nodiscard]] bool checking_condition() const { return check_.purpose != Purpose::Nothing; }
  void note_dead_handle(Token token) {
    if (checking_condition()) return;
    output_.tally.extra_bytes += effect_bytes + argument_bytes;
    output_.effects.push_back({none, output_.tally.lines, {Value::handle(token)}});
  }
  /// The query is part of the check of a pick. Until the step's first action, its answer must not change.
  [[nodiscard]] bool checking_pick() const { return outcome_.asked_for_pick; }
  /// The action may change the host's own state.
  void note_own_action() { guards_.log().note_own_effect(arguments()); }
  /// The action has changed this resource.
  void note_own_change(Token token) { guards_.log().note_own_change(Value::handle(token)); }
  void answer(Value result);
  /// For a number that was true at `now`, and that changes by so much a second.
  void answer(const Value& result, double per_second, Forecast::Time now) {
    answer(checking_condition() && (check_.reviewing || !rehearsing()) ? forecast_.read(result, per_second, now)
                                                                       : result);
  }
  /// Ends the step with a story error.
  void fail(std::string_view message);
  /// The action is about to be called, so the step can no longer go back past here.
  void note_action() {
    outcome_.acted = true;
    last_action_.state = view_.mark();
    last_action_.output = output_.extent();
  }
  /// After a `bad_alloc` from running or answering: undoes the step, back to its last action, and ends it with an
  /// error. If this runs out of memory too, call it again.
  void fail_for_memory();

  // For `Rehearsal`. Call the first after `share_world`.
  void rehearse(RehearsalNotes& notes);
  void end_rehearsal();
  void guess(Doubt doubt);
  void pretend_call(Doubt doubt);

  /// In the units of cost.hpp.
  [[nodiscard]] std::uint64_t work_done() const;
  [[nodiscard]] bool called_query() const { return outcome_.called_query; }
  [[nodiscard]] bool finished() const { return outcome_.finished; }

  // Once `Finished`.
  [[nodiscard]] Status status() const { return outcome_.status; }
  [[nodiscard]] std::string_view error() const { return outcome_.error.text(); }
  [[nodiscard]] const Transcript& transcript() const { return output_.transcript; }
  [[nodiscard]] std::span<const Effect> effects() const { return output_.effects; }
  void keep_first_effects(std::size_t count) { output_.effects.resize(count); }
  [[nodiscard]] const Value& result() const { return outcome_.result; }
  [[nodiscard]] bool pick_refused() const { return outcome_.refused; }
  /// False if the step only found that the flow must go on sleeping.
  [[nodiscard]] bool woke() const { return outcome_.woke; }
  /// Whether it ended by finding a condition false, which is to be checked again when what it read changes.
  [[nodiscard]] bool awaits() const {
    return outcome_.status == Status::Sleeping || (outcome_.status == Status::Choosing && outcome_.expiry != none);
  }
  /// The World cells whose change could wake the flow, as far as this step checked its conditions.
  [[nodiscard]] const CellSet& awaited() const { return awaited_; }
  /// Tells it which World cells it changed.
  void note_own_changes(std::span<const Change> changes) {
    // To the offer that it has gone back to, an interruption is somebody else.
    if (!outcome_.returned) guards_.note_own_changes(changes);
  }
  /// When a number that those conditions read may have changed enough to matter.
  [[nodiscard]] std::optional<Forecast::Time> awaited_time() const { return forecast_.change(); }
  /// Parks the flow where the step left it. `sequence` is the world's commit after the step's own changes.
  /// If it runs out of memory, call it again.
  void commit(std::uint64_t sequence);

  /// False after a step that ran away, and so may have left huge buffers.
  [[nodiscard]] bool worth_keeping() const {
    return outcome_.status != Status::Faulted && output_bytes() < (std::size_t{64} << 10);
  }

  [[nodiscard]] ContextView& view() { return view_; }
  [[nodiscard]] const Request& request() const { return request_; }

private:
  /// What an instruction does next: nothing special, or stop the interpreter.
  using Halt = std::optional<Stop>;

  using Purpose = Check::Purpose;

  // What these take, here and then in a `Turn`, beside their text.
  static constexpr std::size_t tag_bytes = 48;
  static constexpr std::size_t effect_bytes = 128;
  static constexpr std::size_t argument_bytes = 96;

  // machine.cpp: the life of a step.
  void reset();
  void start_again();
  Stop run_to_stop();
  Halt start();
  void take_answer(Value result);
  void return_from_external(Value result);
  void begin_turn();
  Halt enter(story::ContainerId knot, std::span<const Value> arguments);
  Halt advance();
  void go_to(const Position& position);
  void resume(const FlowState& place);
  void capture(Position& position);
  void save(Checkpoint& checkpoint);
  void restore(const Checkpoint& checkpoint);
  Stop finish(Status status);
  void park(std::uint64_t sequence);
  Halt blocked();
  void warn(const std::string& message);
  [[nodiscard]] std::string where() const;
  [[nodiscard]] Probe::Moment moment() const;

  // budget.cpp: the limits on work and memory.
  /// Work between two chances for other flows to run: about a tenth of a millisecond.
  static constexpr std::uint64_t slice_jumps = 8192;
  /// Whatever allocates is charged for that, so memory is checked often enough too.
  [[TROUPE_ALWAYS_INLINE]] void charge(std::uint64_t work) {
    budget_.fuel -= static_cast<std::int64_t>(work);
    if (budget_.fuel < 0) [[unlikely]]
      check_limits();
  }
  /// For a value that is to be printed or given to the host.
  void charge_for_copy(const Value& value);
  [[nodiscard]] std::uint64_t cost_of_checkpoint();
  Stop refuel();
  void check_limits();
  void check_memory(std::uint64_t more);
  std::int64_t count_held_bytes();
  void cut_output_short();

  // interpreter.cpp: the dispatch loop, and what each opcode does.
  Stop interpret();
  const story::Instruction* pass_breakpoint();
  template <story::Op op>
  Halt dispatch(const story::Instruction& instruction, Address& at);
  template <story::Op op>
  auto execute(const story::Instruction& instruction, Address& at);
  template <story::Touches what>
  bool may_write(const story::Instruction& instruction);
  Halt jump(Address to, Address& at);
  Halt go_on(Halt halt, Address& at);
  template <story::Operator op>
  void binary(const Value& right);
  [[TROUPE_ALWAYS_INLINE]] void call(Frame::Kind kind, Address return_to) {
    if (stack_.depth() + threads_.size() > rules_->limits.call_depth) [[unlikely]]
      throw_too_deep();
    stack_.push(kind, return_to, kind == Frame::Kind::Function ? draft_.size() : none);
  }
  [[TROUPE_ALWAYS_INLINE]] Address leave_function() {
    const std::uint32_t start = stack_.top().text_start;
    draft_.trim_back_to(start == none ? 0 : start);
    return stack_.pop();
  }
  template <story::Operator op>
  void change_global(const story::Instruction& instruction);
  void declare_temporary(const story::Instruction& instruction);

  // variables.cpp: variables, references and counts, and the operators' slow ways.
  [[nodiscard]] bool ask_to_count(story::ContainerId container) {
    const story::ContainerCode& counters = program_->containers[container];
    return view_.ask_to_write_counter(counters.visits) && view_.ask_to_write_counter(counters.turns);
  }
  void visit(story::ContainerId container);
  void assign_global(std::uint32_t global);
  [[nodiscard]] bool ask_to_write_through(const Value& ref);
  void assign_temporary(const story::Instruction& instruction);
  const Value& read_through(const Value& ref);
  const Value& missing_temporary(std::uint32_t name);
  Value final_ref(const Value& ref) { return ref.ref_frame() == none ? ref : follow_refs(ref); }
  Value follow_refs(Value ref);
  Value make_ref(const story::Instruction& instruction);
  void binary(story::Operator op, Value right);
  /// A number that no other run of a step has.
  std::uint64_t string_builder();
  void charge_for_operands(story::Operator op, const Value& left, const Value& right);
  void unary(story::Operator op);
  void check_string_size(std::uint64_t bytes) const;

  // text.cpp. Those that return a bool give false when the line that they close ends the step.
  [[TROUPE_ALWAYS_INLINE]] bool close_pending_line() {
    if (pace_ == Pace::Line && draft_.has_line()) return end_step_at_newline(), false;
    output_.tally.lines += draft_.close_line(output_.transcript) ? 1 : 0;
    return true;
  }
  void end_step_at_newline();
  [[TROUPE_ALWAYS_INLINE]] void print_constant(const story::Literal& literal) {
    if (!literal.tidy || !draft_.at_line_start()) return print_later_constant(literal);
    check_output(literal.text.size());
    draft_.start_line(literal);
    if (in_silent_function()) break_silence();
  }
  void print_later_constant(const story::Literal& literal);
  [[TROUPE_ALWAYS_INLINE]] void print_solid(std::string_view text, bool tidy) {
    check_output(text.size());
    draft_.add_solid(text, tidy);
    if (in_silent_function()) break_silence();
  }
  void break_silence();
  [[TROUPE_ALWAYS_INLINE]] void print_newline(Address next) {
    if (!in_silent_function() && draft_.add_newline() && pace_ == Pace::Line) mark_newline(next);
  }
  void mark_newline(Address next);
  bool print(std::string_view text, Address next);
  bool print_value(Address next);
  void charge_for_printing(const Value& value);
  /// Until a function prints something solid, its newlines are dropped. A string that it opens is exempt.
  [[nodiscard, TROUPE_ALWAYS_INLINE]] bool in_silent_function() {
    return stack_.top().text_start != none && stack_.depth() > draft_.level.string_depth;
  }
  void add_glue();
  void begin_string();
  bool add_whole_tag(std::string_view text);
  bool begin_tag();
  void end_tag();
  void end_string();
  [[nodiscard, TROUPE_ALWAYS_INLINE]] std::size_t output_bytes() const {
    return output_.transcript.bytes() + draft_.size() + draft_.tags.bytes() + output_.tally.extra_bytes;
  }
  [[TROUPE_ALWAYS_INLINE]] void check_output(std::size_t more) {
    if (output_bytes() + more > rules_->limits.output_bytes) [[unlikely]]
      throw_too_much_output();
  }
  [[noreturn]] void throw_too_much_output() const;

  // notes.cpp: what a translated story notes beside its text.
  void note(std::uint32_t site, const Value* printed);
  bool print_noted_value(std::uint32_t site, Address next);
  std::string& string_notes();
  void end_noted_string();
  Value join_choice_text(const Value& start, const Value& rest);
  void resume_notes();

  // control.cpp: tunnels, threads and ends.
  void go_indirect(const story::Instruction& instruction);
  Halt leave_frame(Frame::Kind kind, const Value& onward = {});
  void fork(Address resume_at);
  bool resume_thread();
  Halt end_thread();
  Halt end_flow();
  [[noreturn]] void throw_too_deep() const;
  Halt fall_off();
  Halt out_of_content();

  // choices.cpp
  void offer(const story::Instruction& instruction);
  bool choice_stands(const story::Instruction& instruction);
  PendingChoice& add_choice(const story::Instruction& instruction, Value&& text);
  void note_place_of(PendingChoice& choice);
  bool gather_plain(const story::Instruction& instruction, bool stands);
  void gather(const story::Instruction& instruction, bool stands);
  Value pop_choice_text();
  Value take_choice_tags();
  Halt choose(std::uint32_t index);
  Halt take(const PendingChoice& choice, bool new_turn);
  [[nodiscard]] std::size_t choice_count() const;

  // guards.cpp
  bool can_guard();
  void begin_guard(std::uint32_t site);
  Halt end_guard(std::uint32_t site);
  void log_guard(std::uint32_t site, std::span<const Value> results, bool gathered);
  void offer_and_log(const story::Instruction& instruction);
  void keep_guards(std::uint64_t sequence);

  // review.cpp
  bool has_changed(const GuardInput& input, const GuardLog& log, const FlowState& place);
  bool offer_may_be_stale();
  bool guards_may_be_stale(const GuardLog& log);
  Halt review(const FlowState& place);
  bool needs_review(std::size_t index);
  Halt review_next();
  void begin_review_run(Review::Run run, Address from);
  void pass_guard(std::optional<bool> stands);
  std::size_t logged_depth();
  bool is_in_running_thread(std::size_t index);
  void review_thread_ends(bool ran_out);
  std::size_t find_in_log(std::uint32_t site);
  void review_guard_begins(std::uint32_t site);
  [[nodiscard]] bool reviewing_pick() const { return request_.kind == Request::Kind::Choose && !outcome_.returned; }
  [[nodiscard]] bool replaying_guard() const { return check_.reviewing && review_.matched != none; }
  [[nodiscard]] const Value* logged_answer() const {
    return replaying_guard() ? review_.replay.next_answer() : nullptr;
  }
  Halt rejoin_log(const Guard& guard);
  Halt review_guard_ends(std::uint32_t number);
  Halt review_choice(const story::Instruction& instruction);
  Halt gather_anew(const story::Instruction& instruction, const Guard& guard);
  Halt review_fallback(bool stands);
  void withdraw_the_rest();
  bool can_judge(std::size_t index);
  Halt end_review_run(bool failed);
  Halt conclude_review();
  Halt take_other_way();

  // expiry.cpp
  [[nodiscard]] bool is_expiry(const PendingChoice& choice) const { return choice.site == program_->expiry_site; }
  Halt settle_offer();
  Halt check_standing_offer();
  Halt check_expiry_from(std::uint32_t index);
  Halt expiry_checked(bool holds);
  Halt offer_stands();

  // interruption.cpp
  Halt end_interruption(const Value& onward = {});
  void commit_interruptions();

  // rehearsal.cpp
  [[nodiscard]] bool rehearsing() const { return check_.purpose == Purpose::Rehearsal; }
  Halt pretend(const story::Instruction& instruction);
  void pretend_visit(story::ContainerId container);
  Halt pass_choice(const story::Instruction& instruction);

  // functions.cpp: ink's built-in functions.
  void read_count(story::Op op);
  [[noreturn]] void throw_uncounted(story::ContainerId container) const;
  std::int32_t draw();
  void random();
  void seed_random();
  void shuffle(std::uint32_t seed);
  void list_from_int();
  void list_range();
  void list_random();

  // externals.cpp: bindings, closures and sleep.
  Halt call_external(const story::Instruction& instruction);
  void charge_for_call(std::span<const Value> arguments);
  Halt prepare_side_effect(std::string_view name);
  [[nodiscard]] bool may_write_world();
  void call_value(const Value& callee, Frame::Kind kind, Address return_to);
  void begin_condition(Purpose purpose);
  void end_condition();
  Halt condition_returned(bool holds);
  Halt watch_checked(bool holds);
  Halt wake();

  // What the step was given.
  const Rules* rules_ = nullptr;
  const story::Program* program_ = nullptr;
  const story::Instruction* code_ = nullptr;
  const story::Instruction* fetched_ = nullptr;  // The same, or a probe's copy.
  Probe* probe_ = nullptr;
  FlowState* flow_ = nullptr;
  Request request_;
  ContextView view_;
  bool ran_again_ = false;
  bool expects_world_ = false;
  Pace pace_ = Pace::Turn;  // The request's, except in a review.
  bool logs_guards_ = false;

  // Where it is: a `Position` and its choices, thawed for speed. `resume` and `capture` go between the two.
  Address next_ = none;
  OperandStack operands_;
  CallStack stack_;
  ThreadStack threads_;
  std::vector<PendingChoice> choices_;
  Draft draft_;
  const FlowState* beneath_ = nullptr;  // The interrupted place that it would go back to.

  Output output_;
  Outcome outcome_;
  Check check_;
  Budget budget_;
  GuardRecorder guards_;
  Review review_;
  CellSet condition_reads_;
  CellSet awaited_;
  Forecast forecast_;

  Checkpoint last_newline_;  // Only when stepping by line.
  Checkpoint last_action_;   // Only once `outcome_.acted`; and whole only if it may yet take the world.
  std::string scratch_;
  std::vector<Value> choice_tags_;         // Of the choice being offered, last first.
  std::vector<std::string> string_notes_;  // By the level of the draft.
};

}  // namespace troupe::vm
