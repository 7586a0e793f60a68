#include "c/binding.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <boost/algorithm/string/trim.hpp>
#include <boost/container/small_vector.hpp>
#include <fmt/core.h>

#include <troupe/detail/bind.hpp>

#include "c/arguments.hpp"
#include "c/runtime.hpp"

using namespace troupe;
using namespace troupe::c;

namespace {

static_assert(static_cast<int>(BindingClass::Async) == TROUPE_ASYNC - TROUPE_PURE, "the classes of C and C++ differ");

/// Gives an argument the type of its parameter, or throws.
using Conversion = void (*)(Value&);

template <class T>
void convert_to(Value& argument) {
  if (!argument.is<T>()) argument = detail::convert<T>(argument);
}

constexpr std::array<std::pair<std::string_view, Conversion>, 12> value_types{{
    {"any", nullptr},
    {"bool", convert_to<bool>},
    {"int", convert_to<std::int32_t>},
    {"float", convert_to<float>},
    {"string", convert_to<std::string>},
    {"list", convert_to<List>},
    {"divert", convert_to<DivertTarget>},
    {"handle", convert_to<Handle>},
    {"array", convert_to<Array>},
    {"map", convert_to<Map>},
    {"record", convert_to<Record>},
    {"closure", convert_to<Closure>},
}};

struct Parameter {
  Conversion convert = nullptr;
  std::optional<std::size_t> kind = {};  ///< Its place among the binding's kinds, if it is a resource.
};

/// The words between commas.
std::vector<std::string> words_of(std::string_view text) {
  std::vector<std::string> words;
  if (text.find_first_not_of(' ') == text.npos) return words;
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t end = std::min(text.find(',', start), text.size());
    words.push_back(boost::trim_copy(std::string(text.substr(start, end - start))));
    start = end + 1;
  }
  return words;
}

/// A binding's function, with what is needed to call it.
struct BoundFunction {
  decltype(troupe_binding::function) function;
  UserData user;
  bool is_action;
  std::vector<Parameter> parameters = {};
  std::vector<CallbackKind> kinds = {};  ///< As in `Binding::kinds`.
};

/// Has a binding reach a kind, and gives the kind's place among those that it reaches.
std::size_t reach(detail::Binding& binding, BoundFunction& bound, const CallbackKind& kind) {
  if (binding.type != BindingClass::Query && binding.type != BindingClass::Action) {
    refuse(fmt::format("'{}' cannot reach the kind '{}'; bind it as a query or an action, or take a `handle`",
                       binding.name, kind.KIND));
  }
  const auto place =
      static_cast<std::size_t>(std::ranges::find(bound.kinds, kind.KIND, &CallbackKind::KIND) - bound.kinds.begin());
  if (place == bound.kinds.size()) {
    bound.kinds.push_back(kind);
    binding.kinds.push_back({.type = typeid(CallbackKind), .by_registry = true, .name = kind.KIND});
  }
  return place;
}

void add_parameter(detail::Binding& binding, BoundFunction& bound, const std::string& type,
                   const CallbackKinds& kinds) {
  const std::size_t position = bound.parameters.size();
  if (const auto kind = kinds.find(type); kind != kinds.end()) {
    if (position >= 64) refuse(fmt::format("'{}' takes a resource after its 64th argument; move it up", binding.name));
    const std::size_t place = reach(binding, bound, kind->second);
    binding.kinds[place].arguments |= std::uint64_t{1} << position;
    bound.parameters.push_back({.kind = place});
    return;
  }
  const auto known = std::ranges::find(value_types, type, [](const auto& entry) { return entry.first; });
  if (known == value_types.end()) {
    std::string types;
    for (const auto& entry : value_types) types.append(entry.first).append(", ");
    refuse(fmt::format("'{}' takes a '{}'; write {}or a kind that troupe_builder_kind has already added", binding.name,
                       type, types),
           TROUPE_UNKNOWN_NAME);
  }
  bound.parameters.push_back({.convert = known->second});
}

}  // namespace

struct troupe_call {  // NOLINT(readability-identifier-naming): C names it.
  const BoundFunction& bound;
  Call& call;
  std::span<Value> arguments;
  boost::container::small_vector<troupe_registry, 2> registries = {};
  std::string key = {};  // The call's own may not end in a NUL.
};

