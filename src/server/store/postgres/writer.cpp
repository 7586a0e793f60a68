#include "store/postgres/writer.hpp"

#include <algorithm>
#include <array>
#include <thread>

#include <fmt/core.h>

#include "finally.hpp"
#include "log.hpp"
#include "store/postgres/reader.hpp"

namespace troupe::server {
namespace {

/// Upkeep is due after either of these.
constexpr std::chrono::milliseconds upkeep_period{250};
constexpr std::int64_t rows_between_upkeeps = 256;
/// How long the requests of a commit whose answer was lost wait for the database to say what became of it.
constexpr std::chrono::seconds look_up_time{3};
constexpr std::chrono::milliseconds look_up_rest{100};

bool deletes(const Changes* changes) {
  return changes->deleted || std::ranges::any_of(changes->flows, [](const auto& flow) { return flow.second.deleted; });
}

}  // namespace

PostgresWriter::PostgresWriter(PostgresSession& session, NodeNumber node, const Retention& retention)
    : session_(session), node_(node), retention_(retention), connection_(session.connect(node)) {
  // Upkeep finds a connection's counts of picks by its row of tallies.
  connection_->script(
      fmt::format("SET application_name = 'troupe node {}';"
                  "INSERT INTO tallies (worlds, flows, handles) VALUES (0, 0, 0) ON CONFLICT DO NOTHING",
                  node));
}

Committed PostgresWriter::commit(const std::vector<const Changes*>& batch) {
  const Finally checked([&] {
    if (!connection_->is_open()) session_.end(node_);
  });
  Committed committed;
  if (batch.empty()) {
    keep_up(committed);
  } else {
    committed = write(batch);
    try {
      const bool due = std::chrono::steady_clock::now() >= upkeep_due_ || added_ >= rows_between_upkeeps;
      if (due || std::ranges::any_of(batch, deletes)) keep_up(committed);
    } catch (const Error& error) {
      log(Level::Error, "upkeep_failed", {{"message", error.what()}});
    }
  }
  committed.totals = totals_;
  return committed;
}

Committed PostgresWriter::write(std::vector<const Changes*> batch) {
  std::vector<Epoch> epochs;
  std::int64_t positions = 0;
  for (const Changes* changes : batch) {
    if (changes->epoch != 0) epochs.push_back(changes->epoch);
    positions += CommitStatements::positions_needed(*changes);
    added_ += std::ssize(changes->history) + std::ssize(changes->receipts);
  }
  const std::string wanted = array_text(epochs);
  connection_->queue("BEGIN");
  connection_->queue("UPDATE commits SET number = $2, time = now() WHERE node = $1",
                     std::array<SqlArgument, 2>{node_, ++commits_});
  connection_->queue("SELECT hold_epochs($1::text::bigint[])", std::array<SqlArgument, 1>{wanted});
  connection_->queue("SELECT take_positions($1)", std::array<SqlArgument, 1>{positions});
  std::vector<PostgresRows> begun = connection_->flush();

  Committed committed;
  const std::vector<Epoch> held = begun[2].numbers();
  committed.refused.insert(epochs.begin(), epochs.end());
  for (const Epoch epoch : held) committed.refused.erase(epoch);
  std::erase_if(batch, [&](const Changes* changes) { return committed.refused.contains(changes->epoch); });
  try {
    statements_.queue_on(*connection_, batch, begun[3].numbers());
    connection_->queue("SELECT * FROM counts");
    connection_->queue("COMMIT");
    std::vector<PostgresRows> written = connection_->flush();
    totals_ = *written[written.size() - 2].first(totals_in);
  } catch (const Error&) {
    if (connection_->is_open() || !look_up_commit()) throw;
  }
  return committed;
}

/// The commit locked its row before it could be lost, so this waits for it to end one way or the other. It is a write,
/// so that with synchronous replication it also waits until the standby has that commit.
bool PostgresWriter::look_up_commit() {
  const Moment deadline = std::chrono::steady_clock::now() + look_up_time;
  while (true) {
    try {
      PostgresConnection other(session_.url, {look_up_time});
      other.select("SELECT stop_writer($1)", {node_});
      const auto last = other.select("UPDATE commits SET time = now() WHERE node = $1 RETURNING number", {node_});
      if (!last->next()) throw Error(ErrorCode::Io, session_.url.name + " has no record of this server's commits");
      const bool committed = last->number(0) == commits_;
      log(Level::Warning, "commit_looked_up", {{"committed", committed}});
      return committed;
    } catch (const Error& error) {
      if (std::chrono::steady_clock::now() >= deadline) throw OutcomeUnknown(ErrorCode::Io, error.what());
    }
    std::this_thread::sleep_for(look_up_rest);
  }
}

void PostgresWriter::keep_up(Committed& committed) {
  connection_->queue("SELECT * FROM keep_up($1, $2, $3, $4)",
                     std::array<SqlArgument, 4>{retention_.history, retention_.receipts, retention_.transcript_turns,
                                                std::exchange(added_, 0)});
  connection_->queue("SELECT * FROM counts");
  std::vector<PostgresRows> results = connection_->flush();
  results[0].next();
  committed.erasing = results[0].flag(0);
  committed.upkeep = results[0].flag(1);
  totals_ = *results[1].first(totals_in);
  upkeep_due_ = committed.upkeep ? Moment() : std::chrono::steady_clock::now() + upkeep_period;
}

}  // namespace troupe::server
