#include "c/arguments.hpp"

#include <algorithm>
#include <cstring>
#include <span>

#include <fmt/core.h>

#include <troupe/detail/utf8_path.hpp>

namespace troupe::c {

void refuse_null(const char* name) { throw NullRefusal(fmt::format("'{}' is NULL, and the call needs it", name)); }

void refuse_index(const char* what, std::size_t index, std::size_t count) {
  refuse(fmt::format("there is no {} {}; there are {}, counted from 0", what, index, count));
}

void refuse_constant(const char* name, std::int64_t given) {
  refuse(fmt::format("'{}' is {}; give one of the constants that <troupe/troupe.h> has for it", name, given));
}

std::string_view text_in(const char* text, std::size_t size, const char* name) {
  if (size == 0) return "";
  if (size == TROUPE_TO_NUL) return text_in(text, name);
  if (size > PTRDIFF_MAX) refuse(fmt::format("the size of '{}' is negative; give its bytes, or TROUPE_TO_NUL", name));
  return {&need(text, name), size};
}

std::string_view document_in(const char* text, std::size_t size, const char* name) {
  std::string_view document = text_in(text, size, name);
  if (document.ends_with('\0')) document.remove_suffix(1);
  return document;
}

std::filesystem::path path_in(const char* path, const char* name) { return detail::utf8_path(text_in(path, name)); }

std::chrono::nanoseconds duration_in(std::int64_t nanoseconds, const char* name) {
  if (nanoseconds < 0) refuse(fmt::format("'{}' is negative; give a number of nanoseconds", name));
  return std::chrono::nanoseconds(nanoseconds);
}

std::vector<Value> arguments_in(const troupe_value* arguments) {
  if (arguments == nullptr) return {};
  const Value& given = *native(arguments);
  if (!given.is<Array>()) refuse(fmt::format("'arguments' is {}; give an array, or NULL", given.type_name()));
  return given.as<Array>();
}

std::map<std::string, Value> variables_in(const troupe_value* variables, const char* name) {
  std::map<std::string, Value> named;
  if (variables == nullptr) return named;
  const Value& given = *native(variables);
  if (!given.is<Map>()) refuse(fmt::format("'{}' is {}; give a map", name, given.type_name()));
  for (const auto& [key, value] : given.as<Map>()) {
    if (!std::holds_alternative<std::string>(key)) refuse(fmt::format("'{}' has an int for a key; use names", name));
    named.emplace(std::get<std::string>(key), value);
  }
  return named;
}

Value array_of(const std::vector<std::string>& texts) { return Array(texts.begin(), texts.end()); }

std::size_t checked_size(std::size_t size, const char* name) {
  constexpr std::size_t largest = 1024;
  // The size of a pointer to the struct is the likely mistake.
  if (size <= sizeof(void*) || size % sizeof(std::size_t) != 0 || size > largest)
    refuse(fmt::format("'{}' has a size of {}; set its first member to its sizeof", name, size));
  return size;
}

void copy_struct(const void* given, void* known, std::size_t known_size, const char* name) {
  const std::size_t size = checked_size(*static_cast<const std::size_t*>(given), name);
  const std::span bytes(static_cast<const unsigned char*>(given), size);
  const std::size_t shared = std::min(size, known_size);
  if (std::ranges::any_of(bytes.subspan(shared), [](unsigned char byte) { return byte != 0; })) {
    refuse(fmt::format("'{}' sets a member that version {} of the library lacks; use the library of your header", name,
                       troupe_version()),
           TROUPE_UNSUPPORTED);
  }
  std::memcpy(known, given, shared);
}

}  // namespace troupe::c
