#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <typeindex>
#include <vector>

#include <troupe/kind.hpp>
#include <troupe/registry.hpp>
#include <troupe/turn.hpp>

namespace troupe {

class Resolver;

namespace detail {
struct CallAccess;
}

enum class BindingClass : std::uint8_t {
  Pure,    ///< Runs inline, on any thread, and may run again.
  Query,   ///< Reads resources on their registry actor, and may run again.
  Action,  ///< Runs once, in story order, and may change things. The step waits for it.
  Cue,     ///< Reaches the host once, in order among the turn's lines, when the step is over.
  Async,   ///< Ends the step and parks the flow until the host resolves it.
};

/// The call that a binding is serving. A binding may take a `Call&` anywhere among its parameters.
class Call : public HostContext {
public:
  Call(const HostContext& context, FlowId flow, std::string_view key) : HostContext(context), flow_(flow), key_(key) {}

  [[nodiscard]] FlowId flow() const { return flow_; }
  /// The host's key for the flow, or empty.
  [[nodiscard]] std::string_view key() const { return key_; }

  /// For a result that time alone will change: a wake condition that made this call is checked again then.
  void recheck_at(Time time) { recheck_ = std::min(time, recheck_.value_or(time)); }
  /// For a float that rises or falls steadily with the clock: a wake condition that made this call is checked again
  /// when its comparisons could come out otherwise. Use `recheck_at` too, for the time at which the rate changes.
  void changes_at_rate(double per_second) { rate_ = per_second; }

private:
  friend detail::CallAccess;

  FlowId flow_;
  std::string_view key_;
  std::optional<Time> recheck_;
  double rate_ = 0;
  detail::Resources* const* resources_ = nullptr;  // For each of the binding's kinds.
  const Resolver* resolver_ = nullptr;
};

/// What a binding gives the story, without running, when an argument that it takes as a resource is no live handle of
/// that kind. The default is null.
struct IfDead {
  Value value;
};

inline IfDead if_dead(Value value) { return {std::move(value)}; }

/// Has a kind's registry, or a binding that uses no kind, run on a `FrameLoop`'s thread. See `pinned_to`.
struct Pinned {
  std::shared_ptr<detail::Pump> pump;
};

/// Says which kind a binding means, when several are of one C++ type or have one type of resource. A binding that
/// reaches several kinds may have one for each.
struct OfKind {
  std::string name;
};

/// Lets unbound externals run the ink functions of the same name: these, or all if there are none.
struct FallbackHandler {
  std::vector<std::string> names = {};
};

namespace detail {

struct CallAccess {
  static std::optional<Time> recheck(const Call& call) { return call.recheck_; }
  static double rate(const Call& call) { return call.rate_; }
  static Resources* const*& resources(Call& call) { return call.resources_; }
  static const Resolver*& resolver(Call& call) { return call.resolver_; }
};

/// A kind that a binding's parameters reach.
struct KindUse {
  std::type_index type;         ///< The kind's own if `by_registry`, or else its resource's.
  bool by_registry = false;     ///< The binding takes its `Registry`.
  std::uint64_t arguments = 0;  ///< A bit for each argument that arrives as one of its resources.
  std::string name = {};        ///< Says which kind, among several of that type; or is empty.
};

/// A binding, with its signature erased.
struct Binding {
  void set(IfDead option) { if_dead = std::move(option.value); }
  void set(Pinned option) { pinned = std::move(option.pump); }
  void set(OfKind option) { kind_names.push_back(std::move(option.name)); }

  std::string name;
  BindingClass type = BindingClass::Pure;
  std::optional<std::size_t> arity = {};  ///< Empty if any number of arguments will do.
  std::vector<KindUse> kinds = {};
  std::uint64_t resource_arguments = 0;  ///< A bit for each argument that arrives as a resource.
  /// Gives nothing for a `void` callable. Null for a cue or async call that only shows in the turn.
  std::function<std::optional<Value>(Call&, std::span<Value>)> invoke = {};
  /// Optional, for a cue or async call: throws if its arguments have the wrong types, and the turn then lacks it.
  std::function<void(std::span<Value>)> check = {};
  bool stateless = true;  ///< No call can tell one copy of the callable from another.
  Value if_dead = {};
  std::shared_ptr<Pump> pinned = {};
  std::vector<std::string> kind_names = {};
};

}  // namespace detail
}  // namespace troupe
