#include "store/postgres/reader.hpp"

#include <algorithm>

#include <fmt/format.h>

#include <troupe/error.hpp>

#include "store/json_list.hpp"

namespace troupe::server {
namespace {

constexpr std::size_t reading_threads = 4;

// Goes round a query that gives `key` and `body`, and stops one row after the page's bytes, which are `$1`. No later
// body is even read from the disk.
#define TROUPE_FIRST_BYTES(query, key)                                           \
  "SELECT * FROM (SELECT *, coalesce(sum(length(body)) OVER (ORDER BY " key      \
  " ROWS BETWEEN UNBOUNDED PRECEDING AND 2 PRECEDING), 0) AS bytes FROM (" query \
  ") AS found"                                                                   \
  ") AS measured WHERE bytes < $1 ORDER BY " key

HistoryPage history_since(Sql& sql, WorldNumber world, std::optional<std::int64_t> after, std::int64_t horizon) {
  // A world's own events commit in order, so its stream need not wait for the other nodes' commits.
  const auto ends = sql.select(
      "SELECT last_position(), (SELECT position FROM history WHERE world = $1 AND $1 <> 0 "
      "ORDER BY world DESC, position DESC LIMIT 1)",
      {world});
  ends->next();
  HistoryPage page{.through = std::max(horizon, ends->number(1))};
  if (!after) return page;
  page.gap = gap_after(sql, world, *after, ends->number(0), page.through);
  const std::int64_t from = page.gap.value_or(*after);
  page.through = std::max(page.through, from);
  add_history(page,
              world == 0
                  ? sql.select(TROUPE_FIRST_BYTES("SELECT " TROUPE_HISTORY "WHERE position > $2 AND position <= $3 "
                                                  "ORDER BY position LIMIT $4 + 1",
                                                  "position"),
                               {page_bytes, from, page.through, history_rows})
                  : sql.select(TROUPE_FIRST_BYTES("SELECT " TROUPE_HISTORY "WHERE (world, position) > ($2, $3) "
                                                  "AND world <= $2 ORDER BY world, position LIMIT $4 + 1",
                                                  "position"),
                               {page_bytes, world, from, history_rows}));
  return page;
}

}  // namespace

std::string array_text(const std::vector<std::int64_t>& numbers) {
  return fmt::format("{{{}}}", fmt::join(numbers, ","));
}

PostgresReader::PostgresReader(const PostgresSession& session, Sees sees)
    : session_(session), sees_(sees), threads_(sees == Sees::OneMoment ? 1 : reading_threads) {}

std::unique_ptr<PostgresConnection> PostgresReader::take_connection(NodeNumber node) {
  std::unique_lock lock(mutex_);
  const NodeNumber before = std::exchange(idle_as_, node);
  if (before != node) idle_.clear();
  while (!idle_.empty()) {
    std::unique_ptr<PostgresConnection> connection = std::move(idle_.back());
    idle_.pop_back();
    if (connection->is_usable()) return connection;
  }
  lock.unlock();
  if (sees_ == Sees::OneMoment && before != 0)
    throw Error(ErrorCode::Io, session_.url.name + ": the connection was lost in the middle of a read; try again");
  std::unique_ptr<PostgresConnection> connection = session_.connect(node);
  if (sees_ == Sees::OneMoment) connection->script("BEGIN ISOLATION LEVEL REPEATABLE READ");
  return connection;
}

Task<> PostgresReader::run(Job job) {
  return run_on(threads_.get_executor(), [this, job = std::move(job)] {
    const NodeNumber node = session_.joined();
    std::unique_ptr<PostgresConnection> connection = take_connection(node);
    job(*connection);
    const std::scoped_lock lock(mutex_);
    if (idle_as_ == node) idle_.push_back(std::move(connection));
  });
}

Task<Totals> PostgresReader::totals() {
  return read<Totals>([](Sql& sql) { return *sql.select("SELECT * FROM counts")->first(totals_in); });
}

Task<Page<DueAlarm>> PostgresReader::due(WallTime now, std::vector<WorldNumber> except, std::int64_t limit) {
  return read<Page<DueAlarm>>([this, now, except = array_text(except), limit](Sql& sql) {
    return page_of(
        sql.select(
            "SELECT world, name, flow FROM alarms, LATERAL (SELECT name FROM worlds WHERE id = world LIMIT 1) AS w "
            "WHERE time <= $1 AND world <> ALL ($2::text::bigint[]) AND name <> '' AND $3 = coalesce(("
            "  SELECT node FROM leases JOIN nodes ON id = node WHERE leases.name = w.name), $3)"
            "ORDER BY time LIMIT $4 + 1",
            {now, except, session_.node.load(), limit}),
        limit, alarm_in);
  });
}

Task<std::vector<StoredHandle>> PostgresReader::living_handles(WorldNumber world, std::vector<Token> tokens) {
  return read<std::vector<StoredHandle>>([world, tokens = std::move(tokens)](Sql& sql) {
    const std::string wanted = list_text(tokens);
    return sql
        .select(
            "SELECT h.* FROM json_array_elements($2::text::json) AS token, LATERAL ("
            "  SELECT kind, id, recipe, announced FROM handles"
            "  WHERE world = $1 AND id = (token ->> 1)::bigint AND kind = token ->> 0 LIMIT 1) AS h",
            {world, wanted})
        ->all(handle_in);
  });
}

Task<Page<StoredTurn>> PostgresReader::turns(FlowNumber flow, std::int64_t depth, std::int64_t after,
                                             std::int64_t limit) {
  return read<Page<StoredTurn>>([=](Sql& sql) {
    return page_of(
        sql.select("WITH RECURSIVE f AS (SELECT latest, greatest($4, turn - $3) AS after FROM flows WHERE id = $2),"
                   "chain AS ("
                   "  SELECT turn, request, body, previous FROM f JOIN history ON position = latest WHERE turn > after"
                   "  UNION ALL SELECT h.turn, h.request, h.body, h.previous FROM f, chain"
                   "    JOIN history AS h ON h.position = chain.previous WHERE h.turn > after)" TROUPE_FIRST_BYTES(
                       "SELECT turn, request, body FROM chain UNION ALL "
                       "SELECT turn, request, body FROM transcripts WHERE flow = $2 AND turn > (SELECT after FROM f) "
                       "ORDER BY turn LIMIT $5 + 1",
                       "turn"),
                   {page_bytes, flow, depth, after, limit}),
        limit, turn_in, page_bytes);
  });
}

Task<HistoryPage> PostgresReader::history(WorldNumber world, std::optional<std::int64_t> after) {
  return read<HistoryPage>([=, this](Sql& sql) {
    // Before the moment that the rest sees, so that all the events up to it are there.
    const std::int64_t horizon = sql.select("SELECT horizon()")->first_number();
    if (world == 0 && !after) return HistoryPage{.through = horizon};
    if (sees_ == Sees::OneMoment) return history_since(sql, world, after, horizon);
    sql.select("BEGIN ISOLATION LEVEL REPEATABLE READ");
    HistoryPage page = history_since(sql, world, after, horizon);
    sql.select("COMMIT");
    return page;
  });
}

Task<std::optional<std::int64_t>> PostgresReader::deletion_after(std::string world, std::int64_t position) {
  return read<std::optional<std::int64_t>>([world = std::move(world), position](Sql& sql) {
    return sql
        .select(
            "SELECT position FROM history WHERE world = 0 AND position > $1 AND event = 'world_deleted' "
            "AND body = deletion_body($2) "
            "ORDER BY position DESC LIMIT 1",
            {position, world})
        ->first([](Rows& row) { return row.number(0); });
  });
}

}  // namespace troupe::server
