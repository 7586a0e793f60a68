-- The tables of version 1 of the server's schema on PostgreSQL. They are those of ../sqlite/schema.sql, which explains
-- them, but for what is said here. Whatever a story or a client can fill with any bytes is `bytea`. An index takes no
-- long value, so one on such a name is on its digest.

CREATE TABLE stories (
  name text COLLATE "C" PRIMARY KEY, active bigint NOT NULL, latest bigint NOT NULL, earlier text NOT NULL,
  activation bigint NOT NULL, forced boolean NOT NULL, settled bigint NOT NULL, file_digest text NOT NULL,
  earlier_files text NOT NULL, revision bigint NOT NULL DEFAULT 1);
CREATE TABLE versions (
  story text COLLATE "C", number bigint, digest text COLLATE "C" NOT NULL, created bigint NOT NULL,
  bundle bytea NOT NULL, PRIMARY KEY (story, number), UNIQUE (story, digest));
CREATE TABLE places (digest text COLLATE "C" PRIMARY KEY, places bytea NOT NULL);

CREATE SEQUENCE world_ids;
CREATE SEQUENCE flow_ids;
CREATE TABLE worlds (
  id bigint PRIMARY KEY, name text COLLATE "C" UNIQUE, story text COLLATE "C" NOT NULL, version bigint NOT NULL,
  places text NOT NULL, open boolean NOT NULL, judged bigint NOT NULL, obstacle_flow bigint NOT NULL,
  obstacle bytea NOT NULL, judge_again boolean NOT NULL, converting boolean NOT NULL,
  forgotten bigint NOT NULL DEFAULT 0);
CREATE INDEX worlds_by_story ON worlds (story, id);
CREATE INDEX worlds_unsettled ON worlds (id) WHERE judge_again OR converting;

-- The room that these two leave in each page lets a row be updated without its indexes.
CREATE TABLE entries (world bigint NOT NULL, name bytea NOT NULL, tokens bytea NOT NULL, save bytea NOT NULL)
  WITH (fillfactor = 70);
CREATE UNIQUE INDEX entries_by_name ON entries (world, sha256(name));
CREATE TABLE flows (
  id bigint PRIMARY KEY, world bigint NOT NULL, key bytea NOT NULL, digests text NOT NULL, latest bigint NOT NULL,
  turn bigint, status text, version bigint, places text, tokens bytea, save bytea, language text NOT NULL DEFAULT '')
  WITH (fillfactor = 70);
-- Most saves are a few kilobytes. Left to the default they would be cut up into another table, at every turn.
ALTER TABLE flows ALTER key SET STORAGE MAIN, ALTER digests SET STORAGE MAIN, ALTER tokens SET STORAGE MAIN,
  ALTER save SET STORAGE MAIN;
CREATE INDEX flows_by_world ON flows (world, id);
CREATE UNIQUE INDEX flows_by_key ON flows (world, key) WHERE key <> '';
CREATE INDEX flows_waiting ON flows (id) WHERE status = 'waiting';
CREATE TABLE earlier_saves (flow bigint PRIMARY KEY, version bigint, places text, tokens bytea, save bytea);

CREATE TABLE alarms (flow bigint PRIMARY KEY, world bigint NOT NULL, time bigint NOT NULL);
CREATE INDEX alarms_by_time ON alarms (time);
CREATE TABLE waits (world bigint NOT NULL, entry bytea NOT NULL, flow bigint NOT NULL);
CREATE INDEX waits_by_entry ON waits (world, sha256(entry));
CREATE INDEX waits_by_flow ON waits (flow);
-- A row for each change, so that upkeep never deletes the note of one that it has not seen.
CREATE TABLE changed_entries (world bigint NOT NULL, entry bytea NOT NULL, id bigserial PRIMARY KEY);

