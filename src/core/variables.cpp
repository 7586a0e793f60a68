#include "core/variables.hpp"

#include <algorithm>

#include <fmt/core.h>

#include <troupe/detail/host_scope.hpp>

#include "core/insist.hpp"
#include "core/names.hpp"

namespace troupe::detail {

std::uint32_t find_world_variable(const Setup& setup, std::string_view name) {
  const std::uint32_t global = find_variable(setup.program(), name);
  if (setup.rules.scopes[global] == Scope::World) return global;
  throw Error(ErrorCode::InvalidArgument,
              fmt::format("'{}' is Local, so each flow has its own; reach it through a flow", name));
}

Value StateReader::variable(std::string_view name) {
  const std::uint32_t global = has_local_ ? find_variable(setup_.program(), name) : find_world_variable(setup_, name);
  return vm::to_host(setup_.script(), view_.variable(global), holder_);
}

std::map<std::string, Value> StateReader::variables() {
  std::map<std::string, Value> all;
  for (std::uint32_t global = 0; global < setup_.rules.globals; ++global) {
    if (!has_local_ && setup_.rules.scopes[global] == Scope::Local) continue;
    all.emplace(setup_.program().globals[global], vm::to_host(setup_.script(), view_.variable(global), holder_));
  }
  return all;
}

std::int32_t StateReader::visits(std::string_view knot) {
  const std::uint32_t counter = setup_.program().containers[find_knot(setup_.program(), knot)].visits;
  if (counter == story::none) {
    throw Error(ErrorCode::InvalidArgument,
                fmt::format("'{}' is a function or inside one, and the story keeps no count of it; read its count "
                            "somewhere in the story, or compile with the option to count all visits",
                            knot));
  }
  return view_.counter(counter);
}

ObserverId Observers::add(const Setup& setup, std::string_view variable, Observer observer) {
  if (!variable.empty()) find_variable(setup.program(), variable);
  const std::scoped_lock lock(mutex_);
  const ObserverId id{++added_};
  by_id_[id] = entries_.emplace(variable, std::make_shared<Observer>(std::move(observer)));
  empty_ = false;
  return id;
}

void Observers::remove(ObserverId id) {
  decltype(entries_)::node_type removed;  // The observer's destructor is the host's code, so it runs unlocked.
  const std::scoped_lock lock(mutex_);
  if (const auto place = by_id_.extract(id)) removed = entries_.extract(place.mapped());
  empty_ = entries_.empty();
}

void Observers::clear() {
  decltype(entries_) removed;
  const std::scoped_lock lock(mutex_);
  removed.swap(entries_);
  by_id_.clear();
  empty_ = true;
}

bool Observers::observe_any(const Setup& setup, std::span<const vm::Change> changes) const {
  const std::scoped_lock lock(mutex_);
  return std::ranges::any_of(changes, [&](const vm::Change& change) {
    return change.cell < setup.rules.globals &&
           (entries_.contains(std::string_view()) || entries_.contains(setup.program().globals[change.cell]));
  });
}

[[TROUPE_NOINLINE]] void Observers::notify_each(const Setup& setup, std::span<const vm::Change> changes,
                                                std::optional<FlowId> flow, vm::Holder* holder) const {
  for (const vm::Change& change : changes) {
    if (change.cell >= setup.rules.globals) continue;
    const std::string& name = setup.program().globals[change.cell];
    boost::container::small_vector<std::shared_ptr<const Observer>, 4> told;
    {
      const std::scoped_lock lock(mutex_);
      for (const std::string_view key : {std::string_view(name), std::string_view()}) {
        for (auto [entry, end] = entries_.equal_range(key); entry != end; ++entry)
          insist([&told, &observer = entry->second] { told.push_back(observer); });
      }
    }
    if (told.empty()) continue;
    const VariableChange event = insist([&] {
      return VariableChange{name, vm::to_host(setup.script(), change.after, holder), setup.rules.scopes[change.cell],
                            flow};
    });
    for (const auto& observer : told) call_host([&] { (*observer)(event); });
  }
}

}  // namespace troupe::detail
