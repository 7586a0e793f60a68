#include "context.hpp"

#include <algorithm>

#include "log.hpp"
#include "store/postgres/url.hpp"

namespace troupe::server {
namespace {

constexpr WallTime hour = 3'600'000;

std::unique_ptr<Store> open_store(const Options& options) {
  const Retention retention{static_cast<WallTime>(options.history_hours * hour), 24 * hour, options.transcript_turns};
  return is_url(options.database) ? Store::open_postgres(options.database, retention)
                                  : Store::open_sqlite(options.database, retention);
}

RuntimeOptions runtime_with(unsigned threads) {
  return {.threads = threads,
          .on_error = [](std::string_view message) { log(Level::Error, "runtime", {{"message", message}}); }};
}

}  // namespace

Context::Context(Loop& loop, const Options& options)
    : loop(loop),
      options(options),
      store(open_store(options)),
      peers(loop),
      leases(loop, store->leases(), peers),
      dispatcher(loop, leases, peers),
      committer(loop, *store,
                [this](const Changes& changes) {
                  metrics.turns += changes.history.size() - std::ranges::count(changes.history, 0, &HistoryEvent::flow);
                  subscribers.notify(changes);
                }),
      catalog(*store, committer, leases, subscribers, background),
      runtime(runtime_with(options.threads)),
      trial_runtime(runtime_with(1)) {}

HttpRequest Context::admin_request(std::string method, std::string world) const {
  return {.method = std::move(method),
          .path = {"v1", "worlds", std::move(world)},
          .authorization = "Bearer " + options.admin_token};
}

}  // namespace troupe::server
