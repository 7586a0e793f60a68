#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include <boost/unordered/unordered_flat_set.hpp>

#include "core/recipes.hpp"
#include "core/setup.hpp"

namespace troupe::detail {

/// Gathers the recipes of some tokens, and of all that those lead to. It goes to one registry after another, and to one
/// again whenever another kind's resources lead back there.
class RecipeSearch {
public:
  /// The setup and the orphans must outlive it.
  RecipeSearch(const Setup& setup, const OrphanRecipes& orphans, std::span<const Token> tokens);

  /// The registry whose store it must `visit` next, or nothing when it is over.
  std::optional<std::uint32_t> next();
  void visit(const ResourceStore& store, const HostContext& context);
  save::RecipeBook finish();

private:
  void want(std::span<const Token> tokens);
  std::vector<Token> take_wanted(std::uint32_t registry);
  void add(save::RecipeBook found);

  const Setup& setup_;
  const OrphanRecipes& orphans_;
  boost::unordered_flat_set<Token> seen_;
  std::map<std::uint32_t, std::vector<Token>> wanted_;  // By registry, or `none`.
  save::RecipeBook book_;
};

}  // namespace troupe::detail
