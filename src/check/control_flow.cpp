#include "check/control_flow.hpp"

namespace troupe::checker {

ControlFlow::ControlFlow(const vm::Rules& rules, bool host_gives_targets)
    : program(rules.script.program), links(rules.links) {
  find_targets(host_gives_targets);
  find_blocks();
  successors_.resize(size());
  for (Block block = 0; block < anywhere(); ++block) {
    for_each_successor(end(block) - 1, [&](Address next) { successors_[block].push_back(block_at(next)); });
    if (goes_anywhere(program.code[end(block) - 1])) successors_[block].push_back(anywhere());
  }
  for (const story::ContainerId target : targets_)
    successors_.back().push_back(block_at(program.containers[target].entry));
}

bool ControlFlow::goes_anywhere(const story::Instruction& instruction) const {
  if (instruction.op == Op::Choice) return instruction.a == program.expiry_site;
  if (instruction.op == Op::External)
    return links[instruction.a] == vm::Link::Call || links[instruction.a] == vm::Link::Sleep;
  return traits_of(instruction.op).control == story::Control::Anywhere;
}

void ControlFlow::find_targets(bool host_gives_targets) {
  std::vector<bool> named(program.layout.size());
  for (Address address = 0; address < program.code.size(); ++address) {
    if (program.code[address].op == Op::PushTarget && !only_counts(address)) named[program.code[address].a] = true;
  }
  for (story::ContainerId id = 0; id < program.layout.size(); ++id) {
    if (named[id] || (host_gives_targets && program.layout.is_named(id))) targets_.push_back(id);
  }
}

void ControlFlow::find_blocks() {
  const auto length = static_cast<Address>(program.code.size());
  std::vector<bool> starts(length + 1);
  const auto start = [&](Address address) { starts[address] = true; };
  for (Address address = 0; address < length; ++address) {
    const story::Instruction& instruction = program.code[address];
    if (traits_of(instruction.op).control == story::Control::Next) continue;
    for_each_successor(address, start);
    start(address + 1);
    if (instruction.op == Op::External) start(address);
  }
  for (const story::GuardSite& guard : program.guards) start(guard.begin);
  for (const story::ChoiceSite& site : program.choices) start(site.start);
  for (story::ContainerId id = 0; id < program.layout.size(); ++id) {
    if (id != 0 && !program.layout.is_named(id)) continue;
    start(program.containers[id].entry);
    start(program.address({id, none}));
  }
  for (const story::ContainerId target : targets_) start(program.containers[target].entry);
  for (Address address = 0; address < length; ++address) {
    if (starts[address]) starts_.push_back(address);
    blocks_.push_back(static_cast<Block>(starts_.size() - 1));
  }
  starts_.insert(starts_.end(), 2, length);
}

std::vector<bool> ControlFlow::reachable_from(std::span<const Address> roots) const {
  std::vector<bool> reachable(size());
  std::vector<Block> pending;
  const auto reach = [&](Address address) {
    if (!reachable[block_at(address)]) pending.push_back(block_at(address));
    reachable[block_at(address)] = true;
  };
  for (const Address root : roots) reach(root);
  while (!pending.empty()) {
    const Block block = pending.back();
    pending.pop_back();
    for_each_successor(end(block) - 1, reach);
    for (Address address = begin(block); address < end(block); ++address) {
      if (program.code[address].op == Op::PushTarget && !only_counts(address))
        reach(program.containers[program.code[address].a].entry);
    }
  }
  return reachable;
}

}  // namespace troupe::checker
