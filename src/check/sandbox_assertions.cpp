// Working out `CheckOptions::assertions` after a step, and finding the write that broke one.

#include <algorithm>
#include <ranges>

#include <fmt/format.h>

#include "check/sandbox.hpp"
#include "vm/operators.hpp"
#include "vm/print.hpp"

namespace troupe::checker {

void Sandbox::note_write(Address address) {
  constexpr std::size_t most_writes = 64;
  if (writes_.size() == most_writes) writes_.pop_back();
  Write& write = writes_.emplace_back(address);
  for (const vm::Cell watched : watched_) write.before.push_back(cell(mover_, watched));
}

std::optional<std::string> Sandbox::failure_of(const Model::Assertion& assertion, std::uint32_t flow) {
  try {
    const Value result = core_->call(*flows_[flow], detail::CallOrder{assertion.function}).value;
    const vm::Value value = vm::from_host(rules().script, result, rules().limits);
    if (const std::optional<Distance> truth = truth_of(value); truth ? truth->holds() : !value.is(vm::Type::Null))
      return std::nullopt;
    return "is false";
  } catch (const Error& error) {
    if (!answers_.missing().empty()) {
      tracer.outcome.doubts |= NoAnswer;
      return std::nullopt;
    }
    const std::string_view message = error.what();
    return fmt::format("cannot be worked out ({})", message.substr(0, message.find('\n')));
  }
}

/// Only a step that makes an assertion false is at fault, and not those that leave it so.
void Sandbox::check_assertions(std::uint32_t mover) {
  constexpr std::size_t most_values_shown = 6;
  const std::uint64_t before = std::exchange(context_.broken, 0);
  for (std::uint32_t index = 0; index < model.assertions.size(); ++index) {
    const Model::Assertion& assertion = model.assertions[index];
    const std::uint64_t bit = std::uint64_t{1} << index;
    for (std::uint32_t offset = 0; offset < model.flows() && (context_.broken & bit) == 0; ++offset) {
      const std::uint32_t flow = (mover + offset) % model.flows();
      const Status status = flows_[flow]->record.state.status;
      if (flow != mover && (status == Status::Ready || status == Status::Ended || status == Status::Faulted)) continue;
      const std::optional<std::string> failure = failure_of(assertion, flow);
      if (!failure) continue;
      context_.broken |= bit;
      if ((before & bit) != 0) continue;
      std::vector<std::string> values;
      for (const vm::Cell global : assertion.cells) {
        if (global >= rules().globals || values.size() == most_values_shown) break;
        std::string scratch;
        values.push_back(fmt::format("{} = {}", model.program.globals[global],
                                     vm::printed(rules().script, cell(flow, global), scratch)));
      }
      const Cause cause{Cause::Kind::Assertion, blame(assertion, mover, flow), index};
      tracer.outcome.faults.push_back({cause, mover,
                                       fmt::format("'{}' {}{}{}", model.options.assertions[index], *failure,
                                                   values.empty() ? "" : ", with ", fmt::join(values, ", "))});
    }
  }
}

void Sandbox::swap_watched(std::uint32_t flow, std::vector<vm::Value>& values) {
  for (std::size_t index = 0; index < watched_.size(); ++index) {
    const vm::Cell watched = watched_[index];
    const vm::Value value = std::exchange(values[index], cell(flow, watched));
    if (watched < rules().globals) {
      home(flow, watched).variables.edit(watched, rules().script.defaults) = value;
    } else {
      home(flow, watched).counters.edit(watched - rules().globals, {}) = value.as_int();
    }
  }
}

/// The step's last write that found the assertion true; or the declaration of its variable, if it was false from the
/// start; or `none`, if it is the passing of turns that has made it so.
Address Sandbox::blame(const Model::Assertion& assertion, std::uint32_t mover, std::uint32_t flow) {
  for (auto& write : std::views::reverse(writes_)) {
    if (!std::ranges::binary_search(assertion.cells, model.written_at(write.at))) continue;
    // The collector must not see the handles of an earlier moment.
    if (std::ranges::any_of(write.before, vm::holds_tokens)) return write.at;
    swap_watched(mover, write.before);
    const bool held = !failure_of(assertion, flow);
    swap_watched(mover, write.before);
    if (held) return write.at;
  }
  if (flows_[mover]->record.state.answers > 1 || assertion.cells.empty()) return none;
  const story::ContainerId declarations = model.program.layout.child(0, story::made_names::declarations);
  for (const auto& [written, address] : model.writes) {
    if (written == assertion.cells.front() && model.program.origin(address).container == declarations) return address;
  }
  return none;
}

}  // namespace troupe::checker