CREATE TABLE handles (
  world bigint, id bigint, kind text COLLATE "C", recipe bytea NOT NULL, announced boolean NOT NULL,
  holders bigint NOT NULL DEFAULT 0, PRIMARY KEY (world, id, kind));
CREATE INDEX handles_unheld ON handles (world) WHERE holders = 0;

CREATE SEQUENCE positions;
CREATE TABLE history (
  position bigint PRIMARY KEY, time bigint NOT NULL, world bigint NOT NULL, flow bigint NOT NULL,
  previous bigint NOT NULL, turn bigint NOT NULL, event text NOT NULL, request bytea NOT NULL, body bytea NOT NULL);
CREATE INDEX history_by_world ON history (world, position);
CREATE TABLE transcripts (
  flow bigint, turn bigint, request bytea NOT NULL, body bytea NOT NULL, PRIMARY KEY (flow, turn));
CREATE TABLE erasures (flow bigint PRIMARY KEY, latest bigint NOT NULL);
CREATE TABLE skipped_positions (after bigint PRIMARY KEY, before bigint NOT NULL);

CREATE TABLE receipts (
  id text COLLATE "C" PRIMARY KEY, time bigint NOT NULL, world bigint NOT NULL, flow bigint NOT NULL,
  fingerprint text NOT NULL, salt text NOT NULL, status bigint NOT NULL, body bytea NOT NULL);
CREATE INDEX receipts_by_flow ON receipts (world, flow);
CREATE INDEX receipts_by_time ON receipts (time);

-- Counts. Each connection adds to rows of its own, so that no node's commit waits for another's. Upkeep moves those of
-- connections that have ended to writer 0.
CREATE TABLE picks (
  story text COLLATE "C" NOT NULL, choice bytea NOT NULL, count bigint NOT NULL,
  writer integer NOT NULL DEFAULT pg_backend_pid()) WITH (fillfactor = 50);
CREATE UNIQUE INDEX picks_by_choice ON picks (story, sha256(choice), writer);
CREATE INDEX picks_by_writer ON picks (writer);
CREATE TABLE tallies (
  writer integer PRIMARY KEY DEFAULT pg_backend_pid(), worlds bigint NOT NULL, flows bigint NOT NULL,
  handles bigint NOT NULL);
CREATE VIEW counts AS
  SELECT coalesce(sum(worlds), 0)::bigint AS worlds, coalesce(sum(flows), 0)::bigint AS flows,
         coalesce(sum(handles), 0)::bigint AS handles FROM tallies;

-- One row. `origin` is what `origin()` gave at the time `checked`.
CREATE TABLE totals (schema_version bigint NOT NULL, forgotten bigint NOT NULL DEFAULT 0, origin text, checked bigint);
INSERT INTO totals (schema_version) VALUES (1);

-- The servers that are alive. A lease whose node is not here is free.
CREATE TABLE nodes (
  id serial PRIMARY KEY, address text NOT NULL, admin_digest text NOT NULL, flags text NOT NULL,
  history_ms bigint NOT NULL, kept_turns bigint NOT NULL, load bigint NOT NULL DEFAULT 0,
  leaving boolean NOT NULL DEFAULT false, renewed timestamptz NOT NULL DEFAULT clock_timestamp());
-- Those that died, until upkeep has cleared their leases away.
CREATE TABLE dead_nodes (id integer PRIMARY KEY);
-- By a world's name, or by one that no world can have.
CREATE SEQUENCE epochs;
CREATE TABLE leases (
  name text COLLATE "C" PRIMARY KEY, node integer NOT NULL, epoch bigint NOT NULL UNIQUE DEFAULT nextval('epochs'),
  taken timestamptz NOT NULL DEFAULT clock_timestamp());
CREATE INDEX leases_by_node ON leases (node, name);
-- The number of each node's last commit, for when the answer to that is lost.
CREATE TABLE commits (node integer PRIMARY KEY, number bigint NOT NULL, time timestamptz NOT NULL DEFAULT now());
