#pragma once

// Turns an ordinary callable into a `Binding`, by reading its signature.

#include <algorithm>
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
concept Character = OneOf<T, char, wchar_t, char8_t, char16_t, char32_t>;

template <class T>
inline constexpr bool is_from_value =
    (std::is_arithmetic_v<T> && !Character<T>) || ValueAlternative<T> || OneOf<T, Value, std::string_view>;
template <class T>
inline constexpr bool is_from_value<std::optional<T>> = is_from_value<T>;

template <class T>
concept FromValue = is_from_value<T>;

template <class T>
inline constexpr bool is_result = std::is_void_v<T> || std::is_constructible_v<Value, T>;
template <class T>
inline constexpr bool is_result<std::optional<T>> = is_result<T>;

/// Any other type is a kind's resource, which the story passes as a handle.
template <class T>
concept ResourceParameter = !Supplied<T> && !FromValue<T>;

template <class T>
concept ReachesKind = is_registry<T> || ResourceParameter<T>;

/// A type that was meant as one of ink's, and not as a resource.
template <class T>
concept MistakenValue = ResourceParameter<T> && (is_optional<T> || Character<T> || OneOf<T, const char*, char*>);

template <class T, class Resource>
inline constexpr bool is_registry_of = false;
template <class K>
inline constexpr bool is_registry_of<Registry<K>, typename K::Resource> = true;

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
decltype(auto) argument(Call& call, std::span<Value> values, std::size_t index, std::size_t kind) {
  using T = std::remove_cvref_t<Parameter>;
  if constexpr (std::same_as<T, Call>) {
    return (call);
  } else if constexpr (std::same_as<T, Resolver>) {
    return (*CallAccess::resolver(call));
  } else if constexpr (std::same_as<T, std::span<const Value>>) {
    return T(values);
  } else if constexpr (is_registry<T>) {
    return T(*CallAccess::resources(call)[kind]);
  } else if constexpr (ResourceParameter<T>) {
    const auto access = is_mutable<Parameter> ? Resources::Access::Write : Resources::Access::Read;
    return *static_cast<T*>(CallAccess::resources(call)[kind]->get(values[index].as<Handle>(), access, false));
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

/// The first thing that is wrong with a signature, so that the compiler reports that alone.
enum class Mistake : std::uint8_t { None, Parameter, KindOutOfPlace, Mutable, Uncopyable, Ambiguous, Resolver, Result };

template <BindingClass type, class Erased>
struct Signature;

template <BindingClass type, class Result, class... Parameters>
struct Signature<type, std::function<Result(Parameters...)>> {
  static constexpr std::size_t count = sizeof...(Parameters);
  template <class Parameter>
  using Bare = std::remove_cvref_t<Parameter>;

  /// For each parameter, how many of the story's arguments come before it; then their number.
  static constexpr auto positions = [] {
    std::array<std::size_t, count + 1> before{};
    [[maybe_unused]] std::size_t at = 0;
    ((before[at + 1] = before[at] + (Supplied<Bare<Parameters>> ? 0 : 1), ++at), ...);
    return before;
  }();

  static constexpr std::size_t first(const std::array<bool, count>& fits) {
    return static_cast<std::size_t>(std::ranges::find(fits, true) - fits.begin());
  }

  /// The parameter that says which kind a `T` is of: a registry of such resources, or else the first `T`.
  template <class T>
  static constexpr std::size_t naming =
      (is_registry_of<Bare<Parameters>, T> || ...) ? first({is_registry_of<Bare<Parameters>, T>...})
                                                   : first({std::same_as<Bare<Parameters>, T>...});

  /// For each parameter that reaches a kind, that kind's place in `Binding::kinds`.
  static constexpr auto kinds = [] {
    constexpr std::array<bool, count> reaches{ReachesKind<Bare<Parameters>>...};
    constexpr std::array<std::size_t, count> named_by{naming<Bare<Parameters>>...};
    std::array<std::size_t, count> places{};
    for (std::size_t at = 0, found = 0; at != count; ++at) {
      if (reaches[at] && named_by[at] == at) places[at] = found++;
    }
    for (std::size_t at = 0; at != count; ++at) places[at] = places[named_by[at]];
    return places;
  }();

  template <class Parameter, class T = Bare<Parameter>>
  static constexpr Mistake mistake_in() {
    constexpr bool has_kinds = type == BindingClass::Query || type == BindingClass::Action;
    if (MistakenValue<T>) return Mistake::Parameter;
    if (ReachesKind<T> && !has_kinds) return Mistake::KindOutOfPlace;
    if (ReachesKind<T> && type == BindingClass::Query && is_mutable<Parameter>) return Mistake::Mutable;
    if (std::same_as<T, Resolver> && type != BindingClass::Async) return Mistake::Resolver;
    if constexpr (ResourceParameter<T>) {
      if (!std::is_convertible_v<T&, Parameter>) return Mistake::Uncopyable;
      if ((0 + ... + is_registry_of<Bare<Parameters>, T>) > 1) return Mistake::Ambiguous;
    }
    return Mistake::None;
  }

  static constexpr Mistake mistake() {
    for (const Mistake found : {mistake_in<Parameters>()..., Mistake::None}) {
      if (found != Mistake::None) return found;
    }
    return is_result<Bare<Result>> ? Mistake::None : Mistake::Result;
  }

  template <class T>
  static void add_kind(Binding& binding, std::size_t at) {
    if constexpr (is_registry<T>) {
      if (naming<T> == at) binding.kinds.push_back({typeid(typename T::Kind), true});
    } else if constexpr (ResourceParameter<T>) {
      if (naming<T> == at) binding.kinds.push_back({typeid(T)});
    }
  }

  template <class T>
  static void add_argument(Binding& binding, std::size_t at) {
    if constexpr (std::same_as<T, std::span<const Value>>) binding.arity.reset();
    if constexpr (ResourceParameter<T>) {
      binding.kinds[kinds[at]].arguments |= std::uint64_t{1} << positions[at];
      binding.resource_arguments |= std::uint64_t{1} << positions[at];
    }
  }

  template <class Function, std::size_t... index>
  static void fill(Binding& binding, Function function, std::index_sequence<index...> /*indices*/) {
    binding.arity = positions.back();
    binding.stateless = std::is_trivially_copyable_v<Function> && std::is_invocable_v<const Function&, Parameters...>;
    (add_kind<Bare<Parameters>>(binding, index), ...);
    (add_argument<Bare<Parameters>>(binding, index), ...);
    binding.invoke = [function = std::move(function)](
                         [[maybe_unused]] Call& call,
                         [[maybe_unused]] std::span<Value> values) mutable -> std::optional<Value> {
      // The braces convert the arguments in order, so a fault names the first wrong one.
      std::tuple<decltype(argument<Parameters>(call, values, 0, 0))...> fetched{
          argument<Parameters>(call, values, positions[index], kinds[index])...};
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

template <class Function>
concept HasSignature = std::copy_constructible<Function> && requires(Function function) { std::function{function}; };

template <class Option>
concept BindingOption = OneOf<Option, IfDead, Pinned, OfKind>;

template <BindingClass type, class Function, class... Options>
Binding make_binding(std::string name, [[maybe_unused]] Function function, [[maybe_unused]] Options... options) {
  Binding binding{.name = std::move(name), .type = type};
  constexpr bool readable = HasSignature<Function>;
  constexpr bool has_options = (BindingOption<Options> && ...);
  static_assert(readable, "a binding must be copyable and have one signature; name a type for each auto parameter");
  static_assert(has_options, "a binding's options are if_dead(...), pinned_to(loop) and OfKind{...}");
  if constexpr (readable && has_options) {
    using Read = Signature<type, decltype(std::function{function})>;
    constexpr Mistake mistake = Read::mistake();
    static_assert(mistake != Mistake::Parameter,
                  "ink has no value for this parameter; take bool, a number, std::string, std::string_view, "
                  "troupe::Value or one of its alternatives, or an optional of one of those");
    static_assert(mistake != Mistake::KindOutOfPlace,
                  "ink has no value for this parameter; take bool, a number, a string or a troupe::Value, or for a "
                  "registry or a resource bind a query or an action");
    static_assert(mistake != Mistake::Mutable, "a query takes registries and resources by const reference");
    static_assert(mistake != Mistake::Uncopyable, "a resource stays in its registry; take it by reference");
    static_assert(mistake != Mistake::Ambiguous,
                  "two of this binding's registries have this type of resource; take a troupe::Handle, and get it");
    static_assert(mistake != Mistake::Resolver, "only an async binding can take a Resolver");
    static_assert(mistake != Mistake::Result,
                  "ink has no value for this result; return void, bool, a number, a string, troupe::Value or one of "
                  "its alternatives, or an optional of one of those");
    if constexpr (mistake == Mistake::None)
      Read::fill(binding, std::move(function), std::make_index_sequence<Read::count>{});
    (binding.set(std::move(options)), ...);
  }
  return binding;
}

}  // namespace troupe::detail
