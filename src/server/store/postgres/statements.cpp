#include "store/postgres/statements.hpp"

#include "store/json_list.hpp"

namespace troupe::server {

CommitStatements::CommitStatements()
    : stories_(
          "name text, active bigint, latest bigint, earlier text, activation bigint, forced boolean, settled bigint, "
          "file_digest text, earlier_files text",
          "INSERT INTO stories SELECT * FROM given ON CONFLICT (name) DO UPDATE SET active = excluded.active, "
          "latest = excluded.latest, earlier = excluded.earlier, activation = excluded.activation, "
          "forced = excluded.forced, settled = excluded.settled, file_digest = excluded.file_digest, "
          "earlier_files = excluded.earlier_files, revision = stories.revision + 1"),
      versions_("story text, number bigint, digest text, created bigint, bundle bytea",
                "INSERT INTO versions SELECT * FROM given"),
      places_("digest text, places bytea", "INSERT INTO places SELECT * FROM given ON CONFLICT DO NOTHING"),
      worlds_(
          "id bigint, name text, story text, version bigint, places text, open boolean, judged bigint, "
          "obstacle_flow bigint, obstacle bytea, judge_again boolean, converting boolean",
          "INSERT INTO worlds SELECT * FROM given ON CONFLICT (id) DO UPDATE SET version = excluded.version, "
          "places = excluded.places, open = excluded.open, judged = excluded.judged, "
          "obstacle_flow = excluded.obstacle_flow, obstacle = excluded.obstacle, judge_again = excluded.judge_again, "
          "converting = excluded.converting"),
      receipts_("id text, world bigint, flow bigint, fingerprint text, salt text, status bigint, body bytea",
                "INSERT INTO receipts SELECT id, now_ms(), world, flow, fingerprint, salt, status, body FROM given "
                "ON CONFLICT (id) DO UPDATE SET time = excluded.time, world = excluded.world, flow = excluded.flow, "
                "fingerprint = excluded.fingerprint, salt = excluded.salt, status = excluded.status, "
                "body = excluded.body"),
      history_(
          "position bigint, world bigint, flow bigint, previous bigint, turn bigint, event text, request bytea, "
          "body bytea",
          "INSERT INTO history SELECT position, (SELECT now_ms()), world, flow, "
          "coalesce(previous, (SELECT latest FROM flows WHERE id = flow), 0), turn, event, request, body FROM given"),
      // The event belongs to no world, so that it outlasts the erasing of this one.
      deleted_worlds_("world bigint, position bigint",
                      ", told AS (INSERT INTO history SELECT position, now_ms(), 0, 0, 0, 0, 'world_deleted', '', "
                      "deletion_body(name) FROM given JOIN worlds ON id = world) "
                      "UPDATE worlds SET name = NULL FROM given WHERE id = world"),
      whole_flows_(
          "id bigint, world bigint, key bytea, digests text, latest bigint, turn bigint, status text, version bigint, "
          "places text, tokens bytea, save bytea, language text",
          "INSERT INTO flows SELECT * FROM given ON CONFLICT (id) DO UPDATE SET digests = excluded.digests, "
          "latest = excluded.latest, turn = excluded.turn, status = excluded.status, version = excluded.version, "
          "places = excluded.places, tokens = excluded.tokens, save = excluded.save, language = excluded.language"),
      // A null leaves its column as it is.
      changed_flows_(
          "id bigint, digests text, latest bigint, turn bigint, status text, version bigint, places text, "
          "tokens bytea, save bytea, language text",
          "UPDATE flows AS f SET digests = coalesce(g.digests, f.digests), latest = coalesce(g.latest, f.latest), "
          "turn = coalesce(g.turn, f.turn), status = coalesce(g.status, f.status), "
          "version = coalesce(g.version, f.version), places = coalesce(g.places, f.places), "
          "tokens = coalesce(g.tokens, f.tokens), save = coalesce(g.save, f.save), "
          "language = coalesce(g.language, f.language) FROM given AS g WHERE f.id = g.id"),
      dropped_earlier_("id bigint", "DELETE FROM earlier_saves USING given WHERE flow = id"),
      earlier_("flow bigint, version bigint, places text, tokens bytea, save bytea",
               "INSERT INTO earlier_saves SELECT * FROM given"),
      dropped_alarms_("id bigint",
                      ", dropped AS (DELETE FROM alarms USING given WHERE flow = id) "
                      "DELETE FROM waits USING given WHERE flow = id"),
      alarms_("flow bigint, world bigint, time bigint", "INSERT INTO alarms SELECT * FROM given"),
      waits_("world bigint, entry bytea, flow bigint", "INSERT INTO waits SELECT * FROM given"),
      deleted_flows_("flow bigint",
                     ", noted AS (INSERT INTO erasures SELECT id, latest FROM given JOIN flows ON id = flow "
                     "RETURNING flow) SELECT delete_flows(array_agg(flow)) FROM noted"),
      entries_("world bigint, name bytea, tokens bytea, save bytea",
               "INSERT INTO entries SELECT * FROM given ON CONFLICT (world, sha256(name)) "
               "DO UPDATE SET tokens = excluded.tokens, save = excluded.save"),
      deleted_entries_("world bigint, name bytea",
                       "DELETE FROM entries AS e USING given AS g "
                       "WHERE e.world = g.world AND sha256(e.name) = sha256(g.name)"),
      changed_entries_("world bigint, name bytea",
                       "INSERT INTO changed_entries SELECT * FROM given WHERE raise_some_alarms(world, name)"),
      minted_("world bigint, id bigint, kind text, recipe bytea, announced boolean",
              "INSERT INTO handles SELECT * FROM given ON CONFLICT DO NOTHING"),
      holders_("world bigint, id bigint, kind text, change bigint",
               "UPDATE handles AS h SET holders = holders + change FROM given AS g "
               "WHERE (h.world, h.id, h.kind) = (g.world, g.id, g.kind)"),
      released_("world bigint, id bigint, kind text",
                ", gone AS (DELETE FROM handles AS h USING given AS g "
                "WHERE (h.world, h.id, h.kind) = (g.world, g.id, g.kind) AND holders <= 0 RETURNING h AS handle) "
                "SELECT announce_collected(array_agg(handle)) FROM gone"),
      all_released_("world bigint", "SELECT collect_unheld(world) FROM given"),
      picks_("story text, choice bytea, count bigint",
             "INSERT INTO picks SELECT * FROM given ON CONFLICT (story, sha256(choice), writer) "
             "DO UPDATE SET count = picks.count + excluded.count") {}

std::int64_t CommitStatements::positions_needed(const Changes& changes) {
  return std::ssize(changes.history) + (changes.deleted ? 1 : 0);
}

void CommitStatements::queue_on(PostgresConnection& connection, std::span<const Changes* const> batch,
                                std::span<const std::int64_t> positions) {
  next_position_ = positions.begin();
  for (const Changes* changes : batch) {
    add_stories(*changes);
    add_world(*changes);
    for (const auto& [flow, write] : changes->flows) add_flow(changes->world, flow, write);
    add_entries(*changes);
    add_handles(*changes);
  }
  add_receipts_and_picks(batch);
  for (BulkStatement* statement : {&stories_,         &versions_,        &places_,         &worlds_,
                                   &receipts_,        &history_,         &deleted_worlds_, &whole_flows_,
                                   &changed_flows_,   &dropped_earlier_, &earlier_,        &dropped_alarms_,
                                   &alarms_,          &waits_,           &deleted_flows_,  &entries_,
                                   &deleted_entries_, &changed_entries_, &minted_,         &holders_,
                                   &released_,        &all_released_,    &picks_})
    statement->queue_on(connection);
}

void CommitStatements::add_stories(const Changes& changes) {
  if (const std::optional<StoredStory>& story = changes.story) {
    stories_.add(story->name, story->active, story->latest, list_text(story->earlier), story->activation, story->forced,
                 story->settled, story->file_digest, list_text(story->earlier_files));
  }
  if (const std::optional<StoredVersion>& version = changes.version)
    versions_.add(version->story, version->number, version->digest, version->created, version->bundle);
  for (const auto& [digest, places] : changes.places) places_.add(digest, places);
}

void CommitStatements::add_world(const Changes& changes) {
  if (const std::optional<StoredWorld>& row = changes.row) {
    const Obstacle obstacle = row->obstacle.value_or(Obstacle());
    worlds_.add(row->number, row->name, row->story, row->version, row->places, row->open, row->judged, obstacle.flow,
                obstacle.reason, row->judge_again, row->converting);
  }
  latest_.clear();
  for (const HistoryEvent& event : changes.history) {
    const std::int64_t position = *next_position_++;
    const std::optional<std::int64_t> previous =
        event.flow == 0 ? 0 : std::exchange(latest_[event.flow], {position, event.turn}).position;
    history_.add(position, changes.world, event.flow, previous, event.turn, event.name, event.request, event.body);
  }
  if (changes.deleted) deleted_worlds_.add(changes.world, *next_position_++);
}

void CommitStatements::add_flow(WorldNumber world, FlowNumber flow, const FlowWrite& write) {
  const LatestTurn latest = latest_[flow];
  const auto digests = write.identity ? std::optional<std::string_view>(write.identity->digests) : std::nullopt;
  const auto language = write.identity ? std::optional<std::string_view>(write.identity->language) : std::nullopt;
  if (const std::optional<FlowSave>& save = write.save; save && write.identity && latest.position) {
    whole_flows_.add(flow, world, write.identity->key, digests, latest.position, latest.number, write.status,
                     save->author.version, save->author.places, list_text(save->saved.tokens), save->saved.json,
                     language);
  } else if (save) {
    changed_flows_.add(flow, digests, latest.position, latest.number, write.status, save->author.version,
                       save->author.places, list_text(save->saved.tokens), save->saved.json, language);
  } else if (digests || write.status) {
    constexpr std::nullopt_t same = std::nullopt;
    changed_flows_.add(flow, digests, same, same, write.status, same, same, same, same, language);
  }
  if (write.earlier) {
    dropped_earlier_.add(flow);
    if (const std::optional<FlowSave>& save = *write.earlier)
      earlier_.add(flow, save->author.version, save->author.places, list_text(save->saved.tokens), save->saved.json);
  }
  if (write.alarm) {
    dropped_alarms_.add(flow);
    if (const std::optional<Alarm>& alarm = *write.alarm) {
      alarms_.add(flow, world, alarm->time);
      for (const std::string& entry : alarm->entries) waits_.add(world, entry, flow);
    }
  }
  if (write.deleted) deleted_flows_.add(flow);
}

void CommitStatements::add_entries(const Changes& changes) {
  for (const auto& [name, saved] : changes.entries) {
    if (saved) {
      entries_.add(changes.world, name, list_text(saved->tokens), saved->json);
    } else {
      deleted_entries_.add(changes.world, name);
    }
    changed_entries_.add(changes.world, name);
  }
}

void CommitStatements::add_handles(const Changes& changes) {
  const WorldNumber world = changes.world;
  for (const auto& [token, recipe, announced] : changes.minted)
    minted_.add(world, token.second, token.first, recipe, announced);
  for (const auto& [token, change] : changes.holders) {
    if (change != 0) holders_.add(world, token.second, token.first, change);
  }
  for (const auto& [kind, id] : changes.released) released_.add(world, id, kind);
  if (changes.all_released) all_released_.add(world);
}

/// One statement may not write a row twice.
void CommitStatements::add_receipts_and_picks(std::span<const Changes* const> batch) {
  std::map<std::string_view, std::pair<WorldNumber, const Receipt*>> receipts;
  std::map<std::pair<std::string_view, std::string_view>, std::int64_t> picks;
  for (const Changes* changes : batch) {
    for (const Receipt& receipt : changes->receipts)
      receipts[receipt.id] = {changes->deleted ? 0 : changes->world, &receipt};
    for (const auto& [story, choice] : changes->picks) ++picks[{story, choice}];
  }
  for (const auto& [id, written] : receipts) {
    const auto [world, receipt] = written;
    receipts_.add(id, world, receipt->flow, receipt->fingerprint, receipt->salt, receipt->status, receipt->body);
  }
  for (const auto& [pick, count] : picks) picks_.add(pick.first, pick.second, count);
}

}  // namespace troupe::server
