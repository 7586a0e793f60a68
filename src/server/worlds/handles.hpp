#pragma once

// Handles, as the runtime has them and as the store does.

#include <optional>
#include <string>

#include <boost/json/value.hpp>

#include <troupe/kind.hpp>
#include <troupe/save.hpp>

#include "store/rows.hpp"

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

}  // namespace troupe::server
