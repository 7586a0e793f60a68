#include "store/sqlite/reader.hpp"

#include <algorithm>

#include "finally.hpp"
#include "store/json_list.hpp"

namespace troupe::server {
namespace {

/// The positions of those of a flow's turns after that one which are still in the history, latest first.
std::vector<std::int64_t> turn_positions(Sql& sql, FlowNumber flow, std::int64_t after) {
  return sql
      .select(
          "WITH RECURSIVE chain (position, previous) AS ("
          "  SELECT 0, latest FROM flows WHERE id = $1"
          "  UNION ALL SELECT h.position, h.previous FROM chain JOIN history AS h ON h.position = chain.previous"
          "    WHERE turn > $2)"
          "SELECT position FROM chain WHERE position <> 0",
          {flow, after})
      ->numbers();
}

}  // namespace

Totals read_totals(Sql& sql) { return *sql.select("SELECT worlds, flows, handles FROM totals")->first(totals_in); }

SqliteReader::SqliteReader(const std::filesystem::path& path, Sees sees) : database_(path, SQLITE_OPEN_READONLY) {
  if (sees == Sees::OneMoment) database_.run("BEGIN");
}

Task<> SqliteReader::run(Job job) {
  return run_on(thread_.get_executor(), [this, job = std::move(job)] {
    database_.run("SAVEPOINT reading");
    const Finally ended([&] { database_.try_script("RELEASE reading"); });
    job(database_);
  });
}

// A query here needs no `LIMIT`, since it is only run as far as its page goes.

Task<Totals> SqliteReader::totals() { return read<Totals>(read_totals); }

Task<Page<DueAlarm>> SqliteReader::due(WallTime now, std::vector<WorldNumber> except, std::int64_t limit) {
  return read<Page<DueAlarm>>([now, except = list_text(except), limit](Sql& sql) {
    return page_of(sql.select("SELECT world, name, flow FROM alarms CROSS JOIN worlds ON id = world WHERE time <= $1 "
                              "AND world NOT IN (SELECT value FROM json_each($2)) AND name NOT NULL ORDER BY time",
                              {now, except}),
                   limit, alarm_in);
  });
}

Task<std::vector<StoredHandle>> SqliteReader::living_handles(WorldNumber world, std::vector<Token> tokens) {
  return read<std::vector<StoredHandle>>([world, tokens = std::move(tokens)](Sql& sql) {
    std::vector<StoredHandle> found;
    for (const auto& [kind, id] : tokens) {
      const auto row =
          sql.select("SELECT kind, id, recipe, announced FROM handles WHERE world = $1 AND id = $2 AND kind = $3",
                     {world, id, kind});
      if (row->next()) found.push_back(handle_in(*row));
    }
    return found;
  });
}

Task<Page<StoredTurn>> SqliteReader::turns(FlowNumber flow, std::int64_t depth, std::int64_t after,
                                           std::int64_t limit) {
  return read<Page<StoredTurn>>([=](Sql& sql) {
    const std::int64_t from =
        std::max(after, sql.select("SELECT turn FROM flows WHERE id = $1", {flow})->first_number() - depth);
    Page<StoredTurn> page =
        page_of(sql.select("SELECT turn, request, body FROM transcripts WHERE flow = $1 AND turn > $2 ORDER BY turn",
                           {flow, from}),
                limit, turn_in, page_bytes);
    if (page.more) return page;
    std::int64_t bytes = 0;
    std::vector<std::int64_t> positions = turn_positions(sql, flow, from);
    std::ranges::reverse(positions);
    for (const std::int64_t position : positions) {
      page.more = std::ssize(page.items) == limit || bytes >= page_bytes;
      if (page.more) break;
      page.items.push_back(
          *sql.select("SELECT turn, request, body FROM history WHERE position = $1", {position})->first(turn_in));
      bytes += std::ssize(page.items.back().body);
    }
    return page;
  });
}

Task<HistoryPage> SqliteReader::history(WorldNumber world, std::optional<std::int64_t> after) {
  return read<HistoryPage>([=](Sql& sql) {
    HistoryPage page{.through = sql.select("SELECT last_position FROM totals")->first_number()};
    if (!after) return page;
    page.gap = gap_after(sql, world, *after, page.through, page.through);
    const std::int64_t from = page.gap.value_or(*after);
    add_history(page, world == 0
                          ? sql.select("SELECT " TROUPE_HISTORY "WHERE position > $1 ORDER BY position", {from})
                          : sql.select("SELECT " TROUPE_HISTORY "WHERE world = $1 AND position > $2 ORDER BY position",
                                       {world, from}));
    return page;
  });
}

Task<std::optional<std::int64_t>> SqliteReader::deletion_after(std::string world, std::int64_t position) {
  return read<std::optional<std::int64_t>>([world = std::move(world), position](Sql& sql) {
    return sql
        .select(
            "SELECT position FROM history WHERE world = 0 AND position > $1 AND event = 'world_deleted' "
            "AND body ->> 'world' = $2 ORDER BY position DESC",
            {position, world})
        ->first([](Rows& row) { return row.number(0); });
  });
}

}  // namespace troupe::server
