#include "check/tracer.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "check/consumers.hpp"

namespace troupe::checker {
namespace {

/// A step is watched from this yield on, and afresh each time that its length doubles.
constexpr std::uint32_t first_watched_yield = 4;

}  // namespace

Tracer::Tracer(const Model& model, Coverage& coverage, World& world)
    : model_(model),
      coverage_(coverage),
      world_(world),
      code_(model.program.code),
      marks_(code_.size()),
      outcomes_(code_.size(), none),
      ran_at_(model.flow.size()) {
  for (Address address = 0; address < code_.size(); ++address) {
    set_marks(address, first_marks(address));
    if ((marks_[address] & Measured) != 0) outcomes_[address] = outcome_of(model.program, address);
  }
}

unsigned Tracer::first_marks(Address address) const {
  const story::Instruction& instruction = model_.program.code[address];
  const story::OpTraits& traits = traits_of(instruction.op);
  const auto is_watched = [cell = model_.written_at(address)](const Model::Assertion& assertion) {
    return std::ranges::binary_search(assertion.cells, cell);
  };
  unsigned marks = 0;
  if (model_.passages.any_at(address) || model_.flow.begin(model_.flow.block_at(address)) == address) marks |= Fresh;
  if (is_comparison(instruction.op) || is_logic(instruction.op) || is_decision(model_.program, address))
    marks |= Measured;
  if (traits.reads == story::Touches::Random || traits.writes == story::Touches::Random) marks |= Draws;
  if (instruction.op == Op::End || instruction.op == Op::Done) marks |= Stops;
  if (is_assert(model_.program, address)) marks |= Asserts;
  if (std::ranges::any_of(model_.assertions, is_watched)) marks |= Writes;
  if (instruction.op == Op::External) marks |= CallsHost;
  if (instruction.op == Op::AddToGlobal) {
    const Relevance::Need& need = model_.relevance.need(instruction.a);
    if (need.matters && !need.exact) marks |= Adds;
  }
  return marks;
}

void Tracer::set_marks(Address address, unsigned marks) {
  marks_[address] = static_cast<std::uint16_t>(marks);
  code_[address].op = marks != 0 ? Op::Break : model_.program.code[address].op;
}

void Tracer::list_passages(bool on) {
  listed_in_.resize(code_.size());
  for (Address address = 0; address < code_.size(); ++address) {
    if (model_.passages.any_at(address)) set_marks(address, on ? marks_[address] | Listed : marks_[address] & ~Listed);
  }
}

void Tracer::begin_step(std::uint32_t flow, bool forced) {
  outcome.clear();
  passed.clear();
  last_stop = none;
  ++step_;
  flow_ = flow;
  yields_ = 0;
  in_step_ = true;
  forced_ = forced;
}

void Tracer::on_break(const Moment& moment) {
  const Address at = moment.at;
  if ((marks_[at] & Draws) != 0 && in_step_) note_draw(moment);
  if (moment.rehearsed) return;
  if ((marks_[at] & Measured) != 0 && !forced_) measure(moment);
  const unsigned marks = marks_[at];
  if ((marks & CallsHost) != 0) note_call(code_[at].a);
  // A function that an assertion calls is in use, but no player sees its lines.
  if ((marks & Fresh) != 0 && !forced_ && (in_step_ || model_.passages.line_at(at) == none)) {
    outcome.new_code |= coverage_.note_run(at);
    set_marks(at, marks & ~Fresh);
  }
  if (!in_step_) return;
  if ((marks & Watched) != 0) {
    ran_at_[model_.flow.block_at(at)] = yields_;
    set_marks(at, marks_[at] & ~Watched);
  }
  if ((marks & Listed) != 0 && std::exchange(listed_in_[at], step_) != step_) passed.push_back(at);
  if ((marks & Adds) != 0) note_addition(code_[at]);
  if ((marks & Stops) != 0) last_stop = at;
  if ((marks & Asserts) != 0) note_assert(moment);
  if ((marks & Writes) != 0) world_.note_write(at);
}

void Tracer::note_draw(const Moment& moment) {
  const bool matters = !model_.relevance.reads_in(moment.at, moment.at + 1).empty();
  if (forced_ && matters) return world_.force(moment);
  if (moment.rehearsed) return;
  outcome.drew |= matters;
  if (world_.note_draw() && matters) outcome.doubts |= Seeds;
}

void Tracer::note_addition(const story::Instruction& addition) {
  const vm::Value value = world_.variable(addition.a);
  if (addition.b == 0 || !value.is(vm::Type::Int) || !model_.relevance.need(addition.a).rounds(value.as_int())) return;
  const auto known = std::ranges::find(outcome.growth, addition.a, &Growth::global);
  (known != outcome.growth.end() ? *known : outcome.growth.emplace_back(addition.a)).amount += addition.b;
}

/// The distance of an operand: what the comparison that made it found, or else only whether it is true.
std::optional<Distance> Tracer::take_distance(const Moment& moment, std::size_t from_top) {
  const std::size_t place = moment.operands.size() - 1 - from_top;
  const std::optional<Distance> plain = truth_of(moment.operands[place]);
  const std::optional<Distance> measured = std::exchange(distances_[place], std::nullopt);
  const bool fits =
      plain && measured && moment.operands[place].is(vm::Type::Bool) && measured->holds() == plain->holds();
  return fits ? measured : plain;
}

void Tracer::measure(const Moment& moment) {
  const Address decision = outcomes_[moment.at];
  if (coverage_.is_met(goal_of(decision, true)) && coverage_.is_met(goal_of(decision, false))) {
    // A function's result may still be part of its caller's condition.
    if (is_decision(model_.program, decision) || model_.program.code[decision + 1].op != Op::Return)
      return set_marks(moment.at, marks_[moment.at] & ~Measured);
  }
  const story::Instruction& instruction = model_.program.code[moment.at];
  const Op op = instruction.op;
  const bool takes_two = (op >= Op::Add && op < Op::Not) || (marks_[moment.at] & Asserts) != 0;
  const std::span<const vm::Value> operands = moment.operands;
  if (operands.size() < (takes_two ? 2U : 1U)) return;
  if (distances_.size() < operands.size()) distances_.resize(operands.size());

  std::optional<Distance> distance;
  if (op == Op::JumpIfCase) {
    distance = compare(story::Operator::Equal, operands.back(), vm::Value::integer(static_cast<int>(instruction.b)));
  } else if (is_comparison(op)) {
    distance = takes_two
                   ? compare(operator_of(op), operands[operands.size() - 2], operands.back())
                   : compare(operator_of(op), operands.back(), vm::Value::integer(static_cast<int>(instruction.a)));
  } else {
    distance = take_distance(moment, takes_two ? 1 : 0);
    if (distance && op == Op::Not) distance = distance->negated();
    if (op == Op::And || op == Op::Or) {
      const std::optional<Distance> right = take_distance(moment, 0);
      distance = distance && right ? std::optional((op == Op::And ? both : either)(*distance, *right)) : std::nullopt;
    }
  }
  if (op >= Op::Add) distances_[operands.size() - (takes_two ? 2 : 1)] = distance;
  if (distance && decision == moment.at) note_distance(decision, *distance);
}

void Tracer::note_distance(Address decision, Distance distance) {
  for (const auto& [goal, far] :
       {std::pair(goal_of(decision, true), distance.to_true), std::pair(goal_of(decision, false), distance.to_false)}) {
    if (!coverage_.note_distance(goal, far)) continue;
    outcome.new_code |= far == 0;
    if (far != 0 && std::ranges::count(outcome.nearer, goal) == 0) outcome.nearer.push_back(goal);
  }
}

void Tracer::note_assert(const Moment& moment) {
  if (moment.operands.size() < 2) return;
  const vm::Value& condition = moment.operands[moment.operands.size() - 2];
  const std::optional<Distance> truth = truth_of(condition);
  if (truth ? truth->holds() : !condition.is(vm::Type::Null) && !condition.is(vm::Type::Void)) return;
  const vm::Value& message = moment.operands.back();
  add_fault({Cause::Kind::StoryAssertion, moment.at}, message.is_string() && !message.text().empty()
                                                          ? message.text()
                                                          : "the condition of troupe_assert is false");
}

void Tracer::note_call(std::uint32_t external) {
  if (model_.changes_host(external)) outcome.doubts |= HostState;
  if (model_.flow.links[external] != vm::Link::Query) return;
  if (model_.is_hosts(external) ? world_.now() > Time{} : model_.program.externals[external].name == "timer_left")
    outcome.doubts |= Timing;
}

void Tracer::add_fault(Cause cause, std::string_view message) {
  if (std::ranges::count(outcome.faults, cause, &Fault::cause) == 0)
    outcome.faults.push_back({cause, flow_, std::string(message)});
}

void Tracer::watch_blocks() {
  if (yields_ == first_watched_yield) std::ranges::fill(ran_at_, 0);
  for (ControlFlow::Block block = 0; block < model_.flow.anywhere(); ++block) {
    const Address first = model_.flow.begin(block);
    set_marks(first, marks_[first] | Watched);
  }
}

std::vector<bool> Tracer::running_blocks() const {
  std::vector<bool> running(ran_at_.size());
  if (yields_ < first_watched_yield) return running;
  // The latest watch may only just have begun, so the one before it counts too.
  const std::uint32_t since = std::bit_floor(yields_) / 2;
  for (std::size_t block = 0; block < running.size(); ++block) running[block] = ran_at_[block] >= since;
  running[model_.flow.anywhere()] = true;
  return running;
}

void Tracer::on_fault(const Moment& moment, std::string_view message) {
  if (!in_step_ || (outcome.doubts & CutShort) != 0) return;
  Address at = moment.at != none ? model_.passages.in_story(moment.at, moment.frames) : model_.starts[flow_];
  if (message.find("raise Limits::") != message.npos) {
    coverage_.runaways += forced_ ? 0 : 1;
    std::vector<Address> stack;
    for (const vm::Frame& frame : moment.frames) {
      if (frame.return_to != none) stack.push_back(frame.return_to - 1);
    }
    stack.push_back(at);
    at = runaway_loop(model_.flow, running_blocks(), stack);
  }
  add_fault({Cause::Kind::Error, at}, message);
}

void Tracer::on_yield() {
  // A step takes a tenth of a second to run away, and the way to an endless loop may be a common one.
  constexpr std::uint32_t most_runaways = 8;
  constexpr std::uint32_t most_slices = 8;
  if (!in_step_) return;
  ++yields_;
  if (yields_ >= first_watched_yield && std::has_single_bit(yields_)) watch_blocks();
  if (!deadline || yields_ < most_slices) return;
  if (!forced_ && coverage_.runaways < most_runaways && Clock::now() < *deadline) return;
  outcome.doubts |= CutShort;
  throw vm::Fault{"the check has cut this step short", true};
}

}  // namespace troupe::checker
