#include "check/model.hpp"

#include <algorithm>

#include <fmt/core.h>

#include <troupe/timer.hpp>

#include "check/assertions.hpp"
#include "core/names.hpp"

namespace troupe::checker {
namespace {

const CheckOptions& validated(const Story& story, const CheckOptions& options) {
  const auto require = [](bool holds, const std::string& problem) {
    if (!holds) throw Error(ErrorCode::InvalidArgument, problem);
  };
  require(!options.flows.empty() && options.flows.size() <= CheckOptions::most_flows,
          fmt::format("a check takes from 1 to {} flows, and was given {}", CheckOptions::most_flows,
                      options.flows.size()));
  require(options.assertions.size() <= CheckOptions::most_assertions,
          fmt::format("a check takes at most {} assertions; join some with 'and'", CheckOptions::most_assertions));
  require(options.time.count() > 0, "a check needs some time; give it more than 0 seconds");
  require(options.threads > 0, "a check needs a thread; give it at least 1");
  require(!options.reset || options.threads == 1,
          "a check that resets the host's state cannot share that among threads; give it 1");
  for (const auto& [name, values] : options.stubs) static_cast<void>(story.external(name));
  return options;
}
const CheckOptions& validated(const Story& story, CheckOptions&& options) = delete;

/// The plan without those who listen, and with all of it on the caller's thread.
detail::WorldPlan for_checking(detail::WorldPlan plan) {
  plan.seed = 0;
  plan.on_event = {};
  plan.journal = {};
  plan.event_pump = nullptr;
  plan.lockstep = false;
  for (detail::Binding& binding : plan.bindings) {
    binding.pinned = nullptr;
    if (binding.type == BindingClass::Async) binding.invoke = {};
  }
  return plan;
}

void make_all_local(WorldPolicy& policy, const story::Directives& directives) {
  std::map<std::string, Scope> overrides = std::move(policy.overrides);
  for (auto& [name, scope] : overrides) scope = Scope::Local;
  for (const auto* group : {&directives.variables, &directives.knots}) {
    for (const story::Annotation& annotation : *group) {
      if (annotation.scope) overrides[annotation.name] = Scope::Local;
    }
  }
  policy = WorldPolicy::isolated();
  policy.overrides = std::move(overrides);
}

bool start_alike(const SpawnOptions& one, const SpawnOptions& other) {
  return one.knot == other.knot && one.arguments == other.arguments && one.locals == other.locals &&
         one.key == other.key && one.seed == other.seed;
}

/// Whether a divert target may be in it.
bool may_name_a_knot(const Value& value) {
  return !value.is<Null>() && !value.is<bool>() && !value.is<std::int32_t>() && !value.is<float>() &&
         !value.is<std::string>() && !value.is<List>();
}

}  // namespace

Model::Model(const Story& story, const detail::WorldPlan& plan, const CheckOptions& options)
    : options(validated(story, options)),
      original_(story),
      story_(with_assertions(story, options.assertions)),
      plan_(for_checking(plan)),
      setup_(make_setup(Purpose::Replay, nullptr)),
      program(setup_->program()),
      flow(setup_->rules, host_gives_targets()),
      relevance(flow),
      liveness(flow, relevance),
      closed_loops(flow),
      passages(flow) {
  for (const SpawnOptions& spawn : options.flows) {
    starts.push_back(program.address({spawn.knot.empty() ? 0 : detail::find_knot(program, spawn.knot), none}));
    const auto alike =
        std::ranges::find_if(options.flows, [&](const auto& other) { return start_alike(spawn, other); });
    first_alike.push_back(
        static_cast<std::uint32_t>(std::min(alike - options.flows.begin(), &spawn - options.flows.data())));
  }
  for (std::uint32_t external = 0; external < program.externals.size(); ++external) {
    const bool asks_registry = setup_->routes[external].service != detail::Route::Service::Binding;
    hears_from_host |= asks_registry || (is_hosts(external) && is_result_used(external));
    reads_timers |= program.externals[external].name == "timer_left" && flow.links[external] == vm::Link::Query;
  }
  for (Address address = 0; address < program.code.size(); ++address) {
    if (written_at(address) != none) writes.emplace_back(written_at(address), address);
  }
  std::ranges::sort(writes);
  for (std::size_t index = 0; index < options.assertions.size(); ++index) add_assertion(index);
}

std::shared_ptr<const detail::Setup> Model::make_setup(Purpose purpose, StubAnswers* answers) const {
  auto plan = std::make_shared<detail::WorldPlan>(plan_);
  if (purpose == Purpose::Search && flows() == 1)
    make_all_local(plan->policy, detail::StoryAccess::data(story_).script.program.tree.directives);
  for (const auto& stub : options.stubs) {
    const auto bound = std::ranges::find(plan->bindings, stub.first, &detail::Binding::name);
    if (bound != plan->bindings.end() && bound->type == BindingClass::Async) continue;
    if (bound != plan->bindings.end()) plan->bindings.erase(bound);
    const auto answer = [answers, &stub](Call& /*call*/, std::span<Value> /*arguments*/) -> std::optional<Value> {
      if (const Value* value = answers->next(stub.first, stub.second)) return *value;
      throw Error(ErrorCode::BadBinding, "nothing says what it gives; give its stub a value");
    };
    plan->bindings.push_back({.name = stub.first, .invoke = answer});
  }
  return std::make_shared<const detail::Setup>(story_, std::move(plan));
}

bool Model::is_hosts(std::uint32_t external) const {
  const detail::Binding* binding = setup_->routes[external].binding;
  if (binding == nullptr || !binding->invoke || options.stubs.contains(binding->name)) return false;
  const bool of_timers = binding->name == "timer_start" || binding->name == "timer_left";
  return !of_timers || !plan_.kinds.contains(Timer::KIND);
}

bool Model::changes_host(std::uint32_t external) const {
  return hears_from_host && is_hosts(external) && vm::has_effects(flow.links[external]);
}

bool Model::is_result_used(std::uint32_t external) const {
  return detail::StoryAccess::data(story_).result_uses()[external] != none;
}

bool Model::host_gives_targets() const {
  for (std::uint32_t external = 0; external < program.externals.size(); ++external) {
    if (is_hosts(external) && is_result_used(external)) return true;
  }
  const auto gives_one = [](const SpawnOptions& spawn) {
    return std::ranges::any_of(spawn.arguments, may_name_a_knot) ||
           std::ranges::any_of(spawn.locals, [](const auto& local) { return may_name_a_knot(local.second); });
  };
  return std::ranges::any_of(options.flows, gives_one) || std::ranges::any_of(options.stubs, [](const auto& stub) {
           return std::ranges::any_of(stub.second, may_name_a_knot);
         });
}

vm::Cell Model::written_at(Address address) const {
  const story::Instruction& instruction = program.code[address];
  if (instruction.op == Op::PushRef) return instruction.b;
  if (traits_of(instruction.op).writes == story::Touches::Global) return instruction.a;
  const std::uint32_t visits = instruction.op == Op::Visit ? program.containers[instruction.a].visits : none;
  return visits != none ? relevance.counter_slot(visits) : none;
}

void Model::add_assertion(std::size_t index) {
  Assertion& assertion = assertions.emplace_back(assertion_function(index));
  assertion.entry = program.address({program.find_target(assertion.function), none});

  Liveness::Set read;
  liveness.clear(read);
  liveness.add(read, assertion.entry);
  liveness.for_each(read, [&](Slot slot) {
    if (slot < relevance.temporary_slot(0)) assertion.cells.push_back(slot);
  });

  // A finding must come out the same in play, where no assertion is worked out.
  std::vector<bool> seen(flow.size());
  for (std::vector pending{flow.block_at(assertion.entry)}; !pending.empty();) {
    const ControlFlow::Block block = pending.back();
    pending.pop_back();
    if (seen[block]) continue;
    seen[block] = true;
    pending.insert(pending.end(), flow.successors(block).begin(), flow.successors(block).end());
    for (Address address = flow.begin(block); address < flow.end(block); ++address) {
      const story::Instruction& instruction = program.code[address];
      const vm::Cell cell = written_at(address);
      if ((cell != none && (instruction.op != Op::Visit || relevance.need(cell).matters)) ||
          traits_of(instruction.op).writes == story::Touches::Random ||
          (instruction.op == Op::External && vm::has_effects(flow.links[instruction.a]))) {
        throw Error(ErrorCode::InvalidArgument,
                    fmt::format("the assertion '{}' could change the story, by a variable, a count, a random number "
                                "or an action; have it only read",
                                options.assertions[index]));
      }
    }
  }
}

}  // namespace troupe::checker
