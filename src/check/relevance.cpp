#include "check/relevance.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "check/consumers.hpp"

namespace troupe::checker {
namespace {

using Need = Relevance::Need;

constexpr Need exactly{.matters = true, .exact = true};

Need up_to(std::int64_t limit) {
  if (limit > Need::largest) return exactly;
  return {.matters = true, .limit = static_cast<std::int32_t>(std::max<std::int64_t>(limit, 0))};
}

void add_need(Need& need, const Need& more) {
  constexpr std::int64_t longest_period = 1 << 20;
  const std::int64_t period = std::lcm<std::int64_t>(need.period, more.period);
  need = {need.matters || more.matters, need.exact || more.exact || period > longest_period,
          std::max(need.limit, more.limit), static_cast<std::int32_t>(std::min(period, longest_period))};
}

/// Whether only the types of an operator's operands can make it fail.
bool is_total(const story::Instruction& instruction) {
  using enum story::Operator;
  if (instruction.op < Op::Add) return false;
  if (instruction.op == Op::DivideInt || instruction.op == Op::ModuloInt) return instruction.a != 0;
  const story::Operator which = operator_of(instruction.op);
  return which == Add || which == Subtract || which == Multiply || which == Min || which == Max || which == Negate;
}

bool prints_words(Op op) { return op == Op::Text || op == Op::Line || op == Op::WholeTag || story::is_output(op); }

/// The code of a container that stands in a row with others is there, and that of its asides comes later.
void for_each_instruction_in(const story::Program& program, story::ContainerId outer, const auto& visit) {
  for (story::ContainerId id = outer; id < program.layout[outer].after; ++id) {
    if (id != outer && program.layout[id].index != none) continue;
    const auto size = static_cast<std::uint32_t>(program.layout[id].container->content.size());
    for (Address address = program.containers[id].entry; address < program.address({id, size}); ++address)
      visit(address);
  }
}

}  // namespace

Relevance::Relevance(const ControlFlow& flow)
    : flow_(flow),
      program_(flow.program),
      needs_(temporary_slot(program_.temporaries.size())),
      stamps_(needs_.size()),
      stored_in_(needs_.size()) {
  find_captured();
  for (const story::ContainerCode& container : program_.containers) {
    if (container.turns != none) stamps_[counter_slot(container.turns)] = true;
  }
  for (Address address = 0; address < program_.code.size(); ++address) note_reads(address);
  for (const story::ContainerId target : flow.targets()) {
    const story::ContainerCode& counters = program_.containers[target];
    for (const auto& [counter, need] :
         {std::pair(counters.visits, unnamed_visits_), {counters.turns, unnamed_turns_}}) {
      if (counter != none && need.matters) add_need(needs_[unnamed_counts_.emplace_back(counter_slot(counter))], need);
    }
  }
  spread();
  std::ranges::stable_sort(reads_, {}, &Read::at);
  find_luck();
}

std::span<const Relevance::Read> Relevance::reads_in(Address begin, Address end) const {
  return {std::ranges::lower_bound(reads_, begin, {}, &Read::at), std::ranges::lower_bound(reads_, end, {}, &Read::at)};
}

/// Follows the code from the start of each string to its end, and into what it calls. A choice's text is no value.
void Relevance::find_captured() {
  const std::vector<story::Instruction>& code = program_.code;
  const auto nesting = [](Op op) {
    return op == Op::BeginString ? 1 : op == Op::EndString || op == Op::EndNotedString ? -1 : 0;
  };
  std::vector<bool> opens_choice(code.size());
  for (const story::ChoiceSite& site : program_.choices) {
    int depth = 0;
    for (Address address = site.start; address < std::min(site.condition, program_.guards[site.guard].end); ++address) {
      opens_choice[address] = depth == 0;
      depth += nesting(code[address].op);
    }
  }

  constexpr int deepest = 7;  // A walk that gets so deep never comes out.
  std::vector<std::uint8_t> depths(flow_.size());
  std::vector<std::pair<Address, int>> pending;
  const auto go_to = [&](ControlFlow::Block block, int depth) {
    if ((depths[block] >> depth & 1) == 0) pending.emplace_back(flow_.begin(block), depth);
    depths[block] |= 1 << depth;
  };
  for (Address address = 0; address < code.size(); ++address) {
    if (code[address].op == Op::BeginString && !opens_choice[address]) pending.emplace_back(address, 0);
  }
  captured_.resize(code.size());
  while (!pending.empty()) {
    auto [address, depth] = pending.back();
    pending.pop_back();
    const ControlFlow::Block block = address < code.size() ? flow_.block_at(address) : flow_.anywhere();
    for (; address < flow_.end(block); ++address) {
      captured_[address] = true;
      if (depth < deepest) depth += nesting(code[address].op);
      if (depth == 0) break;
    }
    if (depth == 0) continue;
    for (const ControlFlow::Block next : flow_.successors(block)) go_to(next, depth);
  }
}

bool Relevance::only_picks_words(Address shuffle) const {
  const story::ContainerId sequence = program_.origin(shuffle).container;
  const auto size = static_cast<std::uint32_t>(program_.layout[sequence].container->content.size());
  bool only_words = program_.layout[sequence].role == story::Role::Sequence && !captured_[shuffle];
  for_each_instruction_in(program_, sequence, [&](Address address) {
    const story::Instruction& instruction = program_.code[address];
    const story::Spot origin = program_.origin(address);
    if (instruction.op == Op::Jump) {
      // An item ends by going back to the end of the sequence, and any other jump is a divert.
      const auto* divert = program_.layout[origin.container].container->node<story::Divert>(origin.index);
      const auto to = divert != nullptr ? program_.layout.find(divert->target, origin.container) : std::nullopt;
      only_words &= to && to->container == sequence && to->index + 1 == size;
    } else if (origin.container != sequence) {
      only_words &=
          instruction.op <= Op::EndNotedString || instruction.op == Op::Pop || instruction.op == Op::GetGlobal;
    }
  });
  return only_words;
}

std::vector<Address> Relevance::shuffled_words(Address shuffle) const {
  std::vector<Address> words;
  for_each_instruction_in(program_, program_.origin(shuffle).container, [&](Address address) {
    if (prints_words(program_.code[address].op)) words.push_back(address);
  });
  return words;
}

Relevance::Use Relevance::use_of(Address producer) const {
  Address consumer = consumer_of(program_, producer);
  while (consumer != none && is_total(program_.code[consumer])) consumer = consumer_of(program_, consumer);
  if (consumer == none) return {exactly};
  const story::Instruction& instruction = program_.code[consumer];
  if (instruction.op == Op::Pop || (story::is_output(instruction.op) && !captured_[consumer])) return {};
  if (instruction.op == Op::SetGlobal) return {.into = instruction.a};
  if (instruction.op == Op::DeclareTemp) return {.into = temporary_slot(instruction.a)};
  return {exactly};
}

/// The instruction pushes a slot's value plus `offset`.
Relevance::Use Relevance::use_of_number(Address producer, std::int32_t offset) const {
  const Use use = use_of(producer);
  Address consumer = consumer_of(program_, producer);
  if (!use.need.matters || consumer == none) return use;
  const auto constant = [&](std::uint32_t operand) {
    return std::int64_t{static_cast<std::int32_t>(operand)} - offset;
  };
  const story::Instruction& instruction = program_.code[consumer];
  if (instruction.op == Op::JumpIfCase) {
    Need need;
    for (; program_.code[consumer].op == Op::JumpIfCase; ++consumer)
      add_need(need, up_to(constant(program_.code[consumer].b)));
    const Op after = program_.code[consumer].op;
    return after == Op::Jump || after == Op::Pop ? Use{need} : use;
  }
  if (is_logic(instruction.op) || is_decision(program_, consumer)) return {up_to(constant(0))};
  if (instruction.op == Op::MinInt || (instruction.op >= Op::AddInt && is_comparison(instruction.op)))
    return {up_to(constant(instruction.a))};
  if (const auto period = static_cast<std::int32_t>(instruction.a); instruction.op == Op::ModuloInt && period > 0)
    return {{.matters = true, .limit = up_to(constant(0)).limit, .period = period}};
  return instruction.op == Op::Shuffle && only_picks_words(consumer) ? Use{} : use;
}

void Relevance::note_reads(Address address) {
  const story::Instruction& instruction = program_.code[address];
  const auto a = instruction.a;
  switch (instruction.op) {
  case Op::GetGlobal: return note(address, a, use_of_number(address, 0));
  case Op::GetCounter:
    return note(address, counter_slot(a), use_of_number(address, static_cast<std::int32_t>(instruction.b)));
  case Op::ReadCount:
  case Op::TurnsSince: return note_count_read(address);
  case Op::AddToGlobal:
  case Op::TakeFromGlobal: {
    // A number that can fall comes back from beyond any limit, and so does one that a play could overflow.
    constexpr std::int32_t largest_addition = 250'000;
    const auto amount = static_cast<std::int32_t>(instruction.b);
    needs_[a].exact |= instruction.op == Op::TakeFromGlobal || amount < 0 || amount > largest_addition;
    return;
  }
  case Op::GetTemp: return note(address, temporary_slot(a), use_of(address));
  case Op::PushRef:
    if (instruction.b != none) note(address, instruction.b, {exactly});
    return note(address, temporary_slot(a), {exactly});
  case Op::Choice:
    if (a == program_.expiry_site && program_.temporaries.find(story::expiry_condition) != none)
      note(address, temporary_slot(program_.temporaries.find(story::expiry_condition)), {exactly});
    if (program_.choices[a].visits != none) note(address, counter_slot(program_.choices[a].visits), {up_to(0)});
    return;
  case Op::Random:
  case Op::ListRandom: return note(address, random_slot(), use_of(address));
  case Op::Shuffle: return note(address, random_slot(), only_picks_words(address) ? Use{} : Use{exactly});
  default: return;
  }
}

void Relevance::note_count_read(Address address) {
  const bool turns = program_.code[address].op == Op::TurnsSince;
  Use use = use_of_number(address, 0);
  if (use.into != none) use = {exactly};
  if (address > 0 && flow_.only_counts(address - 1)) {
    const story::ContainerCode& counters = program_.containers[program_.code[address - 1].a];
    const std::uint32_t counter = turns ? counters.turns : counters.visits;
    if (counter != none) note(address, counter_slot(counter), use);
  } else if (use.need.matters) {
    add_need(turns ? unnamed_turns_ : unnamed_visits_, use.need);
    reads_.push_back({address, none});
  }
}

void Relevance::note(Address address, Slot slot, const Use& use) {
  if (use.into != none) stored_in_[use.into].push_back({address, slot});
  if (!use.need.matters) return;
  add_need(needs_[slot], use.need);
  reads_.push_back({address, slot});
}

/// Whatever is stored in a slot that matters, matters too.
void Relevance::spread() {
  std::vector<Slot> pending;
  for (Slot slot = 0; slot < slots(); ++slot) {
    if (needs_[slot].matters) pending.push_back(slot);
  }
  while (!pending.empty()) {
    const std::vector<Read> sources = std::exchange(stored_in_[pending.back()], {});
    pending.pop_back();
    for (const Read& source : sources) {
      note(source.at, source.slot, {exactly});
      pending.push_back(source.slot);
    }
  }
  stored_in_ = {};
}

void Relevance::find_luck() {
  const auto feeds_shuffle = [&](const Read& read) {
    const Address consumer = program_.code[read.at].op == Op::GetCounter ? consumer_of(program_, read.at) : none;
    return consumer != none && program_.code[consumer].op == Op::Shuffle;
  };
  luck_.resize(slots());
  for (const Read& read : reads_) {
    if (feeds_shuffle(read)) luck_[read.slot] = true;
  }
  for (const Read& read : reads_) {
    if (read.slot != none && !feeds_shuffle(read)) luck_[read.slot] = false;
  }
  for (const Slot slot : unnamed_counts_) luck_[slot] = false;
  luck_[random_slot()] = true;
}

}  // namespace troupe::checker
