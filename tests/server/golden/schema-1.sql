-- A database of schema version 1, which every later version must open.
PRAGMA application_id = 1416786021;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE alarms (flow INTEGER PRIMARY KEY, time INTEGER NOT NULL);
INSERT INTO "alarms" VALUES(1,9223372036854775807);
CREATE TABLE edition (digest TEXT NOT NULL);
INSERT INTO "edition" VALUES('2c196408bc0822edd4650f56a89a18ab14d703e84825814b040c2f706c837769');
CREATE TABLE entries (world TEXT, name TEXT, save TEXT NOT NULL, tokens TEXT NOT NULL, PRIMARY KEY (world, name))
  WITHOUT ROWID;
INSERT INTO "entries" VALUES('w','globals/bell','{"version":1,"globals":{"bell":{"Bool":false}},"global_ids":{"bell":"$02_b2ef6b5fa307c2"},"story":"ef498d8cfa272111","fingerprints":{}}','[]');
INSERT INTO "entries" VALUES('w','globals/guests','{"version":1,"globals":{"guests":{"Int":2}},"global_ids":{"guests":"$02_2c3f17806644dc"},"story":"ef498d8cfa272111","fingerprints":{}}','[]');
INSERT INTO "entries" VALUES('w','spawned','{"version":1,"spawned":0,"story":"ef498d8cfa272111","fingerprints":{}}','[]');
CREATE TABLE flows (
  id INTEGER PRIMARY KEY, world TEXT NOT NULL, key TEXT NOT NULL, digests TEXT NOT NULL,
  latest INTEGER NOT NULL DEFAULT 0, turn INTEGER, status TEXT, request TEXT, tokens TEXT, body TEXT, save TEXT);
INSERT INTO "flows" VALUES(1,'w','ann','85e9f40146a8a596baa1a033d23bc3cb0490b14c2eebfdd9300a737e704876e8',3,2,'sleeping','choose 1 1','[["Timer",3123231543089231]]','{"flow":1,"turn":2,"events":[{"sleeping":true}]}','{"version":1,"globals":{"coins":{"Int":4}},"global_ids":{"coins":"$02_d3b1c2505867bd"},"visits":[{"id":"$01_48a659461fdf80","count":1}],"turns":[],"turn_index":1,"rng_seed":1864715116,"previous_random":0,"suspended":{"choices":[],"position":{"at":"$01_d6efa57bd641ee","stack":0,"threads":[],"operands":[{"DivertTarget":"$01_1dc868d5ecc657"}]},"stacks":[[{"temporaries":{"glass":{"Handle":{"kind":"Timer","id":3123231543089231}}}},{"temporaries":{"troupe_condition":{"DivertTarget":"$01_1dc868d5ecc657"}},"call":"$01_4ba2eeec1059af"}]]},"flow":{"id":1,"key":"1","turn":2,"status":"sleeping","said":[]},"story":"ef498d8cfa272111","fingerprints":{"$01_48a659461fdf80":"/c0fff4aca2f1d6c7156c20000000000000000","$01_1dc868d5ecc657":"rung","$01_4ba2eeec1059af":"/t0eff7787e5709ff5ee9709e936c5a81d1171","$01_d6efa57bd641ee":"wait_until/x0eff935a5d25741ae3b00000000000000000"}}');
INSERT INTO "flows" VALUES(2,'w','bob','f874e734b051762cc58ae7e7dc04c7c2743936be9c4375f2a35baa0d85cab5d3',2,1,'choosing','create','[["Timer",3123231543089232]]','{"flow":2,"turn":1,"events":[{"choices":[{"text":"Wait","tags":[]},{"text":"Ring","tags":[]}]}]}','{"version":1,"globals":{"coins":{"Int":4}},"global_ids":{"coins":"$02_d3b1c2505867bd"},"visits":[],"turns":[],"turn_index":0,"rng_seed":1459849901,"previous_random":0,"suspended":{"choices":[{"at":"$01_48a659461fdf80","text":"Wait","stack":0},{"at":"$01_70d9353ba50f61","text":"Ring","stack":0}],"stacks":[[{"temporaries":{"glass":{"Handle":{"kind":"Timer","id":3123231543089232}}}}]]},"flow":{"id":2,"key":"2","turn":1,"status":"choosing","said":[]},"story":"ef498d8cfa272111","fingerprints":{"$01_48a659461fdf80":"/c0fff4aca2f1d6c7156c20000000000000000","$01_70d9353ba50f61":"/c0fff8191e52657af172c0000000000000000"}}');
CREATE TABLE handles (
  world TEXT, id INTEGER, kind TEXT, recipe TEXT NOT NULL, announced INTEGER NOT NULL,
  holders INTEGER NOT NULL DEFAULT 0, PRIMARY KEY (world, id, kind)) WITHOUT ROWID;
INSERT INTO "handles" VALUES('w',3123231543089231,'Timer','{"due":3798867353520}',0,1);
INSERT INTO "handles" VALUES('w',3123231543089232,'Timer','{"due":3798867353522}',0,1);
CREATE TABLE history (
  position INTEGER PRIMARY KEY, time INTEGER NOT NULL, world TEXT NOT NULL, flow INTEGER NOT NULL DEFAULT 0,
  previous INTEGER, turn INTEGER, request TEXT, body TEXT NOT NULL);
INSERT INTO "history" VALUES(1,1798867353520,'w',1,0,1,'create','{"flow":1,"turn":1,"events":[{"choices":[{"text":"Wait","tags":[]},{"text":"Ring","tags":[]}]}]}');
INSERT INTO "history" VALUES(2,1798867353525,'w',2,0,1,'create','{"flow":2,"turn":1,"events":[{"choices":[{"text":"Wait","tags":[]},{"text":"Ring","tags":[]}]}]}');
INSERT INTO "history" VALUES(3,1798867353527,'w',1,1,2,'choose 1 1','{"flow":1,"turn":2,"events":[{"sleeping":true}]}');
CREATE TABLE totals (worlds INTEGER, flows INTEGER, handles INTEGER, last_flow INTEGER);
INSERT INTO "totals" VALUES(1,2,2,2);
CREATE TABLE waits (world TEXT, entry TEXT, flow INTEGER, PRIMARY KEY (world, entry, flow)) WITHOUT ROWID;
INSERT INTO "waits" VALUES('w','globals/bell',1);
CREATE TABLE worlds (name TEXT PRIMARY KEY) WITHOUT ROWID;
INSERT INTO "worlds" VALUES('w');
CREATE INDEX flows_by_world ON flows (world);
CREATE UNIQUE INDEX flows_by_key ON flows (world, key) WHERE key <> '';
CREATE INDEX alarms_by_time ON alarms (time);
CREATE INDEX waits_by_flow ON waits (flow);
CREATE INDEX handles_unheld ON handles (world) WHERE holders = 0;
CREATE INDEX history_by_world ON history (world);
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
COMMIT;
