-- Version 1 of the server's database. Times are milliseconds since 1970.

CREATE TABLE worlds (name TEXT PRIMARY KEY) WITHOUT ROWID;

-- World state, in pieces. `tokens` is a JSON array of the [kind, id] of each handle in `save`.
CREATE TABLE entries (world TEXT, name TEXT, save TEXT NOT NULL, tokens TEXT NOT NULL, PRIMARY KEY (world, name))
  WITHOUT ROWID;

-- `digests` are the SHA-256 of the flow's bearer tokens. `latest` is its last turn's place in `history`.
CREATE TABLE flows (
  id INTEGER PRIMARY KEY, world TEXT NOT NULL, key TEXT NOT NULL, digests TEXT NOT NULL,
  latest INTEGER NOT NULL DEFAULT 0, turn INTEGER, status TEXT, request TEXT, tokens TEXT, body TEXT, save TEXT);
CREATE INDEX flows_by_world ON flows (world);
CREATE UNIQUE INDEX flows_by_key ON flows (world, key) WHERE key <> '';

-- What sleeping flows wait for. Each has an alarm, which a change to an entry that it waits on sets to time 0.
CREATE TABLE alarms (flow INTEGER PRIMARY KEY, time INTEGER NOT NULL);
CREATE INDEX alarms_by_time ON alarms (time);
CREATE TABLE waits (world TEXT, entry TEXT, flow INTEGER, PRIMARY KEY (world, entry, flow)) WITHOUT ROWID;
CREATE INDEX waits_by_flow ON waits (flow);

-- `holders` counts the flows and entries whose `tokens` name the handle.
CREATE TABLE handles (
  world TEXT, id INTEGER, kind TEXT, recipe TEXT NOT NULL, announced INTEGER NOT NULL,
  holders INTEGER NOT NULL DEFAULT 0, PRIMARY KEY (world, id, kind)) WITHOUT ROWID;
CREATE INDEX handles_unheld ON handles (world) WHERE holders = 0;

-- Turns, and collected handles (flow 0). A flow's turns are chained by `previous`, since an index on `flow`
-- would have a commit write a page for each of its turns.
CREATE TABLE history (
  position INTEGER PRIMARY KEY, time INTEGER NOT NULL, world TEXT NOT NULL, flow INTEGER NOT NULL DEFAULT 0,
  previous INTEGER, turn INTEGER, request TEXT, body TEXT NOT NULL);
CREATE INDEX history_by_world ON history (world);

-- A digest of the story that the alarms were set by.
CREATE TABLE edition (digest TEXT NOT NULL);
INSERT INTO edition VALUES ('');

-- Kept by triggers, so that starting counts nothing.
CREATE TABLE totals (worlds INTEGER, flows INTEGER, handles INTEGER, last_flow INTEGER);
INSERT INTO totals VALUES (0, 0, 0, 0);

CREATE TRIGGER world_added AFTER INSERT ON worlds BEGIN UPDATE totals SET worlds = worlds + 1; END;
CREATE TRIGGER world_deleted AFTER DELETE ON worlds BEGIN
  UPDATE totals SET worlds = worlds - 1;
  DELETE FROM flows WHERE world = old.name;
  DELETE FROM entries WHERE world = old.name;
  DELETE FROM handles WHERE world = old.name;
END;

CREATE TRIGGER flow_added AFTER INSERT ON flows BEGIN
  UPDATE totals SET flows = flows + 1, last_flow = max(last_flow, new.id);
END;
CREATE TRIGGER flow_deleted AFTER DELETE ON flows BEGIN
  UPDATE totals SET flows = flows - 1;
  DELETE FROM alarms WHERE flow = old.id;
  DELETE FROM waits WHERE flow = old.id;
END;

CREATE TRIGGER handle_added AFTER INSERT ON handles BEGIN UPDATE totals SET handles = handles + 1; END;
CREATE TRIGGER handle_collected AFTER DELETE ON handles BEGIN
  UPDATE totals SET handles = handles - 1;
  INSERT INTO history (time, world, body)
    SELECT unixepoch() * 1000, old.world, json_object('$handle', old.kind, 'id', old.id, 'recipe', json(old.recipe))
    WHERE old.announced;
END;