namespace {

void convert_arguments(const std::vector<Parameter>& parameters, std::span<Value> arguments) {
  for (std::size_t index = 0; index < parameters.size(); ++index) {
    try {
      if (const Conversion convert = parameters[index].convert) convert(arguments[index]);
    } catch (const Error& cause) {
      detail::throw_wrong_argument(index, cause);
    }
  }
}

std::optional<Value> call_bound(const BoundFunction& bound, Call& call, std::span<Value> arguments) {
  convert_arguments(bound.parameters, arguments);
  troupe_call served{bound, call, arguments};
  for (const CallbackKind& kind : bound.kinds) {
    detail::Resources& resources = *detail::CallAccess::resources(call)[served.registries.size()];
    served.registries.push_back({Registry<CallbackKind>(resources), &kind, bound.is_action});
  }
  Value result;
  call_back([&] { return bound.function(bound.user.get(), &served, view<troupe_value>(result)); });
  return result.is<Null>() ? std::nullopt : std::optional(std::move(result));
}

const Resolver& resolver_of(const troupe_call* call) {
  const Resolver* resolver = detail::CallAccess::resolver(need(call, "call").call);
  if (resolver == nullptr) refuse("the call is not async; ask only in a TROUPE_ASYNC binding", TROUPE_WRONG_STATE);
  return *resolver;
}

}  // namespace

detail::Binding troupe::c::binding_from(const troupe_binding& given, UserData user, const CallbackKinds& kinds) {
  if (given.type < TROUPE_PURE || given.type > TROUPE_ASYNC) refuse_constant("binding->type", given.type);
  if (given.type < TROUPE_CUE) need(given.function, "binding->function");
  detail::Binding binding{.name = std::string(text_in(given.name, "binding->name")),
                          .type = static_cast<BindingClass>(given.type - TROUPE_PURE),
                          .pinned = pump_of(given.pinned_to)};
  if (given.if_dead != nullptr) binding.if_dead = *native(given.if_dead);
  BoundFunction bound{given.function, std::move(user), given.type == TROUPE_ACTION};
  if (given.parameters != nullptr) {
    for (const std::string& type : words_of(given.parameters)) add_parameter(binding, bound, type, kinds);
    binding.arity = bound.parameters.size();
  }
  for (const std::string& name : words_of(text_or_empty(given.kinds))) reach(binding, bound, kind_named(kinds, name));
  if (given.type >= TROUPE_CUE && !bound.parameters.empty())
    binding.check = std::bind_front(convert_arguments, bound.parameters);
  if (given.function == nullptr) return binding;
  binding.invoke = [bound = std::move(bound)](Call& call, std::span<Value> arguments) {
    return call_bound(bound, call, arguments);
  };
  return binding;
}

size_t troupe_call_argument_count(const troupe_call* call) {
  return inspect(__func__, [&] { return need(call, "call").arguments.size(); });
}

const troupe_value* troupe_call_argument(const troupe_call* call, size_t argument) {
  return inspect(__func__,
                 [&] { return view<const troupe_value>(element(need(call, "call").arguments, argument, "argument")); });
}

void* troupe_call_resource(troupe_call* call, size_t argument) {
  return inspect(__func__, [&] {
    const Value& handle = element(need(call, "call").arguments, argument, "argument");
    const std::vector<Parameter>& parameters = call->bound.parameters;
    if (parameters.empty() || !parameters[argument].kind)
      refuse(fmt::format("argument {} is of no kind; name its kind in the binding's parameters", argument));
    return call->registries[*parameters[argument].kind].get(handle);
  });
}

troupe_registry* troupe_call_registry(troupe_call* call, const char* kind) {
  return inspect(__func__, [&] {
    const std::string_view name = text_in(kind, "kind");
    for (troupe_registry& registry : need(call, "call").registries) {
      if (registry.kind->KIND == name) return &registry;
    }
    refuse(fmt::format("the binding does not reach the kind '{}'; name it in the binding's kinds", name),
           TROUPE_UNKNOWN_NAME);
  });
}

troupe_flow_id troupe_call_flow(const troupe_call* call) {
  return inspect(__func__, [&] { return id_of(need(call, "call").call.flow()); });
}

const char* troupe_call_key(troupe_call* call, size_t* size) {
  return inspect_text(__func__, size, [&]() -> auto& {
    troupe_call& served = need(call, "call");
    if (served.key.empty()) served.key = served.call.key();
    return served.key;
  });
}

int64_t troupe_call_now(const troupe_call* call) {
  return inspect(__func__, [&] { return need(call, "call").call.now().count(); });
}

troupe_turn_id troupe_call_turn(const troupe_call* call) {
  return inspect(__func__, [&] { return id_of(resolver_of(call).turn()); });
}

int troupe_call_resumed(const troupe_call* call) {
  return inspect(__func__, [&] { return resolver_of(call).resumed(); });
}

troupe_code troupe_call_recheck_at(troupe_call* call, int64_t time) {
  return attempt(__func__, [&] { need(call, "call").call.recheck_at(Time(time)); });
}

troupe_code troupe_call_changes_at_rate(troupe_call* call, double per_second) {
  return attempt(__func__, [&] { need(call, "call").call.changes_at_rate(per_second); });
}
