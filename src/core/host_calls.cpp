#include "core/host_calls.hpp"

#include <bit>
#include <new>

#include <fmt/core.h>

#include <troupe/detail/host_scope.hpp>

#include "core/insist.hpp"
#include "story/builtins.hpp"

namespace troupe::detail {
namespace {

using story::none;

std::optional<Value> invoke_binding(const Binding& binding, Call& call, std::span<Value> arguments) {
  return enter_host([&] { return binding.invoke(call, arguments); });
}

/// Whether each argument that the binding takes as one of a kind's resources names a live one.
bool resources_live(const KindUse& use, std::span<const Value> arguments, Resources& store) {
  bool live = true;
  for (std::uint64_t left = use.arguments; left != 0; left &= left - 1) {
    const Handle* handle = arguments[static_cast<std::size_t>(std::countr_zero(left))].get_if<Handle>();
    live &= handle != nullptr && store.get(*handle, Resources::Access::Read, true) != nullptr;
  }
  return live;
}

[[noreturn, TROUPE_COLD, TROUPE_NOINLINE]] void refuse_as_timer(std::string_view kind) {
  throw Error(ErrorCode::InvalidArgument, fmt::format("a {} is not a timer; give its kind a due() function", kind));
}

std::optional<Time> serve_standard(const Caller& caller, Route::Service service, ResourceStore* store) {
  const void* resource = nullptr;
  if (store != nullptr)
    resource = store->get(HandleAccess::make(caller.machine.arguments()[0].token()), Resources::Access::Read, false);
  if (service == Route::Service::IsValid) {
    caller.machine.answer(vm::Value::boolean(resource != nullptr));
    return std::nullopt;
  }
  const std::optional<Time> due =
      resource != nullptr ? enter_host([&] { return store->kind().due(resource); }) : Time{};
  if (!due) refuse_as_timer(store->kind().name);
  caller.machine.answer(vm::Value::boolean(*due <= caller.now));
  return *due <= caller.now ? std::nullopt : due;
}

std::optional<Time> serve_binding(const Caller& caller, const Route& route, Stores stores) {
  const Binding& binding = *route.binding;
  const vm::Script& script = caller.setup.script();
  boost::container::small_vector<Value, 4> converted;
  for (const vm::Value& argument : caller.machine.arguments()) {
    if (argument.is(vm::Type::Int)) {
      converted.emplace_back(argument.as_int());
      continue;
    }
    // The binding never sees the handle of a resource, so there is no need to hold it.
    const bool unseen = converted.size() < 64 && (binding.resource_arguments >> converted.size() & 1) != 0;
    converted.push_back(vm::to_host(script, argument, unseen ? nullptr : caller.holder));
  }
  const std::span arguments(converted.data(), converted.size());
  Call call = caller.call();
  boost::container::small_vector<Resources*, 4> reached;
  bool live = true;
  for (std::size_t kind = 0; kind < binding.kinds.size(); ++kind)
    live &= resources_live(binding.kinds[kind], arguments, *reached.emplace_back(stores[route.places[kind]]));
  CallAccess::resources(call) = reached.data();
  if (binding.type == BindingClass::Action) caller.machine.note_action();
  const std::optional<Value> result = live ? invoke_binding(binding, call, arguments) : std::optional(binding.if_dead);
  for (ResourceStore* store : stores) {
    for (const Token& token : store->activity().dead) caller.machine.note_dead_handle(token);
  }
  vm::Value answer = result ? vm::from_host(script, *result, caller.setup.rules.limits) : vm::Value{};
  const double rate = CallAccess::rate(call);
  rate != 0 ? caller.machine.answer(answer, rate, caller.now) : caller.machine.answer(std::move(answer));
  return CallAccess::recheck(call);
}

}  // namespace

std::string current_exception_message() {
  try {
    throw;
  } catch (const std::exception& error) {
    return error.what();
  } catch (...) {
    return "it threw something that is not a std::exception";
  }
}

[[TROUPE_COLD, TROUPE_NOINLINE]] void fault_binding(const Caller& caller, std::string_view name) {
  insist([&] { caller.machine.fail(fmt::format("the binding '{}' failed: {}", name, current_exception_message())); });
}

std::uint32_t registry_for(const Setup& setup, vm::Machine& machine) {
  const Route& route = setup.routes[machine.called()];
  if (route.service == Route::Service::Binding) return route.registry;
  const vm::Value& subject = machine.arguments()[0];
  return subject.is(vm::Type::Handle) ? setup.registry_of(subject.token()) : none;
}

std::optional<Time> serve_call(const Caller& caller, Stores stores) {
  const std::uint32_t external = caller.machine.called();
  const Route& route = caller.setup.routes[external];
  try {
    return route.binding != nullptr ? serve_binding(caller, route, stores)
                                    : serve_standard(caller, route.service, stores.empty() ? nullptr : stores.front());
  } catch (const std::bad_alloc&) {
    throw;
  } catch (...) {
    fault_binding(caller, caller.setup.program().externals[external].name);
    return std::nullopt;
  }
}

}  // namespace troupe::detail
