#include "server.hpp"

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <thread>

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/signal_set.hpp>
#include <boost/asio/use_future.hpp>
#include <fmt/core.h>

#include "admin_token.hpp"
#include "finally.hpp"
#include "log.hpp"
#include "routes/router.hpp"
#include "secrets.hpp"

namespace troupe::server {
namespace {

/// SIGHUP reads the story's files again, and any other of `signals` drains.
Task<> obey(asio::signal_set& signals, Service& service, HttpServer& http) {
  while (true) {
    const int number = co_await signals.async_wait(use_task);
    if (number != SIGHUP) break;
    log(Level::Info, "reloading");
    co_await service.reload_file();
  }
  log(Level::Info, "draining");
  http.keep_no_connections();
  co_await service.begin_stopping();
  // A server by itself is down until it has stopped, but a node has handed its worlds over.
  http.drain(std::chrono::seconds(service.context.leases.shared() ? 10 : 1));
}

Task<> serve(asio::signal_set& signals, Service& service, HttpServer& http) {
  Router router(service);
  std::vector<Task<>> parts;
  parts.push_back(http.serve([&](const HttpRequest& request) { return router.handle(request); },
                             [&](const HttpRequest& head) { return router.body_limit(head); }));
  parts.push_back(obey(signals, service, http));
  parts.push_back(service.run_chores());
  co_await run_together(service.context.loop, std::move(parts));
  co_await service.close();
}

/// Throws what the service's start does.
void start(Loop& loop, Service& service, std::string address) {
  std::future<void> started = asio::co_spawn(loop.executor(), service.start(std::move(address)), asio::use_future);
  loop.run();
  try {
    started.get();
  } catch (const Refusal& refusal) {
    throw Error(ErrorCode::Io, fmt::format("{}: {}", service.context.store->name(), refusal.what()));
  }
}

}  // namespace

void run(Options options) {
  const Finally flushed(flush_log);
  const bool makes_token = options.admin_token.empty();
  const std::optional<std::string> kept = makes_token ? kept_admin_token(options.database) : std::nullopt;
  if (makes_token) options.admin_token = kept.value_or(make_token());
  check_admin_token(options.admin_token);
  // HTTP and the disk each keep a core busy.
  if (options.threads == 0) options.threads = std::max(std::thread::hardware_concurrency(), 3U) - 2;
  Loop loop;
  asio::signal_set signals(loop.executor(), SIGTERM, SIGINT, SIGHUP);
  const std::unique_ptr<HttpServer> http = HttpServer::listen(loop, options);
  Service service(loop, options);
  service.context.metrics.connections = [&] { return http->connections(); };
  start(loop, service, service.context.leases.shared() ? http->advertised_url() : "");
  if (makes_token && !kept) keep_admin_token(options.database, options.admin_token);

  // A token that was given stays out of the output.
  fmt::print("Serving at {}/{}\n", http->url(), makes_token ? "#token=" + options.admin_token : "");
  std::fflush(stdout);
  log(Level::Info, "listening", {{"url", http->url()}, {"flows", service.context.committer.totals.flows}});
  loop.spawn(service.stay_joined());
  loop.spawn(serve(signals, service, *http));
  loop.run();
  log(Level::Info, "stopped");
}

}  // namespace troupe::server
