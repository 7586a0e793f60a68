#include "core/announce.hpp"

#include <algorithm>
#include <set>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include <fmt/core.h>

#include <troupe/detail/host_scope.hpp>
#include <troupe/flow.hpp>

#include "core/insist.hpp"
#include "save/cues.hpp"

namespace troupe::detail {
namespace {

void call_function(const Binding& binding, Call call, std::span<Value> arguments, const Resolver* resolver) {
  CallAccess::resolver(call) = resolver;
  enter_host([&] { binding.invoke(call, arguments); });
}

// These two are for a step that is over, and so cannot be faulted any more.

Outbox::Entry later_cue(const Environment& environment, const Binding& binding, SavedCue cue) {
  Outbox::Entry entry{.call = [&environment, &binding](Outbox::Entry& own) {
    SavedCue& due = own.cues.front();
    try {
      call_function(binding, {environment.context(), due.flow, due.key}, due.arguments, nullptr);
    } catch (...) {
      HostScope::report(HostScope::reporter(),
                        fmt::format("the cue '{}' of flow {} failed: {}", binding.name,
                                    static_cast<std::uint64_t>(due.flow), current_exception_message()));
    }
  }};
  entry.cues.push_back(std::move(cue));
  return entry;
}

Outbox::Entry later_async(const Environment& environment, const Binding& binding, const FlowRecord& flow,
                          std::vector<Value> arguments, const Resolver& resolver) {
  return {.call = [&environment, &binding, id = flow.id, key = flow.key, arguments = std::move(arguments),
                   resolver](Outbox::Entry& /*own*/) mutable {
    try {
      call_function(binding, {environment.context(), id, key}, arguments, &resolver);
    } catch (...) {
      environment.fail_call(resolver,
                            fmt::format("the binding '{}' failed: {}", binding.name, current_exception_message()));
    }
  }};
}

void call_now_or_queue(Environment& environment, const Binding& binding, FlowId flow, Outbox::Entry entry) {
  if (binding.pinned) return environment.queue_call(*binding.pinned, flow, std::move(entry), true);
  contain_errors([&] { entry.call(entry); });
}

/// The binding whose function is to get a saved cue, if the world has one that fits.
const Binding* function_for(const Environment& environment, const SavedCue& cue) {
  if (cue.to != SavedCue::To::Function) return nullptr;
  const auto found = std::ranges::find(environment.plan->bindings, cue.name, &Binding::name);
  const bool fits = found != environment.plan->bindings.end() && found->type == BindingClass::Cue && found->invoke &&
                    found->arity.value_or(cue.arguments.size()) == cue.arguments.size();
  return fits ? &*found : nullptr;
}

SavedCue with_holds(const Environment& environment, SavedCue cue) {
  vm::Holder* holder = environment.holder();
  if (holder == nullptr) return cue;
  for (Value& argument : cue.arguments)
    argument = save::with_handles(argument, [&](const Handle& one) { return holder->hold(HandleAccess::token(one)); });
  return cue;
}

/// Delivers the cues of one turn that no function gets.
void restore_event(Environment& environment, std::span<const SavedCue> cues, std::uint32_t era) {
  Outbox::Entry entry = insist([&] {
    Outbox::Entry made;
    for (const SavedCue& cue : cues) {
      if (function_for(environment, cue) == nullptr) made.cues.push_back(with_holds(environment, cue));
    }
    return made;
  });
  if (entry.cues.empty()) return;
  const SavedCue& last = entry.cues.back();
  if (!environment.has_listener()) {
    insist([&] { environment.outbox.add(last.flow, nullptr, std::move(entry)); });
    return;
  }
  environment.emit(insist([&] {
    Turn turn{.id = {last.flow, last.turn, era}, .status = Status::Sleeping};
    for (const SavedCue& cue : entry.cues) turn.cues.push_back({cue.name, cue.arguments, 0});
    return Event{.what = std::move(turn), .woke = last.woke, .restored = true};
  }));
}

/// A cue whose function the world lacks goes in an event instead, unless the save has it for an event too.
void drop_repeats(const Environment& environment, std::vector<SavedCue>& cues) {
  std::set<std::tuple<FlowId, std::uint64_t, std::string>> in_events;
  for (const SavedCue& cue : cues) {
    if (cue.to == SavedCue::To::Event) in_events.emplace(cue.flow, cue.turn, cue.name);
  }
  std::erase_if(cues, [&](const SavedCue& cue) {
    return cue.to == SavedCue::To::Function && function_for(environment, cue) == nullptr &&
           in_events.contains({cue.flow, cue.turn, cue.name});
  });
}

/// Faults the flow at the first call whose binding refuses its arguments, and drops the cues from there on.
void check_calls(const Caller& caller) {
  const auto passes = [&](std::uint32_t external, std::span<const vm::Value> values) {
    const Binding& binding = *caller.setup.routes[external].binding;
    if (!binding.check) return true;
    try {
      std::vector<Value> arguments = insist([&] { return to_host(caller.setup, values, caller.holder); });
      binding.check(arguments);
      return true;
    } catch (...) {
      fault_binding(caller, binding.name);
      return false;
    }
  };
  vm::Machine& machine = caller.machine;
  for (std::size_t index = 0; index < machine.effects().size(); ++index) {
    const vm::Effect& effect = machine.effects()[index];
    if (effect.external != story::none && !passes(effect.external, effect.values))
      return machine.keep_first_effects(index);
  }
  if (machine.status() == Status::Waiting) passes(machine.called(), machine.arguments());
}

}  // namespace

void announce_calls(Environment& environment, const Caller& caller, const Resolver* resolver) {
  check_calls(caller);
  const FlowRecord& flow = caller.flow;
  bool first_queued = true;
  const auto announce = [&](std::uint32_t external, std::span<const vm::Value> values) {
    const Binding& binding = *caller.setup.routes[external].binding;
    if (!binding.invoke) return true;
    try {
      const auto for_host = [&] { return to_host(caller.setup, values, caller.holder); };
      if (!binding.pinned) {
        std::vector<Value> arguments = insist(for_host);
        call_function(binding, caller.call(), arguments, resolver);
        return true;
      }
      Outbox::Entry entry = insist([&] {
        if (binding.type == BindingClass::Async) return later_async(environment, binding, flow, for_host(), *resolver);
        return later_cue(environment, binding,
                         {flow.id, flow.key, flow.state.answers + 1, binding.name, for_host(), SavedCue::To::Function});
      });
      environment.queue_call(*binding.pinned, flow.id, std::move(entry), std::exchange(first_queued, false));
      return true;
    } catch (...) {
      fault_binding(caller, binding.name);
      return false;
    }
  };
  for (const vm::Effect& effect : caller.machine.effects()) {
    if (effect.external != story::none && !announce(effect.external, effect.values)) return;
  }
  if (caller.machine.status() == Status::Waiting) announce(caller.machine.called(), caller.machine.arguments());
}

void announce_again(Environment& environment, const Setup& setup, const FlowRecord& flow, const AsyncCall& async,
                    const Resolver& resolver) {
  const Binding& binding = *setup.routes[setup.program().code[flow.state.position->next].a].binding;
  if (!binding.invoke) return;
  call_now_or_queue(environment, binding, flow.id,
                    insist([&] { return later_async(environment, binding, flow, async.arguments, resolver); }));
}

void restore_cues(Environment& environment, std::span<const SavedCue> cues, std::uint32_t era) noexcept {
  while (!cues.empty()) {
    const SavedCue& first = cues.front();
    const std::span of_turn(cues.begin(), std::ranges::find_if(cues, [&](const SavedCue& cue) {
                              return cue.flow != first.flow || cue.turn != first.turn;
                            }));
    for (const SavedCue& cue : of_turn) {
      const Binding* binding = function_for(environment, cue);
      if (binding == nullptr) continue;
      call_now_or_queue(environment, *binding, cue.flow,
                        insist([&] { return later_cue(environment, *binding, with_holds(environment, cue)); }));
    }
    restore_event(environment, of_turn, era);
    cues = cues.subspan(of_turn.size());
  }
}

void prepare_cues(const Environment& environment, std::vector<SavedCue>& cues, const LoadOptions& options,
                  LoadReport& report) {
  if (cues.empty()) return;
  if (environment.has_listener()) return drop_repeats(environment, cues);
  const auto is_carried = [&](const SavedCue& cue) { return function_for(environment, cue) == nullptr; };
  if (options.drop_carried) {
    std::erase_if(cues, is_carried);
    return;
  }
  for (const SavedCue& cue : cues) {
    if (is_carried(cue))
      report.carried.push_back(fmt::format("the cue '{}', for a world with events_to or on_event", cue.name));
  }
  save::sort_distinct(report.carried);
}

}  // namespace troupe::detail
