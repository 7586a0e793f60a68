#include "vm/rehearsal.hpp"

#include <algorithm>

#include "vm/machine.hpp"
#include "vm/operators.hpp"

namespace troupe::vm {

Rehearsal::Rehearsal(const Rules& rules, const State& local, std::shared_ptr<const Version> world, AskHost ask)
    : rules_(rules),
      knows_world_(world != nullptr),
      world_(world ? std::move(world) : std::make_shared<Version>(rules.scopes.size())),
      ask_(std::move(ask)),
      flow_{.local = local},
      machine_(std::make_unique<Machine>()) {}

Rehearsal::~Rehearsal() = default;

std::optional<PassedChoice> Rehearsal::choice(std::uint32_t site, const SharedStack& stack, std::size_t others) {
  RehearsalNotes notes{.only_one = true};
  flow_.choices.resize(others);
  if (!run(rules_.script.program.choices[site].start, stack, notes) || notes.passed.empty()) return std::nullopt;
  return notes.passed.front().choice.site == site ? std::optional(std::move(notes.passed.front())) : std::nullopt;
}

std::optional<RehearsalNotes> Rehearsal::offer(Address start, const SharedStack& stack) {
  RehearsalNotes notes;
  flow_.choices.clear();
  if (!run(start, stack, notes)) return std::nullopt;
  for (const RehearsalNotes::Guess& guess : notes.guesses)
    notes.way = std::max(notes.way, guess.steers ? guess.doubt : Doubt::None);
  return notes;
}

std::optional<Value> Rehearsal::temporary(Address start, const SharedStack& stack, std::uint32_t name) {
  RehearsalNotes notes{.only_one = true};
  flow_.choices.clear();
  run(start, stack, notes);
  const std::size_t depth = stack ? stack->frames.size() : 1;
  if (!notes.last_stack || notes.last_stack->frames.size() < depth) return std::nullopt;
  CallStack stopped;
  stopped.thaw(notes.last_stack);
  const Value* value = stopped.find_in(static_cast<std::uint32_t>(depth) - 1, name);
  return value != nullptr ? std::optional(*value) : std::nullopt;
}

bool Rehearsal::run(Address start, const SharedStack& stack, RehearsalNotes& notes) {
  flow_.position = std::make_unique<Position>(Position{.next = start, .stack = stack});
  machine_->begin(rules_, flow_, {});
  machine_->share_world(*world_);
  notes.knows_world = knows_world_;
  machine_->rehearse(notes);
  Stop stop = machine_->run();
  for (int slices = 0; stop != Stop::Finished && slices < most_rehearsed_slices; stop = machine_->run()) {
    slices += stop == Stop::Yielded ? 1 : 0;
    if (stop != Stop::Calling) continue;
    machine_->guess(Doubt::Asked);
    if (!ask_ || !ask_(*machine_)) machine_->pretend_call(Doubt::Unknown);
  }
  const bool sound = stop == Stop::Finished && machine_->status() != Status::Faulted;
  machine_->end_rehearsal();
  return sound;
}

// The machine's part.

void Machine::rehearse(RehearsalNotes& notes) {
  check_ = {.purpose = Purpose::Rehearsal, .notes = &notes};
  condition_reads_.clear();
  view_.begin_condition(condition_reads_);
}

void Machine::end_rehearsal() {
  check_.notes->last_stack = stack_.freeze();
  abandon();
}

void Machine::guess(Doubt doubt) {
  const story::Op op = code_[next_].op;
  const story::Op following = code_[next_ + 1].op;
  const bool has_result = traits_of(op).writes != story::Touches::Global && op != story::Op::SetTemp;
  const bool steers = has_result && following != story::Op::Pop && !is_output(following);
  RehearsalNotes::Guess& guess = check_.notes->guesses.emplace_back(doubt, steers, std::vector{next_});
  for (const Frame& frame : stack_.frames().last(std::min<std::size_t>(stack_.depth(), 16)))
    guess.addresses.insert(guess.addresses.end(), {frame.return_to - 1, frame.text_return});
}

void Machine::pretend_call(Doubt doubt) {
  outcome_.calling = false;
  guess(doubt);
  operands_.replace(program_->externals[called()].arguments,
                    is_output(code_[next_ + 1].op) ? Value{} : Value::integer(0));
  ++next_;
}

/// Stands in for an instruction that would write.
Machine::Halt Machine::pretend(const story::Instruction& instruction) {
  if (instruction.op != story::Op::Visit) guess(instruction.op == story::Op::Shuffle ? Doubt::Asked : Doubt::Skipped);
  switch (instruction.op) {
  case story::Op::Visit:
    if (!check_.reviewing) pretend_visit(instruction.a);
    break;
  case story::Op::Random: random(); break;
  case story::Op::ListRandom: list_random(); break;
  case story::Op::Shuffle: shuffle(instruction.a); break;
  case story::Op::SeedRandom: operands_.top() = {}; break;
  case story::Op::AddToGlobal:
  case story::Op::TakeFromGlobal: break;
  default: operands_.pop();
  }
  ++next_;
  return {};
}

/// What the flow is in the middle of has been visited. Only something that an edit added can say otherwise.
void Machine::pretend_visit(story::ContainerId container) {
  const std::uint32_t counter = program_->containers[container].visits;
  if (counter != none && rules_->counter_scope(counter) == Scope::Local && view_.counter(counter) == 0)
    view_.set_counter(counter, 1);
}

Machine::Halt Machine::pass_choice(const story::Instruction& instruction) {
  const story::ChoiceSite& site = program_->choices[instruction.a];
  const bool stands = choice_stands(instruction);
  gather(instruction, true);
  PassedChoice& passed = check_.notes->passed.emplace_back(choices_.back(), stands);
  if (!passed.stands) choices_.pop_back();

  for (const RehearsalNotes::Guess& guess : std::exchange(check_.notes->guesses, {})) {
    const auto made_from = [&](Address first) {
      return std::ranges::any_of(guess.addresses, [&](Address at) { return first <= at && at <= next_; });
    };
    Doubt& doubt = made_from(site.condition) ? passed.condition
                   : made_from(site.start)   ? passed.text
                                             : check_.notes->way;
    if (&doubt != &check_.notes->way || guess.steers) doubt = std::max(doubt, guess.doubt);
  }
  if (!check_.notes->knows_world && !condition_reads_.empty())
    passed.condition = passed.text = check_.notes->way = Doubt::Unknown;
  passed.way = check_.notes->way;
  ++next_;
  return check_.notes->only_one ? Halt(finish(Status::Choosing)) : Halt();
}

}  // namespace troupe::vm
