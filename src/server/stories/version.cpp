#include "stories/version.hpp"

#include <algorithm>

#include <boost/algorithm/string/predicate.hpp>
#include <fmt/format.h>

#include <troupe/direct.hpp>
#include <troupe/timer.hpp>
#include <troupe/translation.hpp>

#include "secrets.hpp"
#include "store/rows.hpp"
#include "worlds/handles.hpp"

namespace troupe::server {
namespace {

template <class Builder>
Builder configured(Builder builder, const Story& story, const Settings& settings) {
  builder.policy(settings.policy()).kind(Timer{});
  for (const std::string& kind : settings.kinds) {
    if (kind.size() > longest_key || kind.find('\0') != std::string::npos)
      throw Error(ErrorCode::InvalidArgument,
                  fmt::format("a kind's name has at most {} bytes, and no NUL", longest_key));
    builder.kind(RecipeKind{kind});
  }
  std::vector<std::string> unnamed;
  for (const std::string& name : story.externals()) {
    if (std::ranges::count(settings.cues, name) > 0) {
      builder.cue(name);
    } else if (std::ranges::count(settings.asyncs, name) > 0) {
      builder.async(name);
    } else if (std::ranges::count(settings.fallbacks, name) > 0) {
      builder.fallback({{name}});
    } else if (name != "timer_start" && name != "timer_left") {
      unnamed.push_back(name);
    }
  }
  if (!unnamed.empty()) {
    throw Error(ErrorCode::BadBinding,
                fmt::format("the story calls externals that nothing serves: {}; name each with --cue, --async or "
                            "--fallback, or in an upload's 'cues', 'asyncs' or 'fallbacks'",
                            fmt::join(unnamed, ", ")));
  }
  return builder;
}

Story story_in(Bundle& bundle, const FileResolver& more_files) {
  const std::string& main = bundle.files.at(bundle.main);
  if (!boost::iends_with(bundle.main, ".ink")) {
    try {
      return Story::from_json(main);
    } catch (const Error& error) {
      throw Error(error.code(), fmt::format("{}: {}", bundle.main, error.what()));
    }
  }
  const auto resolver = [&](const std::filesystem::path& path) -> std::optional<std::string> {
    if (const auto known = bundle.files.find(path.generic_string()); known != bundle.files.end()) return known->second;
    std::optional<std::string> text = more_files ? more_files(path) : std::nullopt;
    if (text) bundle.files.emplace(path.generic_string(), *text);
    return text;
  };
  return Story::from_source(main, bundle.main, {.resolver = resolver});
}

Story with_translations(Story story, const Bundle& bundle) {
  if (bundle.translations.empty()) return story;
#if TROUPE_HAS_LOCALE
  std::vector<MessageCatalog> catalogs;
  catalogs.reserve(bundle.translations.size());
  for (const auto& [name, text] : bundle.translations) catalogs.push_back(MessageCatalog::parse(text, name));
  return translated(story, catalogs);
#else
  throw Error(ErrorCode::InvalidArgument,
              "this build of troupe has no translation; use one that is built with TROUPE_BUILD_LOCALE");
#endif
}

}  // namespace

StoryVersion StoryVersion::compile(Bundle bundle, const FileResolver& more_files) {
  Story story = with_translations(story_in(bundle, more_files), bundle);
  DirectWorld scratch = configured(direct(story), story, bundle.settings).start();
  std::set<std::string, std::less<>> ints;
  for (const auto& [name, value] : scratch.spawn(bundle.settings.recover_at).variables()) {
    if (value.is<std::int32_t>()) ints.insert(name);
  }
  std::string of_bundle = server::digest(bundle.to_text());
  std::string of_places = places_digest(story);
  return {std::move(bundle), std::move(story), std::move(of_bundle), std::move(of_places), std::move(ints)};
}

WorldBuilder<World> StoryVersion::plan(Runtime& runtime, const Limits& limits) const {
  return configured(runtime.world(story), story, bundle.settings).limits(limits);
}

}  // namespace troupe::server
