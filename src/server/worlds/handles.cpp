#include "worlds/handles.hpp"

#include <algorithm>

#include <boost/json.hpp>
#include <fmt/core.h>

#include <troupe/json.hpp>
#include <troupe/timer.hpp>

namespace troupe::server {

std::optional<RecipeKind::SaveKey> RecipeKind::save_key(const HostContext& /*context*/, const Resource& resource) {
  return std::optional<SaveKey>(std::in_place, parse_json(resource.json));
}

std::optional<RecipeKind::Resource> RecipeKind::resolve(LoadContext& /*context*/, const SaveKey& key) {
  return Resource{boost::json::serialize(key)};
}

Token token_of(const Handle& handle) { return {std::string(handle.kind()), static_cast<std::int64_t>(handle.id())}; }

Saved saved_of(Save save) {
  Saved saved{std::move(save.json), {}};
  std::ranges::transform(save.tokens, std::back_inserter(saved.tokens), token_of);
  return saved;
}

std::optional<StoredHandle> to_stored(const Recipe& recipe) {
  if (!recipe.key) return std::nullopt;
  if (recipe.token.kind() != Timer::KIND) return StoredHandle{token_of(recipe.token), *recipe.key, true};
  const auto left = std::chrono::ceil<std::chrono::milliseconds>(Time(std::stoll(*recipe.key)));
  return StoredHandle{token_of(recipe.token), fmt::format(R"({{"due":{}}})", wall_now() + left.count())};
}

Recipe to_recipe(const StoredHandle& handle) {
  const Handle token(handle.token.first, static_cast<std::uint64_t>(handle.token.second));
  if (token.kind() != Timer::KIND) return {token, handle.recipe};
  const WallTime due = parse_json(handle.recipe).at("due").as_int64();
  return {token, std::to_string(Time(std::chrono::milliseconds(std::max<WallTime>(due - wall_now(), 0))).count())};
}

}  // namespace troupe::server
