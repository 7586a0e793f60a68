#pragma once

// Turns an ordinary callable into a `Binding`, by reading its signature.

#include <array>
#include <functional>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>

#include <troupe/binding.hpp>

namespace troupe::detail {

template <class T>
inline constexpr bool is_optional = false;
template <class T>
inline constexpr bool is_optional<std::optional<T>> = true;

template <class T>
inline constexpr bool is_registry = false;
template <class K>
inline constexpr bool is_registry<Registry<K>> = true;

/// A parameter that Troupe supplies, and that takes none of the story's arguments.
template <class T>
concept Supplied = is_registry<T> || OneOf<T, Call, Resolver, std::span<const Value>>;

template <class T>
concept FromValue =
    std::is_arithmetic_v<T> || ValueAlternative<T> || OneOf<T, Value, std::string_view> || is_optional<T>;

/// Any other type is a kind's resource, which the story passes as a handle.
template <class T>
concept ResourceParameter = !Supplied<T> && !FromValue<T>;

[[noreturn]] void throw_wrong_argument(std::size_t index, const Error& cause);

/// Ink's own conversions apply: a bool is an int, an int is a float or a bool, and 0 is no handle.
template <FromValue T>
T convert(Value& value) {
  if constexpr (std::same_as<T, Value>) {
    return std::move(value);
  } else if constexpr (is_optional<T>) {
    if (value.is<Null>() || (std::same_as<T, std::optional<Handle>> && value == 0)) return std::nullopt;
    return convert<typename T::value_type>(value);
  } else if constexpr (std::same_as<T, std::string_view>) {
    return value.as<std::string>();
  } else if constexpr (std::same_as<T, bool>) {
    return value.is<std::int32_t>() ? value.as<std::int32_t>() != 0 : value.as<bool>();
  } else if constexpr (std::floating_point<T>) {
    return value.is<std::int32_t>() ? static_cast<T>(value.as<std::int32_t>()) : value.as<float>();
  } else if constexpr (std::integral<T>) {
    const std::int32_t number = value.is<bool>() ? std::int32_t{value.as<bool>()} : value.as<std::int32_t>();
    if (!std::in_range<T>(number)) throw Error(ErrorCode::InvalidArgument, std::to_string(number) + " is out of range");
    return static_cast<T>(number);
  } else {
    if constexpr (OneOf<T, Array, Map>) {
      if (value == 0) return {};
    }
    return std::move(value).template as<T>();
  }
}

template <class Parameter>
inline constexpr bool is_mutable =
    std::is_lvalue_reference_v<Parameter> && !std::is_const_v<std::remove_reference_t<Parameter>>;

template <class Parameter>
decltype(auto) argument(Call& call, std::span<Value> values, std::size_t index) {
  using T = std::remove_cvref_t<Parameter>;
  if constexpr (std::same_as<T, Call>) {
    return (call);
  } else if constexpr (std::same_as<T, Resolver>) {
    return (*CallAccess::resolver(call));
  } else if constexpr (std::same_as<T, std::span<const Value>>) {
    return T(values);
  } else if constexpr (is_registry<T>) {
    return T(*CallAccess::resources(call));
  } else if constexpr (ResourceParameter<T>) {
    const auto access = is_mutable<Parameter> ? Resources::Access::Write : Resources::Access::Read;
    return *static_cast<T*>(CallAccess::resources(call)->get(values[index].as<Handle>(), access, false));
  } else {
    try {
      return convert<T>(values[index]);
    } catch (const Error& cause) {
      throw_wrong_argument(index, cause);
    }
  }
}

/// Hands over a fetched argument: a reference as one, and a value by moving it.
template <class Parameter, class Fetched>
decltype(auto) pass(Fetched&& fetched) {
  if constexpr (std::is_lvalue_reference_v<Parameter>) {
    return (fetched);
  } else {
    return std::forward<Fetched>(fetched);
  }
}

template <class T>
Value to_value(T&& result) {
  if constexpr (is_optional<std::remove_cvref_t<T>>) {
    return result ? to_value(*std::forward<T>(result)) : Value{};
  } else {
    return Value(std::forward<T>(result));
  }
}

template <BindingClass type, class Result, class... Parameters>
struct Signature {
  /// For each parameter, how many of the story's arguments come before it; then their number.
  static constexpr auto positions = [] {
    std::array<std::size_t, sizeof...(Parameters) + 1> before{};
    [[maybe_unused]] std::size_t at = 0;
    ((before[at + 1] = before[at] + (Supplied<std::remove_cvref_t<Parameters>> ? 0 : 1), ++at), ...);
    return before;
  }();

