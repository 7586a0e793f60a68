#pragma once

// A translated story prints its source text, and beside it *notes*: which texts and values made it up. Those of a line
// go in the transcript before it. Those of a string or a choice go with its value. No save holds any.

#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

#include "vm/script.hpp"

namespace troupe::vm {

/// A host may store notes, so raise this with any change to their bytes.
inline constexpr std::uint64_t notes_format = 1;

struct NotedValue {
  enum class Kind : char { Nothing, Int, Float, Text, List };

  Kind kind = Kind::Nothing;
  std::string_view text;    ///< As ink prints it.
  std::string_view detail;  ///< A string's own notes, or each `ItemId` of a list in the order printed.
};

struct Note {
  std::uint32_t site = none;   ///< In `NotePlan::sites`; or `none` for a note that has only variables.
  std::uint32_t depth = 0;     ///< Of the call stack.
  NotedValue value;            ///< What an output printed.
  std::string_view variables;  ///< For each, its number in `NotePlan::variables` and its value.
};

/// Appends to notes. A note is `begin`, any number of `variable`s, and `end`.
class NoteWriter {
public:
  NoteWriter(const Script& script, std::string& out) : script_(script), out_(out) {}

  /// `printed` may be null.
  void begin(std::uint32_t site, std::uint32_t depth, const Value* printed);
  void variable(std::uint32_t number, const Value& held);
  void end() { end_bytes(variables_); }

private:
  void number(std::uint32_t number) { out_.append(reinterpret_cast<const char*>(&number), sizeof number); }
  void value(const Value& held);
  std::size_t begin_bytes();
  void end_bytes(std::size_t start);

  const Script& script_;
  std::string& out_;
  std::size_t variables_ = 0;
};

/// Reads what a `NoteWriter` wrote.
class NoteReader {
public:
  explicit NoteReader(std::string_view notes) : rest_(notes) {}

  [[nodiscard]] bool done() const { return rest_.empty(); }

  Note note() { return {number(), number(), value(), bytes()}; }

  NotedValue value() {
    const auto kind = static_cast<NotedValue::Kind>(take(1).front());
    return kind == NotedValue::Kind::Nothing ? NotedValue{} : NotedValue{kind, bytes(), bytes()};
  }

  std::uint32_t number() {
    std::uint32_t number = 0;
    std::memcpy(&number, take(sizeof number).data(), sizeof number);
    return number;
  }

private:
  std::string_view bytes() { return take(number()); }
  std::string_view take(std::size_t size) {
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return taken;
  }

  std::string_view rest_;
};

}  // namespace troupe::vm
