#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include <troupe/events.hpp>
#include <troupe/world_builder.hpp>

#include "core/journal_writer.hpp"
#include "core/outbox.hpp"
#include "core/resource_store.hpp"
#include "core/roots.hpp"
#include "core/variables.hpp"
#include "vm/version.hpp"

namespace troupe::detail {

/// What stays the same for the whole of a world's life: its plan, its clock, and those who hear of its changes.
/// Any thread may use it, since each part is constant, atomic or has its own lock.
class Environment {
public:
  Environment(const Environment&) = delete;
  Environment& operator=(const Environment&) = delete;

  [[nodiscard]] virtual Time now() const = 0;
  virtual std::uint64_t entropy() = 0;
  /// The number of the newest commit that a step could see.
  [[nodiscard]] virtual std::uint64_t last_commit() const = 0;
  /// The World state after that commit.
  [[nodiscard]] virtual std::shared_ptr<const vm::Version> last_version() const = 0;

  [[nodiscard]] HostContext context() const { return {now(), plan->context}; }
  [[nodiscard]] vm::Holder* holder() const { return roots.get(); }
  /// Whether an event would reach anyone, and so is worth making.
  [[nodiscard]] virtual bool has_listener() const { return plan->on_event != nullptr; }
  virtual void emit(Event event);
  /// Has a loop call a pinned function, which a direct world cannot have. It does not throw.
  virtual void queue_call(Pump& /*loop*/, FlowId /*flow*/, Outbox::Entry&& /*call*/, bool /*first_of_step*/) {}
  /// `Resolver::fail`, which only actors have.
  virtual void fail_call(const Resolver& /*resolver*/, const std::string& /*reason*/) const {}

  /// Only while the world starts, for each kind in order.
  std::unique_ptr<ResourceStore> make_store(std::size_t kind);

  const std::shared_ptr<const WorldPlan> plan;
  const WorldId id;
  const std::uint64_t seed;
  const std::shared_ptr<RootSink> roots;     ///< Null in a world without kinds.
  std::vector<RetentionCounters> retention;  ///< For each kind.
  JournalWriter journal;
  Observers observers;
  Outbox outbox;

protected:
  Environment(std::shared_ptr<const WorldPlan> plan, WorldId id, std::uint64_t seed, std::shared_ptr<RootSink> roots);
  ~Environment() = default;
};

}  // namespace troupe::detail
