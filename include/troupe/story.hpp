#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <troupe/compile.hpp>

namespace troupe {

namespace detail {
struct StoryData;
}

/// A loaded story. It never changes and copies share it, so any thread and any number of worlds may use it.
class Story {
public:
  /// Compiles a file whose name ends in `.ink`, and reads any other as compiled JSON.
  /// Throws `Io`, `Limit` or `BadStory`, which for source is a `CompileError`.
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

  /// For Troupe's own use.
  [[nodiscard]] const detail::StoryData& data() const { return *data_; }

private:
  explicit Story(std::shared_ptr<const detail::StoryData> data) : data_(std::move(data)) {}

  std::shared_ptr<const detail::StoryData> data_;
};

}  // namespace troupe
