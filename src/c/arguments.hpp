#pragma once

// Checks what C passes in, and converts between its types and those of C++.

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include <troupe/troupe.h>
#include <troupe/turn.hpp>

#include "c/errors.hpp"

namespace troupe {
class HandleVisitor;
class Story;
struct LoadResult;
struct Save;
}  // namespace troupe

namespace troupe::c {

/// What a C pointer points to. Some of C's types are only other names for those of C++, so that a view needs no copy.
template <class C>
struct Native : std::type_identity<C> {};
template <class C>
struct Native<const C> : std::type_identity<const typename Native<C>::type> {};
template <>
struct Native<troupe_report> : std::type_identity<LoadResult> {};
template <>
struct Native<troupe_save> : std::type_identity<Save> {};
template <>
struct Native<troupe_story> : std::type_identity<Story> {};
template <>
struct Native<troupe_turn> : std::type_identity<Turn> {};
template <>
struct Native<troupe_value> : std::type_identity<Value> {};
template <>
struct Native<troupe_visitor> : std::type_identity<HandleVisitor> {};

template <class C>
auto* native(C* pointer) {
  return reinterpret_cast<typename Native<C>::type*>(pointer);
}

template <class C>
C* view(typename Native<C>::type& object) {
  return reinterpret_cast<C*>(&object);
}

/// The body of a `_new` that has no arguments.
template <class C>
C* make_empty(const char* function) noexcept {
  return inspect(function, [] { return view<C>(*std::make_unique<typename Native<C>::type>().release()); });
}

[[noreturn]] void refuse_null(const char* name);
[[noreturn]] void refuse_index(const char* what, std::size_t index, std::size_t count);
[[noreturn]] void refuse_constant(const char* name, std::int64_t given);

/// What the parameter `name` points to.
template <class C>
auto& need(C* pointer, const char* name) {
  if (pointer == nullptr) [[unlikely]]
    refuse_null(name);
  if constexpr (std::is_function_v<C>) {
    return *pointer;
  } else {
    return *native(pointer);
  }
}

/// A `**` output, which stays null unless the call succeeds.
template <class C>
C*& cleared(C** output, const char* name) {
  return need(output, name) = nullptr;
}

auto& element(auto& all, std::size_t index, const char* what) {
  if (index >= all.size()) [[unlikely]]
    refuse_index(what, index, all.size());
  return all[index];
}

/// For an accessor of text. `read` gives a string, or a view of the whole of one.
const char* inspect_text(const char* function, std::size_t* size, const auto& read) noexcept {
  const std::string_view text = inspect(function, [&] { return std::string_view(read()); });
  if (size != nullptr) *size = text.size();
  return text.data();  // NOLINT(bugprone-suspicious-stringview-data-usage)
}

inline std::string_view text_in(const char* text, const char* name) { return &need(text, name); }
std::string_view text_in(const char* text, std::size_t size, const char* name);
/// A story or a save, which a game may have stored with the NUL that ends it.
std::string_view document_in(const char* text, std::size_t size, const char* name);
inline std::string text_or_empty(const char* text) { return text != nullptr ? text : ""; }
std::filesystem::path path_in(const char* path, const char* name);
std::chrono::nanoseconds duration_in(std::int64_t nanoseconds, const char* name);

/// An array, or NULL for none.
std::vector<Value> arguments_in(const troupe_value* arguments);
/// A map whose keys are strings, or NULL for none.
std::map<std::string, Value> variables_in(const troupe_value* variables, const char* name);
Value array_of(const std::vector<std::string>& texts);

/// Nothing for the usual pace.
inline std::optional<Pace> pace_in(troupe_pace pace) {
  if (pace < TROUPE_USUAL_PACE || pace > TROUPE_BY_LINE) refuse_constant("pace", pace);
  return pace == TROUPE_USUAL_PACE ? std::nullopt : std::optional(pace == TROUPE_BY_LINE ? Pace::Line : Pace::Turn);
}

inline TurnId turn_id_in(const troupe_turn_id& id) {
  return {FlowId{id.flow}, id.number, static_cast<std::uint32_t>(id.era)};
}

inline troupe_flow_id id_of(FlowId flow) { return static_cast<troupe_flow_id>(flow); }
inline troupe_turn_id id_of(const TurnId& id) { return {id_of(id.flow), id.number, id.era}; }

/// The `size` member of the struct `name`, unless that cannot be its size.
std::size_t checked_size(std::size_t size, const char* name);

/// Copies as much of a caller's struct as both sides know. The caller may have an older or a newer header.
void copy_struct(const void* given, void* known, std::size_t known_size, const char* name);

template <class Struct>
Struct struct_in(const Struct* given, const char* name) {
  Struct known{};
  if (given != nullptr) copy_struct(given, &known, sizeof known, name);
  return known;
}

}  // namespace troupe::c
