#pragma once

#include <memory>
#include <utility>
#include <vector>

#include <troupe/check.hpp>

#include "check/liveness.hpp"
#include "check/loops.hpp"
#include "check/passages.hpp"
#include "check/stub_answers.hpp"
#include "core/setup.hpp"

namespace troupe::checker {

/// A bit for each flow.
using FlowSet = std::uint32_t;

/// What a world is for.
enum class Purpose : std::uint8_t {
  Search,  ///< A flow that is alone keeps all its state to itself, which plays the same and is quicker.
  Replay,  ///< It has the host's own policy, and no step is cut short.
};

/// All that is known of a story before it runs. It never changes, so any thread may read it.
class Model {
public:
  struct Assertion {
    std::string function;
    Address entry;
    std::vector<vm::Cell> cells;  ///< Those that it may read, in order.
  };

  /// The options must outlive it. Throws for any that is wrong.
  Model(const Story& story, const detail::WorldPlan& plan, const CheckOptions& options);

  /// `answers` serves the stubs.
  [[nodiscard]] std::shared_ptr<const detail::Setup> make_setup(Purpose purpose, StubAnswers* answers) const;

  [[nodiscard]] std::uint32_t flows() const { return static_cast<std::uint32_t>(options.flows.size()); }
  [[nodiscard]] FlowSet all_flows() const { return (FlowSet{1} << flows()) - 1; }
  /// Whether the host binds an external itself, and not by a stub or the standard `Timer`.
  [[nodiscard]] bool is_hosts(std::uint32_t external) const;
  /// Whether a call may change the host's own state, in a way that the story can hear of.
  [[nodiscard]] bool changes_host(std::uint32_t external) const;
  [[nodiscard]] bool is_result_used(std::uint32_t external) const;
  /// The cell that an instruction writes, or makes a reference to; or `none`. Of a container's two, it is the visits.
  [[nodiscard]] vm::Cell written_at(Address address) const;

  const CheckOptions& options;

private:
  Story original_;
  Story story_;
  detail::WorldPlan plan_;
  std::shared_ptr<const detail::Setup> setup_;

public:
  const story::Program& program;
  const ControlFlow flow;
  const Relevance relevance;
  const Liveness liveness;
  const ClosedLoops closed_loops;
  const Passages passages;
  std::vector<Assertion> assertions;
  std::vector<Address> starts;                       ///< For each flow.
  std::vector<std::uint32_t> first_alike;            ///< For each flow, the first that starts in the same way.
  std::vector<std::pair<vm::Cell, Address>> writes;  ///< In order.
  bool hears_from_host = false;                      ///< The story uses the result of one of the host's bindings.
  bool reads_timers = false;                         ///< It calls `timer_left`.

private:
  [[nodiscard]] bool host_gives_targets() const;
  void add_assertion(std::size_t index);
};

}  // namespace troupe::checker
