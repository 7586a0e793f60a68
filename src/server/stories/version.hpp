#pragma once

#include <memory>
#include <set>
#include <string>

#include <troupe/runtime.hpp>

#include "store/rows.hpp"
#include "stories/bundle.hpp"

namespace troupe::server {

/// A bundle that has been compiled, and whose settings fit its story.
struct StoryVersion {
  /// Any thread may call it. An include that the bundle lacks is asked of `more_files`, and added to it.
  /// Throws as `Story::from_source`, `translated` and `WorldBuilder::start` do.
  static StoryVersion compile(Bundle bundle, const FileResolver& more_files = {});

  /// A world with this version's policy, kinds and externals.
  [[nodiscard]] WorldBuilder<World> plan(Runtime& runtime, const Limits& limits) const;
  /// Of the saves in such a world's journal.
  [[nodiscard]] Author author() const { return {number, places}; }

  Bundle bundle;
  Story story;
  std::string digest;                                ///< Of the bundle.
  std::string places;                                ///< The story's `places_digest`.
  std::set<std::string, std::less<>> int_variables;  ///< Those that are declared with an int.
  VersionNumber number = -1;                         ///< Until it is stored, one that no save has.
};

using VersionPtr = std::shared_ptr<const StoryVersion>;

}  // namespace troupe::server
