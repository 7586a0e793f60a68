#include "service.hpp"

#include <algorithm>

#include <boost/json.hpp>
#include <fmt/core.h>

#include "finally.hpp"
#include "log.hpp"
#include "secrets.hpp"
#include "worlds/trial_report.hpp"

namespace troupe::server {
namespace {

using namespace std::chrono_literals;

/// No chore sleeps for longer without looking whether the server is stopping.
constexpr auto longest_nap = 50ms;
constexpr auto rest_with_more_to_do = 2ms;
constexpr auto rest_after_failure = 1s;

/// Those that decide what a world does or keeps, and are no part of its story's version.
std::string flags_of_worlds(const Options& options) {
  const Limits& limits = options.limits;
  return fmt::format(
      "--history-hours {} --transcript-turns {} --max-flows {} --max-worlds {} --max-step-jumps {} "
      "--max-turn-bytes {} --max-flow-bytes {} --max-string-bytes {}{}",
      options.history_hours, options.transcript_turns, options.max_flows, options.max_worlds, limits.step_jumps,
      limits.output_bytes, limits.memory_bytes, limits.string_bytes, options.open ? " --open" : "");
}

/// For a chore that leaves nothing for later.
Task<bool> in_full(Task<> work) {
  co_await std::move(work);
  co_return false;
}

}  // namespace

Service::Service(Loop& loop, const Options& options)
    : file_(options),
      first_read_(options.story.empty() ? std::nullopt : std::optional(file_.read())),
      context(loop, options) {}

Task<> Service::start(std::string address) {
  Joining self{std::move(address), digest(context.options.admin_token), flags_of_worlds(context.options)};
  co_await context.leases.join(std::move(self));
  context.committer.totals = co_await context.store->totals();
  co_await context.catalog.load();
  if (first_read_) {
    StoryVersion version = *std::exchange(first_read_, std::nullopt);
    co_return co_await take_file(std::move(version));
  }
  if (context.catalog.stories().empty() && context.committer.totals.worlds > 0) {
    throw Error(ErrorCode::InvalidArgument,
                fmt::format("{} is from a Troupe that kept no stories in it; name its story's file this once",
                            context.store->name()));
  }
}

Task<> Service::take_file(StoryVersion version) {
  for (const Diagnostic& warning : version.story.warnings())
    log(Level::Warning, "story_warning", {{"message", to_string(warning)}});
  const std::string story(default_story);
  const VersionSource source = context.options.watch ? VersionSource::Request : VersionSource::CommandLine;
  const std::pair<VersionPtr, bool> added = co_await context.catalog.add(story, std::move(version), source);
  const VersionPtr& file = added.first;
  if (context.options.watch) {
    Activation activation{file->number, true, file->digest};
    co_return co_await activate(story, std::move(activation));
  }
  const StoredStory& stored = context.catalog.story(story);
  if (file->number != stored.active) {
    log(Level::Warning, "story_file_not_active",
        {{"file_version", file->number},
         {"version", stored.active},
         {"message", "the story has had this file before; to use it, activate its version by number"}});
  } else if (added.second && !stored.earlier.empty()) {
    co_await check_file_fits(file);
  }
}

Task<> Service::check_file_fits(VersionPtr file) {
  const std::string story(default_story);
  const std::int64_t activation = context.catalog.story(story).activation;
  const TrialReport report = co_await try_version(context, story, file, TrialExtent::Sample);
  if (!report.is_lossy()) co_return;
  lossy_file_activation_ = activation;
  log(Level::Warning, "story_file_lossy",
      {{"version", file->number},
       {"loss", report.first_loss()},
       {"message",
        "stored worlds are held back from this version, and new ones are made from it; if the file or the "
        "flags are a mistake, start again with the earlier ones"}});
}

void Service::note_new_world(const StoredWorld& world) const {
  if (world.story != default_story || world.judged != lossy_file_activation_ || world.judge_again) return;
  log(Level::Warning, "world_from_lossy_file", {{"world", world.name}, {"version", world.version}});
}

Task<> Service::activate(std::string story, Activation activation) {
  const bool of_default = story == default_story;
  co_await context.catalog.activate(std::move(story), std::move(activation));
  if (of_default) file_error_.clear();
  context.subscribers.notify_all();
}

Task<> Service::reload_file() {
  if (context.options.story.empty()) co_return;
  const Mutex::Lock lock = co_await reading_file_.lock();
  try {
    StoryVersion version = co_await run_on(context.background.get_executor(), [this] { return file_.read(); });
    co_await take_file(std::move(version));
    file_error_.clear();
  } catch (const std::exception& error) {
    file_error_ = error.what();
    refused_files_ = file_.texts();
    log(Level::Error, "story_refused", {{"message", file_error_}});
  }
  context.subscribers.notify_all();
}

boost::json::value Service::file_error() const {
  return file_error_.empty() ? boost::json::value() : boost::json::value(file_error_);
}

boost::json::value Service::refused_files() const {
  return file_error_.empty() ? boost::json::value() : boost::json::value_from(refused_files_);
}

Task<> Service::run_chores() {
  std::vector<Task<>> chores;
  const auto add = [&](std::chrono::milliseconds period, Chore chore) {
    chores.push_back(repeat(period, std::move(chore), context.stopping));
  };
  add(50ms, [this] { return evict(); });
  add(50ms, [this] { return waker.wake_due(); });
  add(250ms, [this] { return in_full(mover.settle_all()); });
  add(1s, [this] { return in_full(context.committer.tend()); });
  add(5s, [this] { return in_full(nudge_streams()); });
  if (context.options.watch) add(50ms, [this] { return in_full(watch_file()); });
  if (context.leases.shared()) {
    add(100ms, [this] { return in_full(follow_other_nodes()); });
    add(1s, [this] { return in_full(balancer.tidy()); });
    add(2s, [this] { return in_full(balancer.share_load()); });
  }
  co_await run_together(context.loop, std::move(chores));
  while (!waker.is_idle()) co_await context.loop.pause(rest_with_more_to_do);
}

Task<> Service::stay_joined() {
  if (!context.leases.shared()) co_return;
  std::vector<Task<>> chores;
  chores.push_back(repeat(Peers::check_period, [this] { return in_full(context.leases.renew()); }, closed_));
  chores.push_back(repeat(Peers::check_period, [this] { return in_full(check_peers()); }, closed_));
  co_await run_together(context.loop, std::move(chores));
  context.peers.close();
  co_await context.leases.leave();
}

Task<> Service::begin_stopping() {
  context.stopping = true;
  try {
    if (context.leases.shared()) co_await balancer.hand_over_all();
  } catch (const std::exception& error) {
    log(Level::Error, "handover_failed", {{"message", error.what()}});
  }
}

Task<> Service::close() {
  const Finally ended([&] { closed_ = true; });
  co_await worlds.close();
}

Task<> Service::repeat(std::chrono::milliseconds period, Chore chore, const bool& until) {
  std::string failure;  // One that goes on is logged once.
  while (!until) {
    std::chrono::milliseconds rest = period;
    try {
      const bool more = co_await chore();
      if (more) rest = rest_with_more_to_do;
      failure.clear();
    } catch (const std::exception& error) {
      if (std::exchange(failure, error.what()) != error.what())
        log(Level::Error, "chore_failed", {{"message", failure}});
      rest = rest_after_failure;
    }
    // By the clock, since each nap runs over on a busy machine.
    for (const Moment end = std::chrono::steady_clock::now() + rest; std::chrono::steady_clock::now() < end && !until;)
      co_await context.loop.pause(std::min(rest, longest_nap));
  }
}

Task<bool> Service::evict() { co_return worlds.evict_idle(); }

Task<> Service::watch_file() {
  if (!reading_file_.held() && file_.edited()) co_await reload_file();
}

/// That is when a quiet stream sends its heartbeat.
Task<> Service::nudge_streams() { co_return context.subscribers.notify_all(); }

Task<> Service::follow_other_nodes() {
  context.subscribers.notify_of_server();
  if (context.leases.node() != 0) co_await context.catalog.refresh();
}

Task<> Service::check_peers() { co_return context.peers.check(context.leases.node() != 0); }

void Service::write_metrics(Exposition& out) const {
  context.metrics.write(out);
  const Committer& committer = context.committer;
  out.counter("commits_total", "Transactions synced to the disk.", committer.commits);
  out.counter("failed_commits_total", "Transactions that could not be written.", committer.failed_commits);
  out.gauge("worlds_stored", "Worlds in the database.", committer.totals.worlds);
  out.gauge("flows_stored", "Flows in the database.", committer.totals.flows);
  out.gauge("handles_stored", "Handles that have not been collected.", committer.totals.handles);
  worlds.write_metrics(out);
  out.gauge("streams", "Open event streams.", context.subscribers.size());
  const Leases& leases = context.leases;
  if (!leases.shared()) return;
  out.gauge("nodes", "Servers that share the database, as this one last heard.", context.peers.size() + 1);
  out.gauge("leases", "Worlds that this server has.", leases.load());
  out.counter("leases_taken_total", "Leases that this server has taken.", leases.taken);
  out.counter("leases_lost_total", "Leases that ended without being handed over or released.", leases.lost);
  out.counter("forwarded_total", "Requests sent on to another server.", context.dispatcher.forwarded);
}

}  // namespace troupe::server
