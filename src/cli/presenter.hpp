#pragma once

#include <cstddef>
#include <string_view>

#include <boost/json/value.hpp>

#include <troupe/turn.hpp>

#include "terminal.hpp"

namespace troupe::cli {

/// Shows a game: as JSON events on standard output, or as text there with warnings and errors on standard error.
class Presenter {
public:
  explicit Presenter(bool json) : json_(json) {}

  void turn(const Turn& turn) const;
  void warning(std::string_view message) const { remark("warning", message); }
  void error(std::string_view message) const { remark("error", message); }
  /// Prints one JSON event.
  static void event(const boost::json::value& event);

  /// Asks for a pick, if a person is typing.
  void prompt() const;
  /// Ends the prompt's line when input ends there.
  void end_prompt() const;

private:
  void remark(std::string_view kind, std::string_view message) const;
  [[nodiscard]] bool prompts() const;

  bool json_;
};

}  // namespace troupe::cli
