#include "script.hpp"

#include <algorithm>
#include <fstream>

#include <boost/json.hpp>
#include <fmt/format.h>

#include <troupe/direct.hpp>
#include <troupe/timer.hpp>

namespace troupe::server {
namespace {

bool names(const std::vector<std::string>& list, const std::string& name) {
  return std::ranges::find(list, name) != list.end();
}

template <class Builder>
Builder configured(Builder builder, const Story& story, const Options& options) {
  builder.policy(options.policy).kind(Timer{});
  for (const std::string& kind : options.kinds) builder.kind(RecipeKind{kind});
  std::vector<std::string> unnamed;
  for (const std::string& name : story.externals()) {
    if (names(options.cues, name)) {
      builder.cue(name);
    } else if (names(options.asyncs, name)) {
      builder.async(name);
    } else if (names(options.fallbacks, name)) {
      builder.fallback({{name}});
    } else if (name != "timer_start" && name != "timer_left") {
      unnamed.push_back(name);
    }
  }
  if (!unnamed.empty()) {
    throw Error(ErrorCode::BadBinding,
                fmt::format("the story calls externals that nothing serves: {}; name each with --cue, --async or "
                            "--fallback",
                            fmt::join(unnamed, ", ")));
  }
  return builder;
}

std::filesystem::file_time_type saved_time(const std::filesystem::path& path) {
  std::error_code missing;
  return last_write_time(path, missing);
}

}  // namespace

std::optional<RecipeKind::SaveKey> RecipeKind::save_key(const HostContext& /*context*/, const Resource& resource) {
  return std::optional<SaveKey>(std::in_place, boost::json::parse(resource.json));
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
  const WallTime due = boost::json::parse(handle.recipe).at("due").as_int64();
  return {token, std::to_string(Time(std::chrono::milliseconds(std::max<WallTime>(due - wall_now(), 0))).count())};
}

WorldBuilder<World> plan_world(Runtime& runtime, const Story& story, const Options& options) {
  return configured(runtime.world(story), story, options);
}

void check_story(const Story& story, const Options& options) {
  DirectWorld world = configured(direct(story), story, options).start();
  if (!options.recover_at.empty()) std::ignore = world.spawn(options.recover_at);
}

Story StoryFiles::read() {
  times_ = {{main_, saved_time(main_)}};
  const auto include = [&](const std::filesystem::path& path) -> std::optional<std::string> {
    times_.emplace(path, saved_time(path));
    std::ifstream file(path, std::ios::binary);
    if (!file || !is_regular_file(path)) return std::nullopt;
    return std::string(std::istreambuf_iterator<char>(file), {});
  };
  return Story::load(main_, {.resolver = include});
}

bool StoryFiles::edited() const {
  constexpr std::chrono::milliseconds settling{50};
  const auto now = std::filesystem::file_time_type::clock::now();
  return std::ranges::any_of(times_, [&](const auto& file) {
    const auto time = saved_time(file.first);
    return time != file.second && (time < now - settling || time > now);
  });
}

}  // namespace troupe::server
