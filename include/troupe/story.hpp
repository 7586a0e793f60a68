#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <troupe/compile.hpp>
#include <troupe/turn.hpp>

namespace troupe {

namespace detail {
struct StoryAccess;
struct StoryData;
}  // namespace detail

/// A line or choice of a story's source.
struct SourceEntry {
  enum class Kind : std::uint8_t { Line, Choice };

  /// That of its `#line:ID` or `#id:ID` tag. Otherwise one that follows from its knot and its words, and so holds
  /// until those are edited. No two of a story's are the same.
  std::string id;
  Kind kind = Kind::Line;
  std::string text;        ///< With `{...}` for each value that is worked out in play, and `{a|b}` for alternatives.
  std::string knot;        ///< Or `knot.stitch`. Empty at the top of the story.
  std::string file;        ///< From the main file's folder. Empty for a story from JSON,
  std::uint32_t line = 0;  ///< where this is 0.

  bool operator==(const SourceEntry&) const = default;
};

/// An external that a story calls.
struct ExternalInfo {
  std::string name;
  std::uint32_t arguments = 0;
  bool has_fallback = false;  ///< The story has an ink function of that name.
  /// The first place where the story does anything with its result. Empty if every call is a plain `~ name()`.
  std::string result_used_at;
};

/// One line or choice, in some language.
struct Reworded {
  std::string text;
  std::vector<Utterance> utterances;
  bool exact = false;  ///< Its notes fitted, so it was not known by its text alone.
};

/// A loaded story. It never changes and copies share it, so any thread and any number of worlds may use it.
class Story {
public:
  /// Compiles a file whose name ends in `.ink`, and reads any other as compiled JSON, which may be in the
  /// `story.js` of Inky's web export. Throws `Io`, `Limit` or `BadStory`, which for source is a `CompileError`.
  static Story load(const std::filesystem::path& path, const CompileOptions& options = {});
  /// `name` labels messages, and includes are found from its folder.
  static Story from_source(std::string_view source, const std::filesystem::path& name = "story.ink",
                           const CompileOptions& options = {});
  static Story from_json(std::string_view json, const LoadLimits& limits = {});

  /// What the compiler had to say, for a story from source.
  [[nodiscard]] const std::vector<Diagnostic>& warnings() const;

  /// The tags at the top of the story.
  [[nodiscard]] std::vector<std::string> global_tags() const;
  /// The tags at the top of a knot or `knot.stitch`, without those that need running. Throws `UnknownName`.
  [[nodiscard]] std::vector<std::string> knot_tags(std::string_view knot) const;

  /// Global variables, in the order declared.
  [[nodiscard]] std::vector<std::string> variables() const;
  /// Knots, functions and `knot.stitch`es.
  [[nodiscard]] std::vector<std::string> knots() const;
  /// The externals that the story calls, other than the standard ones.
  [[nodiscard]] std::vector<std::string> externals() const;
  /// Throws `UnknownName`.
  [[nodiscard]] ExternalInfo external(std::string_view name) const;
  /// Each line and choice that has words for the player, in the order of the source.
  [[nodiscard]] std::vector<SourceEntry> source_map() const;
  /// The tags of the languages that it is `translated` into.
  [[nodiscard]] std::vector<std::string> languages() const;
  /// The one of those that a flow gets if it asks for `tag`. Empty for the source language.
  [[nodiscard]] std::string nearest_language(std::string_view tag) const;
  /// Words a line or choice that was stored in the source language, as for a transcript. `notes` must be what
  /// `FlowChange::notes` had for it. Without them, or if they are of another version of the story, the text is matched
  /// against the messages' sources, and a select on a variable takes `other`.
  [[nodiscard]] Reworded reword(std::string_view text, std::string_view language, std::string_view notes = {}) const;
  /// The bytecode that Troupe runs, for people to read. Its form may change in any release.
  [[nodiscard]] std::string disassemble() const;

private:
  friend detail::StoryAccess;

  explicit Story(std::shared_ptr<const detail::StoryData> data) : data_(std::move(data)) {}

  std::shared_ptr<const detail::StoryData> data_;
};

}  // namespace troupe
