#include "story/guards.hpp"

#include <algorithm>
#include <bit>
#include <span>

namespace troupe::story {
namespace {

/// The index of the `EndEval` for the `BeginEval` at an index; or the container's size, if it has none.
std::uint32_t end_of_expression(const Container& holder, std::uint32_t index) {
  for (int depth = 0; index < holder.content.size(); ++index) {
    depth += holder.has(index, Command::BeginEval) ? 1 : 0;
    if (holder.has(index, Command::EndEval) && --depth == 0) break;
  }
  return index;
}

/// A choice's expression makes its one or two strings, and then its condition.
std::uint32_t start_of_condition(const Container& holder, std::uint32_t index, const ChoicePoint& choice) {
  int strings = std::popcount(choice.flags & unsigned{ChoicePoint::StartText | ChoicePoint::ChoiceOnlyText});
  for (int depth = 0; strings > 0 && index < holder.content.size(); ++index) {
    depth += holder.has(index, Command::BeginString) ? 1 : 0;
    if (holder.has(index, Command::EndString) && --depth == 0) --strings;
  }
  return index;
}

bool is_constant(const Node& node) {
  if (const auto* command = std::get_if<Command>(&node.value))
    return *command == Command::BeginString || *command == Command::EndString;
  return !std::holds_alternative<VariableRead>(node.value) && !std::holds_alternative<CountRead>(node.value) &&
         !std::holds_alternative<Divert>(node.value) && !std::holds_alternative<const Container*>(node.value);
}

}  // namespace

GuardFinder::GuardFinder(const Program& program)
    : program_(program), layout_(program.layout), steering_(layout_.size()) {
  for (ContainerId id = 0; id < layout_.size(); ++id) find_steering_names(id);
  for (ContainerId id = layout_.size(); id-- > 0;) find_steering(id);
}

void GuardFinder::find_steering_names(ContainerId id) {
  if (program_.containers[layout_[id].scope].called) return;
  const Container& holder = *layout_[id].container;
  int printed_depth = 0;
  // Backwards, since an expression ends by saying that it is printed.
  for (std::size_t index = holder.content.size(); index-- > 0;) {
    if (holder.has(index, Command::EndEval) && (printed_depth > 0 || holder.has(index - 1, Command::Output)))
      ++printed_depth;
    if (holder.has(index, Command::BeginEval) && printed_depth > 0) --printed_depth;
    if (printed_depth > 0) continue;
    if (const auto* read = holder.node<VariableRead>(index)) steering_names_.insert(read->name);
    if (const auto* pointer = holder.node<VariablePointer>(index)) steering_names_.insert(pointer->name);
    const auto* divert = holder.node<Divert>(index);
    if (divert != nullptr && divert->through_variable && divert->target != made_names::text_return)
      steering_names_.insert(divert->target);
  }
}

/// Those inside the container are done.
void GuardFinder::find_steering(ContainerId id) {
  unsigned steering = 0;
  for (Spot at{id, static_cast<std::uint32_t>(layout_[id].container->content.size())}; at.index-- > 0;) {
    if (is_branch(at) && is_branch({id, at.index + 1}))
      steering_[layout_.container_at(at)] |= steering_[layout_.container_at({id, at.index + 1})];
    steering |= steering_of(at);
  }
  layout_.for_each_aside(id, [&](ContainerId inner) {
    if (layout_[inner].role != Role::ChoiceBody) steering |= steering_[inner];
  });
  steering_[id] = static_cast<std::uint8_t>(steering);
}

unsigned GuardFinder::steering_of(Spot at) const {
  if (const ContainerId inner = layout_.container_at(at); inner != none) return steering_[inner];
  const Container& holder = *layout_[at.container].container;
  if (holder.node<ChoicePoint>(at.index) != nullptr) return Offers;
  if (const auto* set = holder.node<Assignment>(at.index))
    return program_.globals.find(set->name) == none && steering_names_.contains(set->name) ? Offers : 0;
  if (const auto* command = holder.node<Command>(at.index))
    return *command == Command::Done || *command == Command::End || *command == Command::TunnelReturn ? Leaves : 0;
  const auto* divert = holder.node<Divert>(at.index);
  if (divert == nullptr || divert->kind == Divert::Kind::Function || divert->kind == Divert::Kind::External) return 0;
  if (holder.has(at.index - std::size_t{1}, Command::Thread)) return Offers;
  if (divert->kind == Divert::Kind::Tunnel) return Leaves;  // What is in it may never come back.
  if (divert->through_variable) return divert->target != made_names::text_return ? Leaves : 0;
  const ContainerId target = program_.target_of(at);
  return target != none && layout_.is_named(target) ? Leaves : 0;
}

bool GuardFinder::sets_temporaries(Spot first, std::uint32_t last) const {
  const Container& holder = *layout_[first.container].container;
  for (Spot at = first; at.index < last; ++at.index) {
    const auto* pointer = holder.node<VariablePointer>(at.index);
    if (pointer != nullptr && program_.globals.find(pointer->name) == none) return true;
    if (holder.node<Assignment>(at.index) != nullptr && steering_of(at) != 0) return true;
  }
  return false;
}

bool GuardFinder::is_branch(Spot at) const {
  const ContainerId holder =
      at.index < layout_[at.container].container->content.size() ? layout_.container_at(at) : none;
  const ContainerId branch = holder == none ? none : layout_.child(holder, made_names::branch);
  return branch != none && layout_[branch].role == Role::Branch;
}

/// What an expression is, by the node that uses its value.
std::optional<GuardSite> GuardFinder::site_before(Spot next) const {
  const Container& holder = *layout_[next.container].container;
  const auto steered_by = [](unsigned steering, bool settled) {
    return steering == 0
               ? std::nullopt
               : std::optional(GuardSite{.branches = true, .leaves = (steering & Leaves) != 0, .settled = settled});
  };
  if (is_branch(next)) return steered_by(steering_[layout_.container_at(next)], false);
  if (holder.node<Assignment>(next.index) != nullptr)
    return steering_of(next) != 0 ? std::optional(GuardSite{}) : std::nullopt;
  if (layout_[next.container].role == Role::Sequence)
    return holder.has(next.index + 1, Command::Duplicate) ? steered_by(steering_[next.container], true) : std::nullopt;

  next.index += holder.has(next.index, Command::Thread) ? 1 : 0;
  const auto* divert = holder.node<Divert>(next.index);
  if (divert == nullptr) return std::nullopt;
  if (divert->conditional) return steered_by(steering_[next.container] | steering_of(next), false);
  const ContainerId target = program_.target_of(next);
  const std::uint32_t arguments = target != none && steering_of(next) != 0 ? program_.parameter_count(target) : 0;
  return arguments > 0 ? std::optional(GuardSite{.results = arguments}) : std::nullopt;
}

std::optional<GuardFinder::Found> GuardFinder::at(Spot start) const {
  const Container& holder = *layout_[start.container].container;
  if (program_.containers[layout_[start.container].scope].called) return std::nullopt;
  // A case compares the subject of its block, which is the guard.
  if (holder.has(start.index - std::size_t{1}, Command::Duplicate) || holder.has(start.index + 1, Command::Duplicate))
    return std::nullopt;
  const std::uint32_t last = end_of_expression(holder, start.index);
  if (last >= holder.content.size()) return std::nullopt;
  const bool sets = sets_temporaries(start, last);
  if (const auto* choice = holder.node<ChoicePoint>(last + 1)) {
    if ((choice->flags & ChoicePoint::Condition) == 0) return std::nullopt;
    return Found{{.sets_temporaries = sets}, start_of_condition(holder, start.index + 1, *choice), last, true};
  }
  const std::span nodes = std::span(holder.content).subspan(start.index + 1, last - start.index - 1);
  if (holder.has(last - 1, Command::Output) || std::ranges::all_of(nodes, is_constant)) return std::nullopt;
  const bool is_statement = holder.has(last - 1, Command::Pop) || holder.node<Assignment>(last - 1) != nullptr;
  std::optional<GuardSite> site;
  if (is_statement && sets) site = {.results = 0};
  if (!is_statement && last + 1 < holder.content.size()) site = site_before({start.container, last + 1});
  if (!site) return std::nullopt;
  site->sets_temporaries = sets;
  return Found{*site, start.index + 1, last};
}

}  // namespace troupe::story
