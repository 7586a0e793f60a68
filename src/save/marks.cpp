#include "save/marks.hpp"

#include <algorithm>
#include <numeric>

#include "story/hash.hpp"

namespace troupe::save {
namespace {

using story::Command;
using story::Divert;
using story::Op;

/// How many more operands there are after a node of an expression than before it.
int operands_added(const story::Program& program, story::Spot at) {
  const auto& node = program.layout[at.container].container->content[at.index].value;
  if (const auto* op = std::get_if<story::Operator>(&node)) return *op < story::Operator::Not ? -1 : 0;
  if (const auto* call = std::get_if<Divert>(&node)) {
    if (call->kind == Divert::Kind::External) return 1 - static_cast<int>(call->external_arguments);
    if (call->kind != Divert::Kind::Function) return 0;
    return program.target_of(at) == none ? 1 : 1 - static_cast<int>(program.parameter_count(program.target_of(at)));
  }
  const auto* command = std::get_if<Command>(&node);
  if (command == nullptr) {
    if (std::holds_alternative<story::Assignment>(node)) return -1;
    return std::holds_alternative<story::Text>(node) || program.layout.container_at(at) != none ? 0 : 1;
  }
  switch (*command) {
  case Command::EndString:
  case Command::Void:
  case Command::Turns:
  case Command::ChoiceCount: return 1;
  case Command::Output:
  case Command::Pop:
  case Command::Random: return -1;
  case Command::ListRange: return -2;
  default: return 0;
  }
}

ElementId element_at(const story::Program& program, const story::SourceMap& map, Address address) {
  const ElementId owner = map.owners[program.origins[address]];
  return owner != none ? owner : map.of_containers[program.origin(address).container];
}

bool is_call(const story::Node& node) {
  const auto* divert = std::get_if<Divert>(&node.value);
  return divert != nullptr && (divert->kind == Divert::Kind::Function || divert->kind == Divert::Kind::External);
}

/// For each call's spot, a hash of how the operands under its arguments were worked out. It leaves names out, since
/// those may be changed with no harm.
boost::unordered_flat_map<std::uint32_t, std::uint32_t> hash_operands(const story::Program& program) {
  constexpr std::uint32_t mask = 0xFFFF;
  boost::unordered_flat_map<std::uint32_t, std::uint32_t> hashes;
  std::vector<std::uint64_t> operands;  // Each hash covers those under it too.
  for (ContainerId id = 0; id < program.layout.size(); ++id) {
    const story::Container& container = *program.layout[id].container;
    if (std::ranges::none_of(container.content, is_call)) continue;
    int expressions = 0;
    for (story::Spot at{id, 0}; at.index < container.content.size(); ++at.index) {
      if (container.has(at.index, Command::BeginEval) && expressions++ == 0) operands.clear();
      if (container.has(at.index, Command::EndEval)) --expressions;
      const int added = expressions > 0 ? operands_added(program, at) : 0;
      const auto* number = container.node<std::int32_t>(at.index);
      const auto* op = container.node<story::Operator>(at.index);
      const std::uint64_t top = operands.empty() ? 0 : operands.back();
      operands.resize(static_cast<std::size_t>(std::max(static_cast<int>(operands.size()) + added, 0)));
      if (container.node<Divert>(at.index) != nullptr && operands.size() > 1)
        hashes[program.layout.number(at)] = operands[operands.size() - 2] & mask;
      if (!operands.empty() && (added > 0 || op != nullptr))
        operands.back() = story::mix(top, number != nullptr ? *number : op != nullptr ? static_cast<int>(*op) : -1);
    }
  }
  return hashes;
}

}  // namespace

std::optional<MarkKind> resting_kind(const story::Instruction& instruction) {
  switch (instruction.op) {
  case Op::Line:
  case Op::Newline: return MarkKind::Line;
  case Op::Write:
  case Op::NotedOutput:
  case Op::Output: return MarkKind::Print;
  case Op::Call: return MarkKind::Call;
  case Op::Tunnel: return MarkKind::Tunnel;
  case Op::External: return MarkKind::External;
  case Op::Thread: return MarkKind::Thread;
  case Op::SetTextReturn: return MarkKind::SharedText;
  case Op::Indirect:
    if (static_cast<Divert::Kind>(instruction.a) == Divert::Kind::Goto) return std::nullopt;
    return static_cast<Divert::Kind>(instruction.a) == Divert::Kind::Tunnel ? MarkKind::Tunnel : MarkKind::Call;
  default: return std::nullopt;
  }
}

MarkGroups::MarkGroups(std::size_t keys, MarkId marks, const auto& key_of) : starts_(keys + 2) {
  for (MarkId id = 0; id < marks; ++id) {
    if (const std::uint32_t key = key_of(id); key != none) ++starts_[key + 2];
  }
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  marks_.resize(starts_.back());
  for (MarkId id = 0; id < marks; ++id) {
    if (const std::uint32_t key = key_of(id); key != none) marks_[starts_[key + 1]++] = id;
  }
}

Marks::Marks(const story::Program& program, const story::SourceMap& map)
    : program_(program), map_(map), by_address_(program.code.size() + 1, none), sites_(program.layout.size(), none) {
  marks_.reserve(
      program.layout.size() + map.origins.size() +
      static_cast<std::size_t>(std::ranges::count_if(
          program.code, [](const story::Instruction& instruction) { return resting_kind(instruction).has_value(); })));
  for (ContainerId id = 0; id < program.layout.size(); ++id) {
    const ElementId element = map.of_containers[id];
    marks_.push_back({{map.origins[element].container == id ? MarkKind::Whole : MarkKind::Inner}, element, id});
  }
  for (const Element& element : map.outline.elements()) {
    if (element.is(Element::Kind::Scope) || element.is(Element::Kind::Branch) || element.has(Element::InLine)) continue;
    marks_.push_back({{element.is(Element::Kind::Gather) ? MarkKind::Gather : MarkKind::Start},
                      element.id,
                      program.layout.number(map.origins[element.id].start)});
  }
  add_instructions();
  add_declarations();
  for (auto site = static_cast<std::uint32_t>(program.choices.size()); site-- > 0;)
    sites_[program.choices[site].body] = site;
  index();
}

void Marks::add_instructions() {
  constexpr std::uint32_t callee_mask = 0xFFFF;
  const auto operands = hash_operands(program_);
  for (Address address = 0; address < program_.code.size(); ++address) {
    const std::optional<MarkKind> kind = resting_kind(program_.code[address]);
    if (!kind) continue;
    const std::uint32_t spot = program_.origins[address];
    Mark mark{{*kind}, element_at(program_, map_, address), spot, address};
    if (*kind == MarkKind::Call || *kind == MarkKind::External) {
      const story::Spot at = program_.origin(address);
      const Divert& call = *program_.layout[at.container].container->node<Divert>(at.index);
      const ContainerId function = program_.target_of(at);
      const std::uint64_t name = story::hash_bytes(function != none ? program_.layout.label(function) : call.target);
      mark.part.callee = story::mix(name, call.external_arguments) & callee_mask;
      mark.part.operands = operands.contains(spot) ? operands.at(spot) : 0;
    }
    by_address_[address] = size();
    marks_.push_back(mark);
  }
}

void Marks::add_declarations() {
  for (Address address = 0; address < program_.code.size(); ++address) {
    const Op op = program_.code[address].op;
    if (op != Op::DeclareTemp && op != Op::SetTemp) continue;
    const story::Spot at = program_.origin(address);
    const bool constant = program_.layout[at.container].container->has(at.index - std::size_t{1}, Command::EndEval) &&
                          address > 0 && program_.code[address - 1].op >= Op::PushBool &&
                          program_.code[address - 1].op <= Op::PushTarget;
    const ElementId element = element_at(program_, map_, address);
    const bool is_parameter =
        program_.layout[at.container].scope == at.container && at.index < program_.parameter_count(at.container);
    const auto kind = op == Op::SetTemp ? Declaration::Kind::Change
                      : is_parameter    ? Declaration::Kind::Parameter
                                        : Declaration::Kind::Temporary;
    declarations_[map_.outline[element].scope].push_back(
        {kind, program_.code[address].a, constant ? address - 1 : none, element});
  }
}

void Marks::index() {
  by_element_ = {map_.origins.size(), size(), [&](MarkId id) { return marks_[id].element; }};
  by_spot_ = {program_.layout.spot_count(), size(),
              [&](MarkId id) { return id < program_.layout.size() ? none : marks_[id].number; }};
  by_continuation_ = {program_.code.size() + 1, size(), [&](MarkId id) {
                        const Mark& mark = marks_[id];
                        const bool elsewhere =
                            mark.part.kind == MarkKind::Thread || mark.part.kind == MarkKind::SharedText;
                        return mark.address == none || elsewhere ? continuation(id) : none;
                      }};
  boost::unordered_flat_map<std::pair<MarkKind, std::uint32_t>, std::uint32_t> seen;
  for (ElementId element = 0; element < map_.origins.size(); ++element) {
    if (of(element).size() < 2) continue;
    if (seen.size() > 8) seen = {};  // Clearing costs what the table once held.
    seen.clear();
    for (const MarkId id : of(element)) marks_[id].part.nth = seen[{marks_[id].part.kind, marks_[id].part.callee}]++;
  }
}

MarkId Marks::start_of(ElementId element) const {
  const auto is_start = [&](MarkId id) {
    return marks_[id].part.kind == MarkKind::Start || marks_[id].part.kind == MarkKind::Gather;
  };
  const std::span<const MarkId> all = element == none ? std::span<const MarkId>() : of(element);
  const auto found = std::ranges::find_if(all, is_start);
  return found == all.end() ? none : *found;
}

MarkId Marks::first_of_kind(std::span<const MarkId> group, MarkKind kind) const {
  const auto found = std::ranges::find(group, kind, [&](MarkId id) { return marks_[id].part.kind; });
  return found == group.end() ? none : *found;
}

MarkId Marks::numbered(MarkKind kind, std::uint32_t number) const {
  const bool is_container = number < program_.layout.size() && marks_[number].part.kind == kind;
  return is_container ? number : first_of_kind(by_spot_[number], kind);
}

MarkId Marks::continuing_at(Address address, MarkKind kind) const {
  return first_of_kind(by_continuation_[address], kind);
}

MarkId Marks::continuing_at(Address address) const {
  const MarkId previous = address > 0 ? instruction_at(address - 1) : none;
  if (previous != none && continuation(previous) == address) return previous;
  for (const MarkKind kind : {MarkKind::Thread, MarkKind::Whole, MarkKind::Gather, MarkKind::Start, MarkKind::Inner}) {
    if (const MarkId found = continuing_at(address, kind); found != none) return found;
  }
  return none;
}

Address Marks::continuation(MarkId id) const {
  const Mark& mark = marks_[id];
  switch (mark.part.kind) {
  case MarkKind::Whole:
  case MarkKind::Inner: return program_.address({id, none});
  case MarkKind::Gather: return program_.containers[map_.origins[mark.element].container].entry;
  case MarkKind::Start: return program_.addresses[mark.number];
  case MarkKind::Thread:
  case MarkKind::SharedText: return program_.code[mark.address].a;
  default: return mark.address + 1;
  }
}

std::span<const Declaration> Marks::declarations_around(ElementId element) const {
  const auto found = declarations_.find(map_.outline[element].scope);
  return found == declarations_.end() ? std::span<const Declaration>() : found->second;
}

std::vector<std::uint32_t> Marks::parameters_around(ElementId element) const {
  std::vector<std::uint32_t> names;
  for (const Declaration& declared : declarations_around(element)) {
    if (declared.kind != Declaration::Kind::Parameter) break;
    names.insert(names.begin(), declared.name);
  }
  return names;
}

}  // namespace troupe::save
