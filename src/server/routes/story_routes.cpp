#include <boost/json.hpp>
#include <fmt/core.h>

#include "routes/route.hpp"
#include "worlds/trial_report.hpp"

namespace troupe::server {
namespace {

/// As the compiler asks for it.
std::string normal_path(std::string name) {
  std::ranges::replace(name, '\\', '/');
  return std::filesystem::path(name).lexically_normal().generic_string();
}

/// `bundle` has the active version's, if there is one, which an upload of translations alone keeps.
void read_files(const Exchange& exchange, Bundle& bundle) {
  const int given = int{exchange.has("files")} + int{exchange.has("source")} + int{exchange.has("json")};
  if (given == 0 && exchange.has("translations") && !bundle.files.empty()) return;
  if (given != 1) throw bad_request("give the story as one of 'files', 'source' and 'json'");
  bundle.files.clear();
  if (!exchange.has("files")) {
    const bool compiled = exchange.has("json");
    bundle.main = compiled ? "story.json" : "story.ink";
    bundle.files[bundle.main] = exchange.text(compiled ? "json" : "source");
    return;
  }
  for (const auto& file : exchange.fields.at("files").as_object()) {
    if (!file.value().is_string()) throw bad_request("'files' must have each file's text, as a string, under its path");
    bundle.files[normal_path(file.key())] = file.value().get_string();
  }
  bundle.main =
      normal_path(exchange.text("main", bundle.files.size() == 1 ? bundle.files.begin()->first : "story.ink"));
  if (!bundle.files.contains(bundle.main))
    throw bad_request(
        fmt::format("'files' has no '{}'; give the name of the file to start from as 'main'", bundle.main));
}

void read_translations(const boost::json::object& given, Bundle& bundle) {
  for (const auto& file : given) {
    if (file.value().is_string()) {
      bundle.translations[file.key()] = file.value().get_string();
    } else if (file.value().is_null()) {
      bundle.translations.erase(file.key());
    } else {
      throw bad_request("'translations' must have each catalog's text under its file's name, or null to remove it");
    }
  }
}

/// The story in the body. It can include only what the body has, and troupe.ink.
Task<StoryVersion> uploaded_version(const Exchange& exchange, std::string story) {
  Catalog& catalog = exchange.context.catalog;
  Bundle bundle{.settings = Settings::from(exchange.context.options)};
  if (catalog.stories().contains(story)) {
    const VersionPtr active = co_await catalog.version_if_it_compiles(story, catalog.story(story).active);
    if (active) bundle = active->bundle;
  }
  read_files(exchange, bundle);
  if (exchange.has("translations")) read_translations(exchange.fields.at("translations").as_object(), bundle);
  bundle.settings.read(exchange.fields);
  co_return co_await catalog.compile(std::move(bundle));
}

boost::json::object version_json(const StoredStory& story, const StoryVersion& version) {
  boost::json::object body = version.bundle.settings.to_json();
  body["story"] = story.name;
  body["version"] = version.number;
  body["digest"] = version.digest;
  body["active"] = version.number == story.active;
  body["name"] = version.bundle.main;
  body["knots"] = boost::json::value_from(version.story.knots());
  body["variables"] = boost::json::value_from(version.story.variables());
  body["languages"] = boost::json::value_from(version.story.languages());
  boost::json::array& warnings = body["warnings"].emplace_array();
  for (const Diagnostic& warning : version.story.warnings()) warnings.emplace_back(to_string(warning));
  return body;
}

Task<HttpResponse> list_stories(Exchange& exchange) {
  boost::json::object body;
  boost::json::array& stories = body["stories"].emplace_array();
  for (const auto& [name, story] : exchange.context.catalog.stories())
    stories.push_back({{"story", name}, {"version", story.active}});
  co_return json_response(body);
}

Task<HttpResponse> read_story(Exchange& exchange) {
  Catalog& catalog = exchange.context.catalog;
  const std::string name = exchange.path.story.empty() ? std::string(default_story) : exchange.path.story;
  const VersionPtr active = co_await catalog.active(name);
  const std::int64_t behind = co_await exchange.context.store->worlds_behind(name, active->number);
  boost::json::object body = version_json(catalog.story(name), *active);
  body["worlds_behind"] = behind;
  body["error"] = name == default_story ? exchange.service.file_error() : nullptr;
  body["refused_files"] = name == default_story ? exchange.service.refused_files() : nullptr;
  co_return json_response(body);
}

Task<HttpResponse> upload_version(Exchange& exchange) {
  Catalog& catalog = exchange.context.catalog;
  StoryVersion version = co_await uploaded_version(exchange, exchange.path.story);
  const std::pair<VersionPtr, bool> added = co_await catalog.add(exchange.path.story, std::move(version));
  co_return json_response(version_json(catalog.story(exchange.path.story), *added.first), added.second ? 201 : 200);
}

Task<HttpResponse> list_versions(Exchange& exchange) {
  const StoredStory story = exchange.context.catalog.story(exchange.path.story);
  const Page<StoredVersion> page =
      co_await exchange.context.store->versions(story.name, exchange.number("after"), exchange.page_size());
  const auto item = [&](const StoredVersion& version) {
    return boost::json::object{{"version", version.number},
                               {"digest", version.digest},
                               {"created", version.created},
                               {"active", version.number == story.active}};
  };
  co_return page_response("versions", page, item, &StoredVersion::number);
}

Task<HttpResponse> read_version(Exchange& exchange) {
  Catalog& catalog = exchange.context.catalog;
  const VersionPtr version = co_await catalog.version(exchange.path.story, exchange.path.version);
  boost::json::object body = version_json(catalog.story(exchange.path.story), *version);
  body["files"] = boost::json::value_from(version->bundle.files);
  body["translations"] = boost::json::value_from(version->bundle.translations);
  co_return json_response(body);
}

Task<HttpResponse> try_stored_version(Exchange& exchange) {
  VersionPtr version = co_await exchange.context.catalog.version(exchange.path.story, exchange.path.version);
  const TrialReport report = co_await try_version(exchange.context, exchange.path.story, std::move(version));
  co_return json_response(report.to_json());
}

/// With no version in the path, it is a rollback.
Task<HttpResponse> activate_version(Exchange& exchange) {
  const std::string& story = exchange.path.story;
  Catalog& catalog = exchange.context.catalog;
  // If the server stops while the worlds move, a retry gets this receipt, and does not roll back a second time.
  Activation activation{.forced = exchange.flag("force"), .receipt = exchange.receipt};
  if (exchange.path.version != 0) {
    co_await catalog.version(story, exchange.path.version);
    activation.version = exchange.path.version;
  }
  co_await exchange.service.activate(story, std::move(activation));
  const VersionNumber active = catalog.story(story).active;
  co_await exchange.service.mover.settle_story(story);
  const std::int64_t behind = co_await exchange.context.store->worlds_behind(story, active);
  co_return json_response(boost::json::object{{"story", story}, {"version", active}, {"worlds_behind", behind}});
}

Task<HttpResponse> count_picks(Exchange& exchange) {
  const VersionPtr active = co_await exchange.context.catalog.active(exchange.path.story);
  std::map<std::string, std::int64_t> counts = co_await exchange.context.store->picks(exchange.path.story);
  co_return co_await run_on(exchange.context.background.get_executor(), [&] {
    boost::json::object body;
    boost::json::array& picks = body["picks"].emplace_array();
    for (const SourceEntry& entry : active->story.source_map()) {
      if (entry.kind != SourceEntry::Kind::Choice) continue;
      const auto count = counts.extract(entry.id);
      picks.push_back(
          {{"id", entry.id}, {"count", count ? count.mapped() : 0}, {"text", entry.text}, {"knot", entry.knot}});
    }
    for (const auto& [id, count] : counts) picks.push_back({{"id", id}, {"count", count}});
    return json_response(body);
  });
}

Task<StoryVersion> version_in_file(Context& context) {
  if (context.options.story.empty()) throw bad_request("the server was given no story file; give 'source' or 'json'");
  return run_on(context.background.get_executor(), [&] { return StoryFile(context.options).read(); });
}

/// Uploading, trying and activating in one, for the default story.
Task<HttpResponse> swap_story(Exchange& exchange) {
  Context& context = exchange.context;
  const std::string story(default_story);
  const bool from_file = !exchange.has("source") && !exchange.has("json");
  Task<StoryVersion> reading = from_file ? version_in_file(context) : uploaded_version(exchange, story);
  const VersionPtr candidate = std::make_shared<const StoryVersion>(co_await std::move(reading));
  const TrialReport report = co_await try_version(context, story, candidate);
  boost::json::object body = report.to_json();
  body["swapped"] = !exchange.flag("dry_run");
  if (exchange.flag("dry_run")) co_return json_response(body);

  if (report.is_lossy() && !exchange.flag("force")) {
    // So that the next start does not take the file for a new edit.
    if (from_file) co_await context.catalog.edit(story, [&](StoredStory& it) { it.file_digest = candidate->digest; });
    report.refuse("'dry_run' says what, and 'force' swaps anyway");
  }
  const std::pair<VersionPtr, bool> added = co_await context.catalog.add(story, *candidate);
  Activation activation{added.first->number, exchange.flag("force")};
  if (from_file) activation.file_digest = candidate->digest;
  co_await exchange.service.activate(story, std::move(activation));
  co_await exchange.service.mover.settle_story(story);
  body["version"] = added.first->number;
  co_return json_response(body);
}

}  // namespace

std::vector<Route> story_routes() {
  const Field source{"source", "string", "Ink source, which may include only troupe.ink."};
  const Field json{"json", "string", "Compiled JSON."};
  const Field force{"force", "boolean", "Move every world, whatever that loses."};
  // clang-format off
  return {
      {"GET", "/v1/stories", "list_stories", Access::Admin, list_stories,
       "List the stories, each with its active version.", "Stories"},
      {"GET", "/v1/stories/{story}", "read_named_story", Access::Admin, read_story,
       "Describe a story's active version.", "Story"},
      {"POST", "/v1/stories/{story}/versions", "upload_version", Access::Admin, upload_version,
       "Store a version of a story. A story's first is active at once. One that is there already gives status 200.",
       "Version",
       {{"files", "object", "The text of the main file and of each include, by its path."},
        {"main", "string", "Which of `files` to start from. The default is the only one, or story.ink."},
        source, json,
        {"translations", "object",
         "The text of each catalog to add to the active version's, by its file's name; or null to remove it."},
        {"scope", "string", "As --scope. This and those below are as in the active version unless given."},
        {"cues", "array", "As --cue."},
        {"asyncs", "array", "As --async."},
        {"fallbacks", "array", "As --fallback."},
        {"kinds", "array", "As --kind."},
        {"recover_at", "string", "As --recover-at."}}, true, true},
      {"GET", "/v1/stories/{story}/versions", "list_versions", Access::Admin, list_versions,
       "List a story's versions, oldest first.", "Versions", {page_after, page_limit}},
      {"GET", "/v1/stories/{story}/versions/{version}", "read_version", Access::Admin, read_version,
       "Describe a version, with its files.", "Version"},
      {"POST", "/v1/stories/{story}/versions/{version}/trial", "try_version", Access::Admin, try_stored_version,
       "Report what a version would make of every stored world and flow. It changes nothing.", "Trial"},
      {"POST", "/v1/stories/{story}/versions/{version}/activate", "activate_version", Access::Admin, activate_version,
       "Make a version the active one, and move each world to it that would lose nothing.", "Activated", {force}},
      {"POST", "/v1/stories/{story}/rollback", "roll_back", Access::Admin, activate_version,
       "Activate the version that was active before.", "Activated", {force}},
      {"GET", "/v1/stories/{story}/picks", "count_picks", Access::Admin, count_picks,
       "Count how often each choice has been taken, in any world.", "Picks"},
      {"GET", "/v1/story", "read_story", Access::Admin, read_story,
       "Describe the default story, and any error that kept an edit of its file out.", "Story"},
      {"POST", "/v1/story", "swap_story", Access::Admin, swap_story,
       "Try the server's story file, or the story in the body, and activate it unless that would lose anything.",
       "Survey", {{"dry_run", "boolean", "Only report."}, force, source, json}, false, true},
  };
  // clang-format on
}

}  // namespace troupe::server
