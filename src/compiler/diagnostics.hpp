#pragma once

#include <set>
#include <string>
#include <utility>
#include <vector>

#include <fmt/core.h>

#include <troupe/compile.hpp>

#include "compiler/source.hpp"

namespace troupe::compiler {

/// Collects diagnostics. It drops repeats, since the parser reads some text twice, and keeps one error for a place.
class Reporter {
public:
  /// After this many errors compiling stops, and after this many of the rest those are left out.
  static constexpr std::size_t most = 1000;

  explicit Reporter(const SourceFiles& files) : files_(files) {}

  template <class... Parts>
  void error(Location at, fmt::format_string<Parts...> message, Parts&&... parts) {
    add(Severity::Error, at, fmt::format(message, std::forward<Parts>(parts)...));
  }

  template <class... Parts>
  void warning(Location at, fmt::format_string<Parts...> message, Parts&&... parts) {
    add(Severity::Warning, at, fmt::format(message, std::forward<Parts>(parts)...));
  }

  void add(Severity severity, Location at, std::string message);
  /// Throws `CompileError` with this error and everything so far.
  [[noreturn]] void stop(Location at, std::string message);
  void stop_if_failed() const;

  [[nodiscard]] std::size_t errors() const { return errors_.size(); }
  [[nodiscard]] std::vector<Diagnostic> diagnostics() const;
  /// How a message at `from` names another place: "line 3", or "line 3 of other.ink".
  [[nodiscard]] std::string mention(Location place, Location from) const;

private:
  struct Entry {
    Location at;
    Severity severity;
    std::string message;

    auto operator<=>(const Entry&) const = default;
  };

  const SourceFiles& files_;
  std::set<Entry> entries_;
  std::set<Location> errors_;
};

}  // namespace troupe::compiler
