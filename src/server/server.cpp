#include "server.hpp"

#include <algorithm>
#include <cstdio>
#include <thread>

#include <fmt/core.h>

#include "house/alarms.hpp"
#include "log.hpp"
#include "routes/router.hpp"
#include "secrets.hpp"

namespace troupe::server {
namespace {

using namespace std::chrono_literals;

constexpr auto chore_period = 50ms;
/// How long a chore rests after a commit has failed.
constexpr auto respite = 1s;
/// Streams look for news this often anyway, which is when they send their heartbeats.
constexpr auto heartbeat_period = 15s;

/// Does a chore until the server drains. The chore gives true if it has more to do at once.
Task<> repeat(HttpServer& http, std::function<Task<bool>()> chore) {
  while (!http.draining()) {
    std::chrono::milliseconds rest = chore_period;
    try {
      const bool more = co_await chore();
      if (more) rest = 0ms;
    } catch (const std::exception& error) {
      log(Level::Error, "chore_failed", {{"message", error.what()}});
      rest = respite;
    }
    co_await http.pause(rest);
  }
}

Task<bool> beat(Audience& audience, Moment& last) {
  const Moment now = std::chrono::steady_clock::now();
  if (now - last < heartbeat_period) co_return false;
  last = now;
  audience.announce_to_all();
  co_return false;
}

Task<bool> reload_if_edited(House& house, StoryFiles& files) {
  if (!files.edited()) co_return false;
  try {
    co_await house.publish(files.read());
  } catch (const std::exception& error) {
    house.refuse_edit(error.what());
  }
  co_return false;
}

Task<> keep_house(House& house, HttpServer& http, StoryFiles& files) {
  Moment last_beat;
  std::vector<Task<>> chores;
  chores.push_back(repeat(http, [&] { return house.evict_idle(); }));
  chores.push_back(repeat(http, [&] { return wake_due(house); }));
  chores.push_back(repeat(http, [&] { return beat(house.audience, last_beat); }));
  if (house.options.watch) chores.push_back(repeat(http, [&] { return reload_if_edited(house, files); }));
  co_await run_together(http, std::move(chores));
  while (http.connections() > 0) co_await http.pause(chore_period);
  co_await house.close();
}

}  // namespace

void run(Options options) {
  const bool makes_token = options.admin_token.empty();
  if (makes_token) options.admin_token = make_token();
  // HTTP and the disk each keep a core busy.
  if (options.threads == 0) options.threads = std::max(std::thread::hardware_concurrency(), 3U) - 2;
  StoryFiles files(options);
  Edition edition = files.read();
  const std::unique_ptr<HttpServer> http = HttpServer::listen(options);
  House house(*http, options, std::move(edition));
  house.metrics.connections = [&] { return http->connections(); };
  Router router(house);

  // A token that was given stays out of the output.
  fmt::print("Serving at {}/{}\n", http->url(), makes_token ? "#token=" + options.admin_token : "");
  std::fflush(stdout);
  log(Level::Info, "listening", {{"url", http->url()}, {"flows", house.store->totals().flows}});
  http->spawn(keep_house(house, *http, files));
  http->run([&](const HttpRequest& request) { return router.handle(request); });
  log(Level::Info, "stopped");
}

}  // namespace troupe::server