  template <class Parameter>
  static void describe(Binding& binding, std::size_t position) {
    using T = std::remove_cvref_t<Parameter>;
    if constexpr (is_registry<T> || ResourceParameter<T>) {
      static_assert(
          type == BindingClass::Query || type == BindingClass::Action,
          "only a query or an action can take a registry or a resource; is this parameter's type one that ink has?");
      static_assert(type == BindingClass::Action || !is_mutable<Parameter>,
                    "a query takes its resources by const reference");
    }
    static_assert(!std::same_as<T, Resolver> || type == BindingClass::Async,
                  "only an async binding can take a Resolver");
    if constexpr (is_registry<T>) binding.kind_type = typeid(typename T::Kind);
    if constexpr (std::same_as<T, std::span<const Value>>) binding.arity.reset();
    if constexpr (ResourceParameter<T>) {
      if (!binding.kind_type) binding.kind_type = typeid(T);
      binding.resource_arguments |= std::uint64_t{1} << position;
    }
  }

  template <class Function, std::size_t... index>
  static void fill(Binding& binding, Function function, std::index_sequence<index...> /*indices*/) {
    binding.arity = positions.back();
    (describe<Parameters>(binding, positions[index]), ...);
    binding.invoke = [function = std::move(function)](
                         [[maybe_unused]] Call& call,
                         [[maybe_unused]] std::span<Value> values) mutable -> std::optional<Value> {
      // The braces convert the arguments in order, so a fault names the first wrong one.
      std::tuple<decltype(argument<Parameters>(call, values, 0))...> fetched{
          argument<Parameters>(call, values, positions[index])...};
      // NOLINTBEGIN(bugprone-use-after-move): each move takes another element.
      if constexpr (std::is_void_v<Result>) {
        function(pass<Parameters>(std::get<index>(std::move(fetched)))...);
        return std::nullopt;
      } else {
        return to_value(function(pass<Parameters>(std::get<index>(std::move(fetched)))...));
      }
      // NOLINTEND(bugprone-use-after-move)
    };
  }
};

/// The resource type that a parameter reaches, or void.
template <class T>
struct Reaches : std::type_identity<std::conditional_t<ResourceParameter<T>, T, void>> {};
template <class K>
struct Reaches<Registry<K>> : std::type_identity<typename K::Resource> {};

template <class Left, class... All>
inline constexpr bool agrees_with_all = std::is_void_v<Left> || (OneOf<All, void, Left> && ...);

template <BindingClass type, class Function, class Result, class... Parameters>
void fill_binding(Binding& binding, Function function, std::function<Result(Parameters...)>* /*signature*/) {
  static_assert((agrees_with_all<typename Reaches<std::remove_cvref_t<Parameters>>::type,
                                 typename Reaches<std::remove_cvref_t<Parameters>>::type...> &&
                 ...),
                "a binding reaches the resources of one kind only; take the others as troupe::Handle");
  Signature<type, Result, Parameters...>::fill(binding, std::move(function), std::index_sequence_for<Parameters...>{});
}

template <BindingClass type, class Function>
Binding make_binding(std::string name, Function function, auto... options) {
  Binding binding{.name = std::move(name), .type = type};
  using Erased = decltype(std::function{function});
  fill_binding<type>(binding, std::move(function), static_cast<Erased*>(nullptr));
  (binding.set(std::move(options)), ...);
  return binding;
}

}  // namespace troupe::detail
