#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>

#include <boost/json/value.hpp>

#include <troupe/runtime.hpp>

#include "server.hpp"
#include "store.hpp"

namespace troupe::server {

/// A kind that the game's back end mints. The resource is its own recipe.
struct RecipeKind {
  /// A struct, so that no conversion of Boost.JSON's applies by accident.
  struct Resource {
    std::string json;
  };
  using SaveKey = boost::json::value;

  static std::optional<SaveKey> save_key(const HostContext& context, const Resource& resource);
  static std::optional<Resource> resolve(LoadContext& context, const SaveKey& key);

  std::string KIND;  // NOLINT(readability-identifier-naming)
};

Token token_of(const Handle& handle);
Saved saved_of(Save save);

/// A timer is stored as the moment at which it is due, so that it runs on while it is out of memory.
std::optional<StoredHandle> to_stored(const Recipe& recipe);
Recipe to_recipe(const StoredHandle& handle);

/// Describes a world of this story, with the policy, kinds and externals that the options name.
WorldBuilder<World> plan_world(Runtime& runtime, const Story& story, const Options& options);

/// Throws unless the options fit the story.
void check_story(const Story& story, const Options& options);

/// The story's files, as they were when last read.
class StoryFiles {
public:
  explicit StoryFiles(std::filesystem::path main) : main_(std::move(main)) {}

  /// Throws as `Story::load` does.
  Story read();
  /// Whether one has been saved since then, and long enough ago for the editor to have finished.
  [[nodiscard]] bool edited() const;

private:
  std::filesystem::path main_;
  std::map<std::filesystem::path, std::filesystem::file_time_type> times_;
};

}  // namespace troupe::server
