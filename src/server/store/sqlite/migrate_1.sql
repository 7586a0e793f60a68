-- Fills the tables of schema.sql from those of version 1, each of which has been given the prefix `old_`.
-- That had no stories, so every world and flow is of an unknown version of the default one.

INSERT INTO worlds (name, story, forgotten)
  SELECT name, 'default', coalesce((SELECT min(position) - 1 FROM old_history), 0) FROM old_worlds;
INSERT INTO entries SELECT id, e.name, tokens, save FROM old_entries AS e JOIN worlds ON worlds.name = world;
INSERT INTO flows SELECT f.id, worlds.id, key, digests, latest, turn, status, 0, '', tokens, save, ''
  FROM old_flows AS f JOIN worlds ON name = world;
INSERT INTO alarms SELECT flow, world, time FROM old_alarms JOIN flows ON id = flow;
INSERT INTO waits SELECT id, entry, flow FROM old_waits JOIN worlds ON name = world;
INSERT INTO handles SELECT worlds.id, h.id, kind, recipe, announced, holders
  FROM old_handles AS h JOIN worlds ON name = world;

-- It kept the turns of deleted flows, and had each flow's last turn in the flow's own row.
INSERT INTO history
  SELECT position, time, worlds.id, flow, coalesce(previous, 0), coalesce(turn, 0), iif(flow, 'turn', 'collected'),
         coalesce(request, ''), body
  FROM old_history JOIN worlds ON name = world WHERE flow = 0 OR flow IN (SELECT id FROM flows);
INSERT INTO transcripts SELECT id, turn, request, body FROM old_flows
  WHERE latest NOT IN (SELECT position FROM history);

UPDATE totals SET last_flow = (SELECT last_flow FROM old_totals),
                  last_position = coalesce((SELECT max(position) FROM old_history), 0),
                  forgotten = coalesce((SELECT min(position) - 1 FROM old_history), 0);
