// Exporting and importing a flow or a whole world.

#include <algorithm>

#include <boost/json.hpp>
#include <fmt/core.h>

#include <troupe/json.hpp>

#include "routes/turn_reader.hpp"
#include "routes/values.hpp"
#include "worlds/call_ids.hpp"
#include "worlds/handles.hpp"
#include "worlds/world_archive.hpp"

namespace troupe::server {
namespace {

Task<HttpResponse> export_flow(Exchange& exchange) {
  const LockedFlow flow = co_await exchange.load_flow();
  std::string json;
  if (flow->state() == ResidentFlow::State::Unresumable) {
    json = co_await exchange.context.catalog.with_its_places(exchange.world().row().story, flow->stored_save());
  } else {
    Save save = co_await exchange.context.loop.answer(flow->runtime().save_flow_state());
    json = with_call_id(std::move(save.json), flow->call_id());
  }
  co_return co_await exchange.conclude(text_response(std::move(json)));
}

Task<HttpResponse> import_flow(Exchange& exchange) {
  const LockedFlow flow = co_await exchange.load_flow();
  ResidentWorld& world = exchange.world();
  const StoryVersion& version = world.version();
  const std::string save = boost::json::serialize(exchange.fields.at("save"));
  const LoadOptions how{.recovery_knot = exchange.text("recover_at", version.bundle.settings.recover_at)};
  const LoadResult preview = co_await run_on(exchange.context.background.get_executor(), [&] {
    return preview_load(version.story, save, how, version.bundle.settings.policy());
  });
  if (exchange.flag("dry_run")) co_return co_await exchange.conclude(json_response(preview.to_json()));
  for (const FlowReport& report : preview.report.flows) {
    if (report.resumed || !how.recovery_knot.empty()) continue;
    throw Refusal(409, "unresumable",
                  fmt::format("the save cannot go on in this story: {}; give 'recover_at'", report.reason));
  }

  // A handle that is alive, if only on the disk, keeps its own recipe rather than take the save's.
  std::vector<Token> tokens;
  std::ranges::transform(preview.rehydration.rebound, std::back_inserter(tokens), token_of);
  std::ranges::transform(preview.rehydration.dead_ephemeral, std::back_inserter(tokens), token_of);
  const std::vector<Recipe> living = co_await hold(exchange, std::move(tokens));
  world.write_recipes(living);
  co_await exchange.begin_change();
  const LoadResult loaded = co_await flow->replace(save, how);
  boost::json::object body = loaded.to_json();
  TurnReader reader = co_await TurnReader::of(exchange);
  const std::string turn = co_await reader.show(flow->turn().body);
  body["turn"] = parse_json(turn);
  co_return co_await exchange.conclude(json_response(body));
}

Task<HttpResponse> export_world(Exchange& exchange) {
  const auto archive = std::make_shared<WorldExport>(exchange.context);
  co_await archive->begin(exchange.path.world);
  HttpResponse response;
  response.stream = [archive](Stream& stream) { return archive->write(stream); };
  co_return response;
}

/// Gives the request the export's story and version, where it names none. Another server numbers its versions
/// otherwise, so the version is found by its digest.
Task<> default_to_origin(Exchange& exchange) {
  const auto exported = [&](std::string_view member) {
    const boost::json::value* given = exchange.fields.at("save").as_object().if_contains(member);
    return given != nullptr && given->is_string() ? std::string(given->get_string()) : std::string();
  };
  if (const std::string story = exported("story"); !story.empty()) exchange.fields.emplace("story", story);
  const std::string story = exchange.text("story", default_story);
  const std::string version_digest = exported("digest");
  const std::optional<VersionNumber> version =
      co_await exchange.context.store->version_with_digest(story, version_digest);
  if (version) exchange.fields.emplace("version", *version);
}

Task<HttpResponse> import_world(Exchange& exchange) {
  co_await default_to_origin(exchange);
  const bool drafted = co_await exchange.draft_world();
  if (!drafted) throw world_exists(exchange.path.world);
  WorldImport imported(exchange.world());
  co_await imported.read(exchange.fields.at("save"));
  boost::json::object body = imported.report().to_json();
  if (exchange.flag("dry_run")) co_return json_response(body);
  if (imported.report().is_lossy() && !exchange.flag("force"))
    imported.report().refuse(
        "'dry_run' says what, 'version' names another to import it into, and 'force' imports it anyway");
  exchange.check_room_for_flows(imported.flow_count());
  boost::json::object numbers = co_await imported.write();
  body["flow_ids"] = std::move(numbers);
  co_return co_await exchange.conclude(json_response(body, 201));
}

}  // namespace

std::vector<Route> transfer_routes() {
  const Field dry_run{"dry_run", "boolean", "Only report."};
  // clang-format off
  return {
      {"GET", "/v1/worlds/{world}/flows/{flow}/save", "export_flow", Access::Admin, export_flow,
       "Export the flow's save.", "Save"},
      {"PUT", "/v1/worlds/{world}/flows/{flow}/save", "import_flow", Access::Admin, import_flow,
       "Replace the flow's state with a save of Troupe, C# ink or inkjs.", "Imported",
       {{"save", "object", "The save.", true},
        {"recover_at", "string", "The knot to run from if the save's place is gone."},
        dry_run}, false, true},
      {"GET", "/v1/worlds/{world}/save", "export_world", Access::Admin, export_world,
       "Export the world with its flows and handles, as they are at one moment.", "WorldSave"},
      {"PUT", "/v1/worlds/{world}/save", "import_world", Access::Admin, import_world,
       "Make a world from an exported one. Its flows get new ids.", "ImportedWorld",
       {{"save", "object", "What the export gave.", true},
        {"story", "string", "The story to make it from. The default is the one that the export names."},
        {"version", "integer", "The version to make it from. The default is the export's, or else the active one."},
        {"force", "boolean", "Import it even if that loses something."},
        dry_run}, true, true},
  };
  // clang-format on
}

}  // namespace troupe::server
