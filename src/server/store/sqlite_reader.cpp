#include "store/sqlite_reader.hpp"

#include <algorithm>

#include <boost/json.hpp>

#include "finally.hpp"

namespace troupe::server {
namespace {

/// A page ends with the row that takes it past this many bytes. A stream whose client does not read holds one page.
constexpr std::size_t page_bytes = 64 << 10;
/// The same for rows that go to no stream.
constexpr std::size_t long_page_bytes = 1 << 20;
constexpr std::int64_t history_rows = 1000;

// Each query's columns begin with one of these lists, which the function of the same name reads.
#define TROUPE_WORLD                                                                                              \
  "SELECT id, name, story, version, places, open, judged, obstacle_flow, obstacle, judge_again, converting FROM " \
  "worlds "
#define TROUPE_SUMMARY "SELECT id, key, status, turn, version, places FROM flows "
#define TROUPE_HANDLE "SELECT kind, id, recipe, announced FROM handles "
#define TROUPE_LATEST_TURN "flows.turn, coalesce(h.request, t.request), coalesce(h.body, t.body) "
#define TROUPE_JOIN_LATEST_TURN                                                                                 \
  "LEFT JOIN history AS h ON h.position = latest LEFT JOIN transcripts AS t ON t.flow = flows.id AND t.turn = " \
  "flows.turn "
#define TROUPE_FLOW                                                                                               \
  "SELECT id, key, digests, status, flows.version, flows.places, flows.tokens, flows.save, e.version, e.places, " \
  "e.tokens, e.save, e.flow, id IN (SELECT flow FROM alarms), " TROUPE_LATEST_TURN                                \
  "FROM flows LEFT JOIN earlier_saves AS e ON e.flow = id " TROUPE_JOIN_LATEST_TURN

template <class T>
std::vector<T> json_list(const std::string& text) {
  return text == "[]" ? std::vector<T>() : boost::json::value_to<std::vector<T>>(boost::json::parse(text));
}

Saved saved_at(Rows& row, int column) { return {row.text(column + 1), json_list<Token>(row.text(column))}; }
Author author_at(Rows& row, int column) { return {row.number(column), row.text(column + 1)}; }
FlowSave flow_save_at(Rows& row, int column) { return {author_at(row, column), saved_at(row, column + 2)}; }
StoredTurn turn_at(Rows& row, int column) { return {row.number(column), row.text(column + 1), row.text(column + 2)}; }

StoredWorld world_in(Rows& row) {
  StoredWorld world{row.number(0), row.text(1), row.text(2), row.number(3), row.text(4), row.flag(5), row.number(6)};
  if (std::string reason = row.text(8); !reason.empty()) world.obstacle = {row.number(7), std::move(reason)};
  world.judge_again = row.flag(9);
  world.converting = row.flag(10);
  return world;
}

FlowSummary summary_in(Rows& row) {
  return {row.number(0), row.text(1), row.text(2), row.number(3), author_at(row, 4)};
}
StoredHandle handle_in(Rows& row) { return {{row.text(0), row.number(1)}, row.text(2), row.flag(3)}; }
StoredVersion version_in(Rows& row) { return {row.text(0), row.number(1), row.text(2), row.number(3), row.text(4)}; }

StoredFlow flow_in(Rows& row) {
  StoredFlow flow{row.number(0), {row.text(1), row.text(2)}, row.text(3), turn_at(row, 14), flow_save_at(row, 4)};
  if (row.flag(12)) flow.earlier = flow_save_at(row, 8);
  flow.has_alarm = row.flag(13);
  return flow;
}

/// The query needs no `LIMIT`, since it is only run as far as the page goes.
template <class Read, class T = std::invoke_result_t<Read, Rows&>>
Page<T> page_of(Rows rows, std::int64_t limit, Read read, std::size_t bytes = long_page_bytes) {
  Page<T> page;
  while ((page.more = rows.next()) && std::ssize(page.items) < limit && rows.bytes_read() < bytes)
    page.items.push_back(read(rows));
  return page;
}

/// The positions of those of a flow's turns after that one which are still in the history, latest first.
std::vector<std::int64_t> turn_positions(Database& database, FlowNumber flow, std::int64_t after) {
  return database
      .query(
          "WITH RECURSIVE chain (position, previous) AS ("
          "  SELECT 0, latest FROM flows WHERE id = ?"
          "  UNION ALL SELECT h.position, h.previous FROM chain JOIN history AS h ON h.position = chain.previous"
          "    WHERE turn > ?)"
          "SELECT position FROM chain WHERE position <> 0",
          flow, after)
      .all([](Rows& row) { return row.number(0); });
}

/// Where a reader must go on from, if it is at a position that the history no longer follows on from.
std::optional<std::int64_t> gap_after(Database& database, WorldNumber world, std::int64_t after, std::int64_t last) {
  const std::int64_t forgotten = world == 0 ? database.number("SELECT forgotten FROM totals")
                                            : database.number("SELECT forgotten FROM worlds WHERE id = ?", world);
  if (after < forgotten) return forgotten;
  if (after > last) return last;
  return database.query("SELECT after FROM skipped_positions WHERE after < ?1 AND ?1 < before", after)
      .first([&](Rows& row) { return std::max(row.number(0), forgotten); });
}

// What has been deleted, and not yet erased, has no name.
#define TROUPE_HISTORY                                                                                                \
  "SELECT position, name, iif((world = 0 OR name NOT NULL) AND (flow = 0 OR flow IN (SELECT id FROM flows)), event, " \
  "''), "                                                                                                             \
  "body FROM history LEFT JOIN worlds ON id = world "

HistoryPage read_history(Database& database, WorldNumber world, std::optional<std::int64_t> after) {
  HistoryPage page{.through = database.number("SELECT last_position FROM totals")};
  if (!after) return page;
  page.gap = gap_after(database, world, *after, page.through);
  const std::int64_t from = page.gap.value_or(*after);
  Page<HistoryPage::Item> rows = page_of(
      world == 0 ? database.query(TROUPE_HISTORY "WHERE position > ? ORDER BY position", from)
                 : database.query(TROUPE_HISTORY "WHERE world = ? AND position > ? ORDER BY position", world, from),
      history_rows, [](Rows& row) { return HistoryPage::Item{row.number(0), row.text(1), row.text(2), row.text(3)}; },
      page_bytes);
  page.more = rows.more;
  if (page.more) page.through = rows.items.back().position;
  page.items = std::move(rows.items);
  std::erase_if(page.items, [](const HistoryPage::Item& item) { return item.name.empty(); });
  return page;
}

}  // namespace

Totals read_totals(Database& database) {
  return *database.query("SELECT worlds, flows, handles FROM totals").first([](Rows& row) {
    return Totals{row.number(0), row.number(1), row.number(2)};
  });
}

SqliteReader::SqliteReader(const std::filesystem::path& path, Sees sees) : database_(path, SQLITE_OPEN_READONLY) {
  if (sees == Sees::OneMoment) database_.run("BEGIN");
}

template <class Query>
Task<std::invoke_result_t<Query, Database&>> SqliteReader::read(Query query) {
  return run_on(thread_.get_executor(), [this, query = std::move(query)] {
    database_.run("SAVEPOINT reading");
    const Finally ended([&] { database_.try_script("RELEASE reading"); });
    return query(database_);
  });
}

Task<Totals> SqliteReader::totals() { return read(read_totals); }

Task<std::optional<Receipt>> SqliteReader::receipt(std::string id) {
  return read([id = std::move(id)](Database& database) {
    return database.query("SELECT fingerprint, salt, status, body FROM receipts WHERE id = ?", id)
        .first([&](Rows& row) {
          return Receipt{id, row.text(0), row.text(1), static_cast<unsigned>(row.number(2)), row.text(3)};
        });
  });
}

Task<std::vector<StoredStory>> SqliteReader::stories() {
  return read([](Database& database) {
    return database.query("SELECT * FROM stories").all([](Rows& row) {
      return StoredStory{
          row.text(0), row.number(1), row.number(2), json_list<VersionNumber>(row.text(3)),  row.number(4),
          row.flag(5), row.number(6), row.text(7),   json_list<FileActivations>(row.text(8))};
    });
  });
}

Task<std::optional<StoredVersion>> SqliteReader::version(std::string story, VersionNumber number) {
  return read([story = std::move(story), number](Database& database) {
    return database.query("SELECT * FROM versions WHERE story = ? AND number = ?", story, number).first(version_in);
  });
}

Task<std::optional<VersionNumber>> SqliteReader::version_with_digest(std::string story, std::string digest) {
  return read([story = std::move(story), digest = std::move(digest)](Database& database) {
    return database.query("SELECT number FROM versions WHERE story = ? AND digest = ?", story, digest)
        .first([](Rows& row) { return row.number(0); });
  });
}

Task<Page<StoredVersion>> SqliteReader::versions(std::string story, VersionNumber after, std::int64_t limit) {
  return read([story = std::move(story), after, limit](Database& database) {
    return page_of(
        database.query(
            "SELECT story, number, digest, created, '' FROM versions WHERE story = ? AND number > ? ORDER BY number",
            story, after),
        limit, version_in);
  });
}

Task<std::optional<std::string>> SqliteReader::places(std::string digest) {
  return read([digest = std::move(digest)](Database& database) {
    return database.query("SELECT places FROM places WHERE digest = ?", digest).first([](Rows& row) {
      return row.text(0);
    });
  });
}

Task<std::map<std::string, std::int64_t>> SqliteReader::picks(std::string story) {
  return read([story = std::move(story)](Database& database) {
    std::map<std::string, std::int64_t> counts;
    for (Rows row = database.query("SELECT choice, count FROM picks WHERE story = ?", story); row.next();)
      counts.emplace(row.text(0), row.number(1));
    return counts;
  });
}

Task<std::optional<StoredWorld>> SqliteReader::world(std::string name) {
  return read([name = std::move(name)](Database& database) {
    return database.query(TROUPE_WORLD "WHERE name = ?", name).first(world_in);
  });
}

Task<Page<StoredWorld>> SqliteReader::worlds(std::string after, std::int64_t limit) {
  return read([after = std::move(after), limit](Database& database) {
    return page_of(database.query(TROUPE_WORLD "WHERE name > ? ORDER BY name", after), limit, world_in);
  });
}

Task<Page<StoredWorld>> SqliteReader::worlds_of(std::string story, WorldNumber after, std::int64_t limit) {
  return read([story = std::move(story), after, limit](Database& database) {
    return page_of(database.query(TROUPE_WORLD
                                  "INDEXED BY worlds_by_story WHERE story = ? AND id > ? AND name NOT NULL ORDER BY id",
                                  story, after),
                   limit, world_in);
  });
}

Task<Page<StoredWorld>> SqliteReader::unsettled_worlds(WorldNumber after, std::int64_t limit) {
  return read([=](Database& database) {
    return page_of(
        database.query(TROUPE_WORLD "INDEXED BY worlds_unsettled "
                                    "WHERE (judge_again OR converting) AND id > ? AND name NOT NULL ORDER BY id",
                       after),
        limit, world_in);
  });
}

Task<std::int64_t> SqliteReader::worlds_behind(std::string story, VersionNumber version) {
  return read([story = std::move(story), version](Database& database) {
    return database.number("SELECT count(*) FROM worlds WHERE story = ? AND version <> ? AND name NOT NULL", story,
                           version);
  });
}

Task<Entries> SqliteReader::entries(WorldNumber world) {
  return read([=](Database& database) {
    Entries found;
    for (Rows row = database.query("SELECT name, tokens, save FROM entries WHERE world = ?", world); row.next();)
      found.emplace(row.text(0), saved_at(row, 1));
    return found;
  });
}

Task<std::optional<FlowIdentity>> SqliteReader::identity(std::string world, FlowNumber flow) {
  return read([world = std::move(world), flow](Database& database) {
    return database
        .query("SELECT key, digests FROM flows JOIN worlds ON worlds.id = world WHERE flows.id = ? AND name = ?", flow,
               world)
        .first([](Rows& row) { return FlowIdentity{row.text(0), row.text(1)}; });
  });
}

Task<std::optional<StoredFlow>> SqliteReader::flow(WorldNumber world, FlowNumber flow) {
  return read([=](Database& database) {
    return database.query(TROUPE_FLOW "WHERE id = ? AND flows.world = ?", flow, world).first(flow_in);
  });
}

Task<bool> SqliteReader::is_unresumable(FlowNumber flow) {
  return read([=](Database& database) {
    return database.number("SELECT status = 'unresumable' FROM flows WHERE id = ?", flow) != 0;
  });
}

Task<std::optional<FlowSummary>> SqliteReader::flow_with_key(WorldNumber world, std::string key) {
  return read([world, key = std::move(key)](Database& database) {
    return database.query(TROUPE_SUMMARY "WHERE world = ? AND key = ? AND key <> ''", world, key).first(summary_in);
  });
}

Task<Page<FlowSummary>> SqliteReader::summaries(WorldNumber world, FlowNumber after, std::int64_t limit) {
  return read([=](Database& database) {
    return page_of(database.query(TROUPE_SUMMARY "WHERE world = ? AND id > ? ORDER BY id", world, after), limit,
                   summary_in);
  });
}

Task<Page<StoredFlow>> SqliteReader::flows(WorldNumber world, FlowNumber after, std::int64_t limit) {
  return read([=](Database& database) {
    return page_of(database.query(TROUPE_FLOW "WHERE flows.world = ? AND id > ? ORDER BY id", world, after), limit,
                   flow_in);
  });
}

Task<Page<WaitingCall>> SqliteReader::calls(FlowNumber after, std::int64_t limit) {
  return read([=](Database& database) {
    return page_of(
        database.query(
            "SELECT name, flows.id, key, " TROUPE_LATEST_TURN
            "FROM flows INDEXED BY flows_waiting CROSS JOIN worlds ON worlds.id = flows.world " TROUPE_JOIN_LATEST_TURN
            "WHERE status = 'waiting' AND flows.id > ? AND name NOT NULL ORDER BY flows.id",
            after),
        limit, [](Rows& row) { return WaitingCall{row.text(0), row.number(1), row.text(2), turn_at(row, 3)}; });
  });
}

Task<Page<DueAlarm>> SqliteReader::due(WallTime now, std::vector<WorldNumber> except, std::int64_t limit) {
  return read([now, except = boost::json::serialize(boost::json::value_from(except)), limit](Database& database) {
    return page_of(
        database.query("SELECT world, name, flow FROM alarms CROSS JOIN worlds ON id = world WHERE time <= ? "
                       "AND world NOT IN (SELECT value FROM json_each(?)) AND name NOT NULL ORDER BY time",
                       now, except),
        limit, [](Rows& row) { return DueAlarm{row.number(0), row.text(1), row.number(2)}; });
  });
}

Task<std::vector<StoredHandle>> SqliteReader::handles(WorldNumber world, std::vector<Token> tokens) {
  return read([world, tokens = std::move(tokens)](Database& database) {
    std::vector<StoredHandle> found;
    for (const auto& [kind, id] : tokens) {
      if (Rows row = database.query(TROUPE_HANDLE "WHERE world = ? AND id = ? AND kind = ?", world, id, kind);
          row.next())
        found.push_back(handle_in(row));
    }
    return found;
  });
}

Task<Page<StoredHandle>> SqliteReader::handles(WorldNumber world, std::int64_t after_id, std::int64_t limit) {
  return read([=](Database& database) {
    return page_of(database.query(TROUPE_HANDLE "WHERE world = ? AND id > ? ORDER BY id", world, after_id), limit,
                   handle_in);
  });
}

Task<Page<StoredTurn>> SqliteReader::turns(FlowNumber flow, std::int64_t depth, std::int64_t after,
                                           std::int64_t limit) {
  return read([=](Database& database) {
    const std::int64_t from = std::max(after, database.number("SELECT turn FROM flows WHERE id = ?", flow) - depth);
    const auto turn_in = [](Rows& row) { return turn_at(row, 0); };
    Page<StoredTurn> page =
        page_of(database.query("SELECT turn, request, body FROM transcripts WHERE flow = ? AND turn > ? ORDER BY turn",
                               flow, from),
                limit, turn_in, page_bytes);
    if (page.more) return page;
    std::size_t bytes = 0;
    std::vector<std::int64_t> positions = turn_positions(database, flow, from);
    std::ranges::reverse(positions);
    for (const std::int64_t position : positions) {
      page.more = std::ssize(page.items) == limit || bytes >= page_bytes;
      if (page.more) break;
      page.items.push_back(
          *database.query("SELECT turn, request, body FROM history WHERE position = ?", position).first(turn_in));
      bytes += page.items.back().body.size();
    }
    return page;
  });
}

Task<HistoryPage> SqliteReader::history(WorldNumber world, std::optional<std::int64_t> after) {
  return read([=](Database& database) { return read_history(database, world, after); });
}

Task<std::optional<std::int64_t>> SqliteReader::deletion_after(std::string world, std::int64_t position) {
  return read([world = std::move(world), position](Database& database) {
    return database
        .query(
            "SELECT position FROM history WHERE world = 0 AND position > ? AND event = 'world_deleted' "
            "AND body ->> 'world' = ? ORDER BY position DESC",
            position, world)
        .first([](Rows& row) { return row.number(0); });
  });
}

}  // namespace troupe::server
