#include "core/setup.hpp"

#include <algorithm>

#include <boost/core/demangle.hpp>
#include <fmt/format.h>

#include "core/thread_number.hpp"

namespace troupe {

std::optional<std::size_t> HandleKinds::find(std::string_view name) const {
  const auto found = std::ranges::find(kinds_, name, [](const auto& kind) { return std::string_view(kind->name); });
  return found == kinds_.end() ? std::nullopt : std::optional(static_cast<std::size_t>(found - kinds_.begin()));
}

std::vector<std::string> HandleKinds::names() const {
  std::vector<std::string> all;
  all.reserve(kinds_.size());
  for (const auto& kind : kinds_) all.push_back(kind->name);
  return all;
}

void detail::KindsAccess::add(HandleKinds& kinds, std::shared_ptr<const ErasedKind> kind) {
  if (kinds.contains(kind->name)) {
    throw Error(ErrorCode::BadBinding,
                fmt::format("the kind '{}' is registered twice; give each kind its own KIND", kind->name));
  }
  kinds.kinds_.push_back(std::move(kind));
}

namespace detail {
namespace {

using story::none;

Route::Service standard_service(const story::External& external) {
  if (external.arguments == 1 && external.name == "is_valid") return Route::Service::IsValid;
  if (external.arguments == 1 && external.name == "troupe_due") return Route::Service::IsDue;
  return Route::Service::Binding;
}

vm::Link link_for(BindingClass type) {
  switch (type) {
  case BindingClass::Action: return vm::Link::Action;
  case BindingClass::Cue: return vm::Link::Cue;
  case BindingClass::Async: return vm::Link::Async;
  case BindingClass::Query: return vm::Link::Query;
  default: return vm::Link::Pure;
  }
}

bool may_fall_back(const WorldPlan& plan, std::string_view name) {
  return std::ranges::any_of(plan.fallbacks, [&](const FallbackHandler& handler) {
    return handler.names.empty() || std::ranges::find(handler.names, name) != handler.names.end();
  });
}

[[noreturn]] void throw_bad_binding(const Binding& binding, std::string_view problem) {
  throw Error(ErrorCode::BadBinding, fmt::format("the binding '{}' {}", binding.name, problem));
}

/// The one kind that some of a binding's parameters reach.
std::uint32_t kind_for(const WorldPlan& plan, const Binding& binding, const KindUse& use) {
  std::vector<std::uint32_t> fitting;
  for (std::uint32_t index = 0; index < plan.kinds.size(); ++index) {
    const ErasedKind& kind = plan.kind(index);
    if (!use.name.empty() && use.name != kind.name) continue;
    if (use.type == (use.by_registry ? kind.kind_type : kind.resource_type)) fitting.push_back(index);
  }
  if (fitting.empty()) {
    throw_bad_binding(binding, fmt::format("takes a {}, which is neither an ink value nor of a registered kind; take "
                                           "a troupe::Value, or add the kind with kind()",
                                           boost::core::demangle(use.type.name())));
  }
  if (fitting.size() > 1) {
    std::erase_if(fitting, [&](std::uint32_t index) {
      return std::ranges::count(binding.kind_names, plan.kind(index).name) == 0;
    });
  }
  if (fitting.size() != 1) throw_bad_binding(binding, "fits more than one kind; say which with troupe::OfKind");
  return fitting.front();
}

/// The kinds that a binding's parameters reach, in their order; or else those that its options name.
std::vector<std::uint32_t> kinds_for(const WorldPlan& plan, const Binding& binding) {
  std::vector<std::uint32_t> kinds;
  kinds.reserve(binding.kinds.size());
  for (const KindUse& use : binding.kinds) kinds.push_back(kind_for(plan, binding, use));
  for (const std::string& name : binding.kind_names) {
    const std::optional<std::size_t> index = plan.kinds.find(name);
    if (!index) throw_bad_binding(binding, fmt::format("is of the kind '{}'; add that with kind()", name));
    if (std::ranges::count(kinds, *index) > 0) continue;
    if (!binding.kinds.empty())
      throw_bad_binding(binding, fmt::format("takes nothing of the kind '{}'; correct its OfKind", name));
    kinds.push_back(static_cast<std::uint32_t>(*index));
  }
  return kinds;
}

}  // namespace

bool is_standard(const story::External& external) {
  return vm::standard_link(external) || standard_service(external) != Route::Service::Binding;
}

Setup::Setup(Story story, std::shared_ptr<const WorldPlan> plan)
    : story(std::move(story)),
      plan(std::move(plan)),
      shared_rules_(StoryAccess::data(this->story)
                        .rules.get(StoryAccess::data(this->story).script, this->plan->policy, this->plan->limits,
                                   link_externals())),
      rules(*shared_rules_) {}

std::shared_ptr<const Setup> Setup::for_world(const Story& story, const WorldPlan& plan) {
  const auto make = [&] { return std::make_shared<const Setup>(story, std::make_shared<WorldPlan>(plan)); };
  // Each world has its own copy of a callable that may have state.
  if (plan.on_event || plan.journal || !std::ranges::all_of(plan.bindings, &Binding::stateless)) return make();
  const std::size_t thread = number_of_this_thread();
  const std::scoped_lock lock(plan.prepared.mutex);
  auto& setups = plan.prepared.setups;
  if (setups.size() <= thread) setups.resize(thread + 1);
  if (!setups[thread]) setups[thread] = make();
  return setups[thread];
}

std::uint32_t Setup::registry_of(vm::Token token) const {
  const auto found = std::ranges::find(kind_ids, token.kind);
  return found == kind_ids.end() ? none : static_cast<std::uint32_t>(found - kind_ids.begin());
}

std::uint32_t Setup::registry_named(std::string_view name, std::type_index kind) const {
  const auto index = plan->kinds.find(name);
  if (!index || plan->kind(*index).kind_type != kind) {
    throw Error(ErrorCode::UnknownName,
                fmt::format("this world has no such kind as '{}'; register it with kind()", name));
  }
  return static_cast<std::uint32_t>(*index);
}

std::uint32_t Setup::registry_on(const std::shared_ptr<Pump>& pump) {
  if (std::ranges::count(binding_pumps, pump) == 0) binding_pumps.push_back(pump);
  return static_cast<std::uint32_t>(plan->kinds.size() +
                                    (std::ranges::find(binding_pumps, pump) - binding_pumps.begin()));
}

Route Setup::route_to(const Binding& binding) {
  const std::vector<std::uint32_t> kinds = kinds_for(*plan, binding);
  Route route{.binding = &binding, .registries = kinds};
  if (kinds.empty()) {
    if (binding.pinned) route.registries = {route.registry = registry_on(binding.pinned)};
    return route;
  }
  std::ranges::sort(route.registries, {},
                    [&](std::uint32_t kind) { return std::pair(plan->kind(kind).pinned != nullptr, kind); });
  route.registry = route.registries.back();
  const ErasedKind& last = plan->kind(route.registry);
  for (const std::uint32_t index : kinds) {
    const ErasedKind& kind = plan->kind(index);
    if (kind.pinned && kind.pinned != last.pinned) {
      throw_bad_binding(binding, fmt::format("reaches '{}' and '{}', which are pinned to different loops; pin them to "
                                             "one, or take one's handle as a troupe::Handle",
                                             kind.name, last.name));
    }
    route.places.push_back(
        static_cast<std::uint32_t>(std::ranges::find(route.registries, index) - route.registries.begin()));
  }
  if (binding.pinned && binding.pinned != last.pinned)
    throw_bad_binding(binding, "runs on its kind's registry; pin the kind instead");
  return route;
}

std::vector<vm::Link> Setup::link_externals() {
  for (const std::string& name : plan->kinds.names()) kind_ids.push_back(kind_id(name));
  boost::unordered_flat_map<std::string_view, Route> bound;
  for (const Binding& binding : plan->bindings) {
    if (!bound.try_emplace(binding.name, route_to(binding)).second) {
      throw_bad_binding(binding, "is given twice; keep one");
    }
  }

  std::vector<vm::Link> links;
  std::vector<std::string> problems;
  for (const story::External& external : StoryAccess::data(story).script.program.externals) {
    Route& route = routes.emplace_back(Route{.service = standard_service(external)});
    vm::Link& link = links.emplace_back(vm::standard_link(external).value_or(vm::Link::Query));
    if (const auto found = bound.find(external.name); found != bound.end()) {
      route = found->second;
      has_joint_routes |= route.registries.size() > 1;
      link = link_for(route.binding->type);
      if (route.binding->arity.value_or(external.arguments) == external.arguments) continue;
      problems.push_back(fmt::format("'{}' is called with {} arguments, and its binding takes {}", external.name,
                                     external.arguments, *route.binding->arity));
    } else if (!is_standard(external)) {
      link = vm::Link::Fallback;
      if (external.fallback == none) {
        problems.push_back(fmt::format(
            "'{}' is not bound; bind it, or write an ink function of that name as its fallback", external.name));
      } else if (!may_fall_back(*plan, external.name)) {
        problems.push_back(
            fmt::format("'{}' is not bound; bind it, or allow its ink fallback with FallbackHandler", external.name));
      }
    }
  }
  if (!problems.empty())
    throw Error(ErrorCode::BadBinding, fmt::format("the external {}", fmt::join(problems, "\nthe external ")));
  return links;
}

}  // namespace detail
}  // namespace troupe
