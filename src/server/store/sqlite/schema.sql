-- Version 2 of the server's database. Times are milliseconds since 1970. rows.hpp says what most columns mean.

CREATE TABLE stories (
  name TEXT PRIMARY KEY, active INTEGER NOT NULL, latest INTEGER NOT NULL, earlier TEXT NOT NULL,
  activation INTEGER NOT NULL, forced INTEGER NOT NULL, settled INTEGER NOT NULL, file_digest TEXT NOT NULL,
  earlier_files TEXT NOT NULL);
CREATE TABLE versions (
  story TEXT, number INTEGER, digest TEXT NOT NULL, created INTEGER NOT NULL, bundle TEXT NOT NULL,
  PRIMARY KEY (story, number), UNIQUE (story, digest));
-- What flows' saves leave out, once for each story that has been compiled.
CREATE TABLE places (digest TEXT PRIMARY KEY, places TEXT NOT NULL);
CREATE TABLE picks (story TEXT, choice TEXT, count INTEGER NOT NULL, PRIMARY KEY (story, choice)) WITHOUT ROWID;

-- A deleted world has no name, and stays until all its rows are erased. `forgotten` is its last expired position.
CREATE TABLE worlds (
  id INTEGER PRIMARY KEY, name TEXT UNIQUE, story TEXT NOT NULL, version INTEGER NOT NULL DEFAULT 0,
  places TEXT NOT NULL DEFAULT '', open INTEGER NOT NULL DEFAULT 0, judged INTEGER NOT NULL DEFAULT 0,
  obstacle_flow INTEGER NOT NULL DEFAULT 0, obstacle TEXT NOT NULL DEFAULT '', judge_again INTEGER NOT NULL DEFAULT 0,
  converting INTEGER NOT NULL DEFAULT 0, forgotten INTEGER NOT NULL DEFAULT 0);
CREATE INDEX worlds_by_story ON worlds (story);
CREATE INDEX worlds_unsettled ON worlds (id) WHERE judge_again OR converting;

-- World state, in pieces. `tokens` is a JSON array of the [kind, id] of each handle in `save`.
CREATE TABLE entries (world INTEGER, name TEXT, tokens TEXT NOT NULL, save TEXT NOT NULL, PRIMARY KEY (world, name))
  WITHOUT ROWID;

-- `digests` are the SHA-256 of the flow's bearer tokens. `latest` is its last turn's position in `history`.
CREATE TABLE flows (
  id INTEGER PRIMARY KEY, world INTEGER NOT NULL, key TEXT NOT NULL, digests TEXT NOT NULL,
  latest INTEGER NOT NULL DEFAULT 0, turn INTEGER, status TEXT, version INTEGER, places TEXT, tokens TEXT, save TEXT,
  language TEXT NOT NULL DEFAULT '');
CREATE INDEX flows_by_world ON flows (world);
CREATE UNIQUE INDEX flows_by_key ON flows (world, key) WHERE key <> '';
CREATE INDEX flows_waiting ON flows (id) WHERE status = 'waiting';
CREATE TABLE earlier_saves (flow INTEGER PRIMARY KEY, version INTEGER, places TEXT, tokens TEXT, save TEXT);

-- What flows wait for. Each has an alarm, which a change to an entry that it waits on sets to time 0.
CREATE TABLE alarms (flow INTEGER PRIMARY KEY, world INTEGER NOT NULL, time INTEGER NOT NULL);
CREATE INDEX alarms_by_time ON alarms (time, world);
CREATE TABLE waits (world INTEGER, entry TEXT, flow INTEGER, PRIMARY KEY (world, entry, flow)) WITHOUT ROWID;
CREATE INDEX waits_by_flow ON waits (flow);
-- Entries that changed with more flows waiting on them than one commit should deal with.
CREATE TABLE changed_entries (world INTEGER, entry TEXT, PRIMARY KEY (world, entry)) WITHOUT ROWID;

-- `holders` counts the flows and entries whose saves name the handle.
CREATE TABLE handles (
  world INTEGER, id INTEGER, kind TEXT, recipe TEXT NOT NULL, announced INTEGER NOT NULL,
  holders INTEGER NOT NULL DEFAULT 0, PRIMARY KEY (world, id, kind)) WITHOUT ROWID;
CREATE INDEX handles_unheld ON handles (world) WHERE holders = 0;

-- The events of streams. A flow's turns are chained by `previous`, since an index on `flow` would have a commit write
-- a page for each of its turns. As they expire, those that a transcript still needs move to `transcripts`.
CREATE TABLE history (
  position INTEGER PRIMARY KEY, time INTEGER NOT NULL, world INTEGER NOT NULL, flow INTEGER NOT NULL,
  previous INTEGER NOT NULL, turn INTEGER NOT NULL, event TEXT NOT NULL, request TEXT NOT NULL, body TEXT NOT NULL);
CREATE INDEX history_by_world ON history (world);
CREATE TABLE transcripts (
  flow INTEGER, turn INTEGER, request TEXT NOT NULL, body TEXT NOT NULL, PRIMARY KEY (flow, turn));
-- For each deleted flow, the last of its turns that is still in `history`.
CREATE TABLE erasures (flow INTEGER PRIMARY KEY, latest INTEGER NOT NULL);
-- The positions between these two were passed over after a restore, since the original may have used them.
CREATE TABLE skipped_positions (after INTEGER PRIMARY KEY, before INTEGER NOT NULL);

-- In the order written.
CREATE TABLE receipts (
  id TEXT NOT NULL UNIQUE, time INTEGER NOT NULL, world INTEGER NOT NULL, flow INTEGER NOT NULL,
  fingerprint TEXT NOT NULL, salt TEXT NOT NULL, status INTEGER NOT NULL, body TEXT NOT NULL);
CREATE INDEX receipts_by_flow ON receipts (world, flow);

-- One row. Triggers keep the counts, so that starting counts nothing. `copied` is when a backup was taken, until it is
-- first served.
CREATE TABLE totals (
  worlds INTEGER DEFAULT 0, flows INTEGER DEFAULT 0, handles INTEGER DEFAULT 0, last_world INTEGER DEFAULT 0,
  last_flow INTEGER DEFAULT 0, last_position INTEGER DEFAULT 0, forgotten INTEGER DEFAULT 0, probes INTEGER DEFAULT 0,
  copied INTEGER DEFAULT 0);
INSERT INTO totals DEFAULT VALUES;

CREATE TRIGGER world_added AFTER INSERT ON worlds BEGIN
  UPDATE totals SET worlds = worlds + 1, last_world = max(last_world, new.id);
END;
CREATE TRIGGER world_deleted AFTER UPDATE OF name ON worlds BEGIN UPDATE totals SET worlds = worlds - 1; END;

CREATE TRIGGER flow_added AFTER INSERT ON flows BEGIN
  UPDATE totals SET flows = flows + 1, last_flow = max(last_flow, new.id);
END;
CREATE TRIGGER flow_deleted AFTER DELETE ON flows BEGIN
  UPDATE totals SET flows = flows - 1;
  DELETE FROM earlier_saves WHERE flow = old.id;
  DELETE FROM alarms WHERE flow = old.id;
  DELETE FROM waits WHERE flow = old.id;
  DELETE FROM transcripts WHERE flow = old.id;
  DELETE FROM receipts WHERE world = old.world AND flow = old.id;
END;

CREATE TRIGGER handle_added AFTER INSERT ON handles BEGIN UPDATE totals SET handles = handles + 1; END;
CREATE TRIGGER handle_deleted AFTER DELETE ON handles BEGIN UPDATE totals SET handles = handles - 1; END;
