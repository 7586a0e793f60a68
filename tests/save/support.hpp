#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include <catch2/catch.hpp>

#include <troupe/testing.hpp>
#include <troupe/troupe.hpp>

namespace saves {

using namespace troupe;
using Texts = std::vector<std::string>;

inline Story story_of(std::string_view source) { return Story::from_source(source); }

/// The source, with one piece of it replaced.
inline std::string with(std::string_view source, std::string_view piece, std::string_view replacement) {
  std::string edited(source);
  return edited.replace(edited.find(piece), piece.size(), replacement);
}

inline std::filesystem::path golden(std::string_view name) {
  return std::filesystem::path(TROUPE_TESTS_DIR) / "save" / "golden" / name;
}

inline Texts offered(const Turn& turn) {
  Texts texts;
  for (const Choice& choice : turn.choices) texts.push_back(choice.text);
  return texts;
}

inline Turn take(DirectFlow& flow, std::string_view text) { return flow.choose(testing::pick(flow.last_turn(), text)); }

/// The error that a call throws, if it throws one.
inline std::optional<Error> error_of(const auto& call) {
  try {
    call();
  } catch (const Error& error) {
    return error;
  }
  return std::nullopt;
}

inline std::optional<ErrorCode> code_of(const auto& call) {
  const std::optional<Error> error = error_of(call);
  return error ? std::optional(error->code()) : std::nullopt;
}

/// A flow's save after some picks.
inline std::string saved_after(std::string_view source, const Texts& picks) {
  DirectFlow flow(story_of(source));
  flow.advance();
  for (const std::string& text : picks) take(flow, text);
  return flow.save_flow_state().json;
}

/// A flow that has loaded a save.
struct Resumed {
  Resumed(const Story& story, std::string_view save, const LoadOptions& options = {})
      : flow(story), loaded(flow.load_flow_state(save, options)) {}
  Resumed(std::string_view source, std::string_view save, const LoadOptions& options = {})
      : Resumed(story_of(source), save, options) {}

  [[nodiscard]] const FlowReport& place() const { return loaded.report.flows.at(0); }

  DirectFlow flow;
  LoadResult loaded;
};

}  // namespace saves
