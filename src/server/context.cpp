#include "context.hpp"

#include <algorithm>

#include "log.hpp"

namespace troupe::server {
namespace {

constexpr WallTime hour = 3'600'000;

Retention retention_in(const Options& options) {
  return {static_cast<WallTime>(options.history_hours * hour), 24 * hour, options.transcript_turns};
}

RuntimeOptions runtime_with(unsigned threads) {
  return {.threads = threads,
          .on_error = [](std::string_view message) { log(Level::Error, "runtime", {{"message", message}}); }};
}

}  // namespace

Context::Context(Loop& loop, const Options& options)
    : loop(loop),
      options(options),
      store(Store::open_sqlite(options.database, retention_in(options))),
      committer(loop, *store,
                [this](const Changes& changes) {
                  metrics.turns += changes.history.size() - std::ranges::count(changes.history, 0, &HistoryEvent::flow);
                  subscribers.notify(changes);
                }),
      catalog(*store, committer, background),
      runtime(runtime_with(options.threads)),
      trial_runtime(runtime_with(1)) {}

}  // namespace troupe::server
