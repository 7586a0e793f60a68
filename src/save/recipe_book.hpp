#pragma once

// A recipe holds the tokens that its key names, each as `{"$handle": KIND, "id": ID}`. So whoever stores the key, be it
// a save, a journal's host or a world that lacks the kind, stores those too.

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <boost/json/value.hpp>

#include <troupe/save.hpp>

#include "story/json_document.hpp"
#include "vm/value.hpp"

namespace troupe::save {

struct SavedRecipe {
  vm::Token token;
  std::string key;        ///< JSON.
  std::uint64_t age = 0;  ///< Orders one kind's recipes while a save gathers them.
};

/// What registries said of their resources. Each kind's recipes are in the order of their ages.
struct RecipeBook {
  void append(RecipeBook more);

  std::vector<SavedRecipe> recipes;
  std::vector<HandleFailure> failures;
};

/// A `SaveKey` as a recipe's key. If it does not name each token that it `holds`, they are listed beside it.
boost::json::value key_holding(boost::json::value save_key, std::span<const vm::Token> holds);
/// The `SaveKey` in such a key.
const story::Json& save_key_in(const story::Json& key);
const story::Json& save_key_in(story::Json&& key) = delete;

/// The tokens that a recipe's key names, sorted.
std::vector<vm::Token> tokens_in_key(std::string_view key);
/// Adds to some sorted tokens all that their recipes lead to.
void add_held_tokens(std::vector<vm::Token>& tokens, std::span<const SavedRecipe> recipes);

}  // namespace troupe::save
