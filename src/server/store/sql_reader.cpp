#include "store/sql_reader.hpp"

#include <algorithm>

#include "store/json_list.hpp"

namespace troupe::server {
namespace {

// Each query's columns begin with one of these lists, which the function of the same name reads.
#define TROUPE_WORLD                                                                                              \
  "SELECT id, name, story, version, places, open, judged, obstacle_flow, obstacle, judge_again, converting FROM " \
  "worlds "
#define TROUPE_SUMMARY "SELECT id, key, status, turn, version, places FROM flows "
#define TROUPE_LATEST_TURN "flows.turn, coalesce(h.request, t.request), coalesce(h.body, t.body) "
#define TROUPE_JOIN_LATEST_TURN                                                                                 \
  "LEFT JOIN history AS h ON h.position = latest LEFT JOIN transcripts AS t ON t.flow = flows.id AND t.turn = " \
  "flows.turn "
#define TROUPE_FLOW                                                                                               \
  "SELECT id, key, digests, status, flows.version, flows.places, flows.tokens, flows.save, e.version, e.places, " \
  "e.tokens, e.save, e.flow, (SELECT 1 FROM alarms WHERE alarms.flow = id), language, " TROUPE_LATEST_TURN        \
  "FROM flows LEFT JOIN earlier_saves AS e ON e.flow = id " TROUPE_JOIN_LATEST_TURN

// A page by id says `world IN ($1, $1)` and `ORDER BY world, id`. Given `=`, PostgreSQL would go through the rows of
// every world in the order of their ids, if most are in one.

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
StoredVersion version_in(Rows& row) { return {row.text(0), row.number(1), row.text(2), row.number(3), row.text(4)}; }

StoredFlow flow_in(Rows& row) {
  StoredFlow flow{
      row.number(0), {row.text(1), row.text(2), row.text(14)}, row.text(3), turn_at(row, 15), flow_save_at(row, 4)};
  if (row.flag(12)) flow.earlier = flow_save_at(row, 8);
  flow.has_alarm = row.flag(13);
  return flow;
}

}  // namespace

StoredTurn turn_in(Rows& row) { return turn_at(row, 0); }
StoredHandle handle_in(Rows& row) { return {{row.text(0), row.number(1)}, row.text(2), row.flag(3)}; }
DueAlarm alarm_in(Rows& row) { return {row.number(0), row.text(1), row.number(2)}; }
Totals totals_in(Rows& row) { return {row.number(0), row.number(1), row.number(2)}; }

std::optional<std::int64_t> gap_after(Sql& sql, WorldNumber world, std::int64_t after, std::int64_t last,
                                      std::int64_t reached) {
  const std::int64_t forgotten = (world == 0 ? sql.select("SELECT forgotten FROM totals")
                                             : sql.select("SELECT forgotten FROM worlds WHERE id = $1", {world}))
                                     ->first_number();
  if (after < forgotten) return forgotten;
  if (after > last) return reached;
  return sql.select("SELECT after FROM skipped_positions WHERE after < $1 AND $1 < before", {after})
      ->first([&](Rows& row) { return std::max(row.number(0), forgotten); });
}

void add_history(HistoryPage& page, const std::unique_ptr<Rows>& rows) {
  Page<HistoryPage::Item> found = page_of(
      rows, history_rows,
      [](Rows& row) { return HistoryPage::Item{row.number(0), row.text(1), row.text(2), row.text(3)}; }, page_bytes);
  page.more = found.more;
  if (page.more) page.through = found.items.back().position;
  page.items = std::move(found.items);
  std::erase_if(page.items, [](const HistoryPage::Item& item) { return item.name.empty(); });
}

Task<std::optional<Receipt>> SqlReader::receipt(std::string id) {
  return read<std::optional<Receipt>>([id = std::move(id)](Sql& sql) {
    return sql.select("SELECT fingerprint, salt, status, body FROM receipts WHERE id = $1", {id})
        ->first([&](Rows& row) {
          return Receipt{id, row.text(0), row.text(1), static_cast<unsigned>(row.number(2)), row.text(3)};
        });
  });
}

Task<std::vector<StoredStory>> SqlReader::stories() {
  return read<std::vector<StoredStory>>([](Sql& sql) {
    return sql.select("SELECT * FROM stories")->all([](Rows& row) {
      return StoredStory{
          row.text(0), row.number(1), row.number(2), json_list<VersionNumber>(row.text(3)),  row.number(4),
          row.flag(5), row.number(6), row.text(7),   json_list<FileActivations>(row.text(8))};
    });
  });
}

Task<std::optional<StoredVersion>> SqlReader::version(std::string story, VersionNumber number) {
  return read<std::optional<StoredVersion>>([story = std::move(story), number](Sql& sql) {
    return sql.select("SELECT * FROM versions WHERE story = $1 AND number = $2", {story, number})->first(version_in);
  });
}

Task<std::optional<VersionNumber>> SqlReader::version_with_digest(std::string story, std::string digest) {
  return read<std::optional<VersionNumber>>([story = std::move(story), digest = std::move(digest)](Sql& sql) {
    return sql.select("SELECT number FROM versions WHERE story = $1 AND digest = $2", {story, digest})
        ->first([](Rows& row) { return row.number(0); });
  });
}

Task<Page<StoredVersion>> SqlReader::versions(std::string story, VersionNumber after, std::int64_t limit) {
  return read<Page<StoredVersion>>([story = std::move(story), after, limit](Sql& sql) {
    return page_of(sql.select("SELECT story, number, digest, created, '' FROM versions "
                              "WHERE story = $1 AND number > $2 ORDER BY number LIMIT $3 + 1",
                              {story, after, limit}),
                   limit, version_in);
  });
}

Task<std::optional<std::string>> SqlReader::places(std::string digest) {
  return read<std::optional<std::string>>([digest = std::move(digest)](Sql& sql) {
    return sql.select("SELECT places FROM places WHERE digest = $1", {digest})->first([](Rows& row) {
      return row.text(0);
    });
  });
}

Task<std::map<std::string, std::int64_t>> SqlReader::picks(std::string story) {
  return read<std::map<std::string, std::int64_t>>([story = std::move(story)](Sql& sql) {
    std::map<std::string, std::int64_t> counts;
    for (const auto row = sql.select("SELECT choice, count FROM picks WHERE story = $1", {story}); row->next();)
      counts[row->text(0)] += row->number(1);
    return counts;
  });
}

Task<std::optional<StoredWorld>> SqlReader::world(std::string name) {
  return read<std::optional<StoredWorld>>([name = std::move(name)](Sql& sql) {
    return sql.select(TROUPE_WORLD "WHERE name = $1", {name})->first(world_in);
  });
}

Task<Page<StoredWorld>> SqlReader::worlds(std::string after, std::int64_t limit) {
  return read<Page<StoredWorld>>([after = std::move(after), limit](Sql& sql) {
    return page_of(sql.select(TROUPE_WORLD "WHERE name > $1 ORDER BY name LIMIT $2 + 1", {after, limit}), limit,
                   world_in);
  });
}

Task<Page<StoredWorld>> SqlReader::worlds_of(std::string story, WorldNumber after, std::int64_t limit) {
  return read<Page<StoredWorld>>([story = std::move(story), after, limit](Sql& sql) {
    return page_of(
        sql.select(TROUPE_WORLD "WHERE story IN ($1, $1) AND id > $2 AND name <> '' ORDER BY story, id LIMIT $3 + 1",
                   {story, after, limit}),
        limit, world_in);
  });
}

Task<Page<StoredWorld>> SqlReader::unsettled_worlds(WorldNumber after, std::int64_t limit) {
  return read<Page<StoredWorld>>([=](Sql& sql) {
    return page_of(
        sql.select(TROUPE_WORLD "WHERE (judge_again OR converting) AND id > $1 AND name <> '' ORDER BY id LIMIT $2 + 1",
                   {after, limit}),
        limit, world_in);
  });
}

Task<std::int64_t> SqlReader::worlds_behind(std::string story, VersionNumber version) {
  return read<std::int64_t>([story = std::move(story), version](Sql& sql) {
    return sql
        .select("SELECT count(*) FROM worlds WHERE story = $1 AND version <> $2 AND name <> ''", {story, version})
        ->first_number();
  });
}

Task<Entries> SqlReader::entries(WorldNumber world) {
  return read<Entries>([=](Sql& sql) {
    Entries found;
    for (const auto row = sql.select("SELECT name, tokens, save FROM entries WHERE world = $1", {world}); row->next();)
      found.emplace(row->text(0), saved_at(*row, 1));
    return found;
  });
}

Task<std::optional<FlowIdentity>> SqlReader::identity(std::string world, FlowNumber flow) {
  return read<std::optional<FlowIdentity>>([world = std::move(world), flow](Sql& sql) {
    return sql
        .select(
            "SELECT key, digests, language FROM flows JOIN worlds ON worlds.id = world WHERE flows.id = $1 AND name = "
            "$2",
            {flow, world})
        ->first([](Rows& row) { return FlowIdentity{row.text(0), row.text(1), row.text(2)}; });
  });
}

Task<std::optional<StoredFlow>> SqlReader::flow(WorldNumber world, FlowNumber flow) {
  return read<std::optional<StoredFlow>>([=](Sql& sql) {
    return sql.select(TROUPE_FLOW "WHERE id = $1 AND flows.world = $2", {flow, world})->first(flow_in);
  });
}

Task<bool> SqlReader::is_unresumable(FlowNumber flow) {
  return read<bool>([=](Sql& sql) {
    return sql.select("SELECT status = 'unresumable' FROM flows WHERE id = $1", {flow})->first_number() != 0;
  });
}

Task<std::optional<FlowSummary>> SqlReader::flow_with_key(WorldNumber world, std::string key) {
  return read<std::optional<FlowSummary>>([world, key = std::move(key)](Sql& sql) {
    return sql.select(TROUPE_SUMMARY "WHERE world = $1 AND key = $2 AND key <> ''", {world, key})->first(summary_in);
  });
}

Task<Page<FlowSummary>> SqlReader::summaries(WorldNumber world, FlowNumber after, std::int64_t limit) {
  return read<Page<FlowSummary>>([=](Sql& sql) {
    return page_of(sql.select(TROUPE_SUMMARY "WHERE world IN ($1, $1) AND id > $2 ORDER BY world, id LIMIT $3 + 1",
                              {world, after, limit}),
                   limit, summary_in);
  });
}

Task<Page<StoredFlow>> SqlReader::flows(WorldNumber world, FlowNumber after, std::int64_t limit) {
  return read<Page<StoredFlow>>([=](Sql& sql) {
    return page_of(
        sql.select(TROUPE_FLOW "WHERE flows.world IN ($1, $1) AND id > $2 ORDER BY flows.world, id LIMIT $3 + 1",
                   {world, after, limit}),
        limit, flow_in);
  });
}

Task<Page<WaitingCall>> SqlReader::calls(FlowNumber after, std::int64_t limit) {
  return read<Page<WaitingCall>>([=](Sql& sql) {
    return page_of(sql.select("SELECT name, flows.id, key, " TROUPE_LATEST_TURN
                              "FROM flows CROSS JOIN worlds " TROUPE_JOIN_LATEST_TURN
                              "WHERE worlds.id = flows.world AND status = 'waiting' AND flows.id > $1 AND name <> '' "
                              "ORDER BY flows.id LIMIT $2 + 1",
                              {after, limit}),
                   limit,
                   [](Rows& row) { return WaitingCall{row.text(0), row.number(1), row.text(2), turn_at(row, 3)}; });
  });
}

Task<Page<StoredHandle>> SqlReader::handles(WorldNumber world, std::int64_t after_id, std::int64_t limit) {
  return read<Page<StoredHandle>>([=](Sql& sql) {
    return page_of(
        sql.select(
            "SELECT kind, id, recipe, announced FROM handles WHERE world = $1 AND id > $2 ORDER BY id LIMIT $3 + 1",
            {world, after_id, limit}),
        limit, handle_in);
  });
}

}  // namespace troupe::server
