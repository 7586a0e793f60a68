#include "server.hpp"

#include <cstdio>

#include <fmt/core.h>

#include "router.hpp"
#include "secrets.hpp"

namespace troupe::server {
namespace {

constexpr std::chrono::milliseconds tidy_period{50};
/// Streams look for news this often anyway, which is when they send their heartbeats.
constexpr int tidies_per_heartbeat = 300;

Story read_checked(Edition& edition, const Options& options) {
  Story story = edition.files.read();
  check_story(story, options);
  for (const Diagnostic& warning : story.warnings()) log(Level::Warning, "story_warning", {{"message", to_string(warning)}});
  return story;
}

Task<> reload_edited(House& house, Edition& edition) {
  try {
    co_await publish_story(house, edition, read_checked(edition, house.options));
  } catch (const std::exception& error) {
    edition.error = error.what();
    log(Level::Error, "story_refused", {{"message", edition.error}});
    house.audience.announce_to_all();
  }
}

Task<> keep_house(House& house, HttpServer& http, Edition& edition) {
  for (int round = 1; !http.draining(); round = round % tidies_per_heartbeat + 1) {
    house.tidy();
    if (round == tidies_per_heartbeat) house.audience.announce_to_all();
    if (house.options.watch && edition.files.edited()) co_await reload_edited(house, edition);
    co_await http.pause(tidy_period);
  }
  while (http.connections() > 0) co_await http.pause(tidy_period);
  co_await house.close();
}

}  // namespace

void run(Options options) {
  const bool makes_token = options.admin_token.empty();
  if (makes_token) options.admin_token = make_token();
  Edition edition{StoryFiles(options.story)};
  Story story = read_checked(edition, options);
  const std::unique_ptr<HttpServer> http = HttpServer::listen(options);
  House house(*http, options, std::move(story));
  Router router(house, *http, edition);

  // A token that was given stays out of the output.
  fmt::print("Serving at {}/{}\n", http->url(), makes_token ? "#token=" + options.admin_token : "");
  std::fflush(stdout);
  log(Level::Info, "listening", {{"url", http->url()}, {"flows", house.store->totals().flows}});
  http->spawn(keep_house(house, *http, edition));
  http->run([&](const HttpRequest& request) { return router.handle(request); });
  log(Level::Info, "stopped");
}

}  // namespace troupe::server
