#include "server.hpp"

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <thread>

#include <boost/asio/signal_set.hpp>
#include <fmt/core.h>

#include "finally.hpp"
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
Task<> repeat(Loop& loop, HttpServer& http, std::function<Task<bool>()> chore) {
  while (!http.draining()) {
    std::chrono::milliseconds rest = chore_period;
    try {
      const bool more = co_await chore();
      if (more) rest = 0ms;
    } catch (const std::exception& error) {
      log(Level::Error, "chore_failed", {{"message", error.what()}});
      rest = respite;
    }
    co_await loop.pause(rest);
  }
}

Task<bool> beat(Audience& audience, Moment& last) {
  const Moment now = std::chrono::steady_clock::now();
  if (now - last < heartbeat_period) co_return false;
  last = now;
  audience.announce_to_all();
  co_return false;
}

Task<> reload(House& house, StoryFiles& files) {
  try {
    co_await house.publish(files.read());
  } catch (const std::exception& error) {
    house.refuse_edit(error.what());
  }
}

Task<bool> reload_if_edited(House& house, StoryFiles& files) {
  if (files.edited()) co_await reload(house, files);
  co_return false;
}

/// SIGHUP reads the story's files again, and any other of `signals` drains.
Task<> obey(asio::signal_set& signals, House& house, HttpServer& http, StoryFiles& files) {
  while (true) {
    const int number = co_await signals.async_wait(use_task);
    if (number != SIGHUP) break;
    log(Level::Info, "reloading");
    co_await reload(house, files);
  }
  log(Level::Info, "draining");
  http.drain();
}

Task<> serve(asio::signal_set& signals, House& house, HttpServer& http, StoryFiles& files) {
  Router router(house);
  Moment last_beat;
  std::vector<Task<>> chores;
  chores.push_back(http.serve([&](const HttpRequest& request) { return router.handle(request); },
                              [&](const HttpRequest&) { return house.options.max_body; }));
  chores.push_back(obey(signals, house, http, files));
  chores.push_back(repeat(house.loop, http, [&] { return house.evict_idle(); }));
  chores.push_back(repeat(house.loop, http, [&] { return wake_due(house); }));
  chores.push_back(repeat(house.loop, http, [&] { return beat(house.audience, last_beat); }));
  if (house.options.watch) chores.push_back(repeat(house.loop, http, [&] { return reload_if_edited(house, files); }));
  co_await run_together(house.loop, std::move(chores));
  co_await house.close();
}

}  // namespace

void run(Options options) {
  const Finally flushed(flush_log);
  const bool makes_token = options.admin_token.empty();
  if (makes_token) options.admin_token = make_token();
  check_admin_token(options.admin_token);
  // HTTP and the disk each keep a core busy.
  if (options.threads == 0) options.threads = std::max(std::thread::hardware_concurrency(), 3U) - 2;
  StoryFiles files(options);
  Edition edition = files.read();
  Loop loop;
  asio::signal_set signals(loop.executor(), SIGTERM, SIGINT, SIGHUP);
  const std::unique_ptr<HttpServer> http = HttpServer::listen(loop, options);
  House house(loop, options, std::move(edition));
  house.metrics.connections = [&] { return http->connections(); };

  // A token that was given stays out of the output.
  fmt::print("Serving at {}/{}\n", http->url(), makes_token ? "#token=" + options.admin_token : "");
  std::fflush(stdout);
  log(Level::Info, "listening", {{"url", http->url()}, {"flows", house.store->totals().flows}});
  loop.spawn(serve(signals, house, *http, files));
  loop.run();
  log(Level::Info, "stopped");
}

}  // namespace troupe::server
