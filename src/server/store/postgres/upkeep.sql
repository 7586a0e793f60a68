-- Work whose size no request bounds. Any node does a little of it between its commits, one node at a time.
-- Each function but the last takes one small step, and gives whether there was one to take.

CREATE FUNCTION erase_flow_turns() RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
  erasure erasures;
BEGIN
  SELECT * INTO erasure FROM erasures ORDER BY flow LIMIT 1;
  IF NOT FOUND THEN RETURN false; END IF;
  FOR step IN 1..256 LOOP
    DELETE FROM history WHERE position = erasure.latest RETURNING previous INTO erasure.latest;
    EXIT WHEN NOT FOUND;
  END LOOP;
  IF erasure.latest IS NOT NULL THEN
    UPDATE erasures SET latest = erasure.latest WHERE flow = erasure.flow;
  ELSE
    DELETE FROM transcripts WHERE flow = erasure.flow;
    DELETE FROM erasures WHERE flow = erasure.flow;
  END IF;
  RETURN true;
END $$;

CREATE FUNCTION erase_world_rows() RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
  gone bigint := (SELECT id FROM worlds WHERE name IS NULL LIMIT 1);
  ids bigint[];
BEGIN
  IF gone IS NULL THEN RETURN false; END IF;
  DELETE FROM history WHERE position = ANY (ARRAY(SELECT position FROM history WHERE world = gone LIMIT 256));
  IF FOUND THEN RETURN true; END IF;
  ids := ARRAY(SELECT id FROM flows WHERE world = gone LIMIT 256);
  DELETE FROM transcripts WHERE ctid = ANY (ARRAY(SELECT ctid FROM transcripts WHERE flow = ANY (ids) LIMIT 1024));
  IF FOUND THEN RETURN true; END IF;
  PERFORM delete_flows(ids);
  IF ids <> '{}' THEN RETURN true; END IF;
  DELETE FROM entries WHERE ctid = ANY (ARRAY(SELECT ctid FROM entries WHERE world = gone LIMIT 256));
  IF FOUND THEN RETURN true; END IF;
  DELETE FROM handles WHERE ctid = ANY (ARRAY(SELECT ctid FROM handles WHERE world = gone LIMIT 256));
  IF FOUND THEN RETURN true; END IF;
  DELETE FROM receipts WHERE ctid = ANY (ARRAY(SELECT ctid FROM receipts WHERE world = gone LIMIT 256));
  IF NOT FOUND THEN DELETE FROM worlds WHERE id = gone; END IF;
  RETURN true;
END $$;

CREATE FUNCTION raise_alarms_left() RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
  changed changed_entries;
BEGIN
  SELECT * INTO changed FROM changed_entries ORDER BY id LIMIT 1;
  IF NOT FOUND THEN RETURN false; END IF;
  IF NOT raise_some_alarms(changed.world, changed.entry) THEN DELETE FROM changed_entries WHERE id = changed.id; END IF;
  RETURN true;
END $$;

CREATE FUNCTION expire_history(older bigint, kept_turns bigint) RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
  -- Everything before `start` has gone, though its index entries stay until a vacuum.
  start bigint := (SELECT forgotten FROM totals);
  bound bigint;
BEGIN
  IF coalesce((SELECT time >= older FROM history WHERE position > start ORDER BY position LIMIT 1), true) THEN
    RETURN false;
  END IF;
  bound := horizon();
  SELECT max(position) INTO bound
    FROM (SELECT position, time FROM history WHERE position > start AND position <= bound ORDER BY position LIMIT 256) AS h
    WHERE time < older;
  IF bound IS NULL THEN RETURN false; END IF;
  WITH expired AS (DELETE FROM history WHERE position > start AND position <= bound RETURNING *),
    kept AS (INSERT INTO transcripts SELECT flow, e.turn, request, body FROM expired AS e JOIN flows ON id = flow
               WHERE e.turn > flows.turn - kept_turns ON CONFLICT DO NOTHING),
    dropped AS (DELETE FROM transcripts AS t USING flows
                  WHERE id = ANY (ARRAY(SELECT flow FROM expired)) AND t.flow = id AND t.turn <= flows.turn - kept_turns)
    UPDATE worlds SET forgotten = e.last FROM (SELECT world, max(position) AS last FROM expired GROUP BY world) AS e
      WHERE id = e.world;
  UPDATE totals SET forgotten = bound;
  RETURN true;
END $$;

CREATE FUNCTION expire_receipts(older bigint) RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
  DELETE FROM receipts WHERE time < older
    AND id = ANY (ARRAY(SELECT id FROM receipts WHERE time < older ORDER BY time LIMIT 256));
  RETURN FOUND;
END $$;

-- The handles that were only in a dead node's memory are collected, whether or not anyone opens their worlds again.
CREATE FUNCTION clear_dead_leases() RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
  dead integer := (SELECT min(id) FROM dead_nodes);
  freed text;
BEGIN
  IF dead IS NULL THEN RETURN false; END IF;
  FOR freed IN DELETE FROM leases
    WHERE node = dead AND name = ANY (ARRAY(SELECT name FROM leases WHERE node = dead LIMIT 64)) RETURNING name
  LOOP
    PERFORM collect_unheld(id) FROM worlds WHERE name = freed;
  END LOOP;
  DELETE FROM dead_nodes WHERE id = dead AND NOT EXISTS (SELECT FROM leases WHERE node = dead);
  RETURN true;
END $$;

CREATE FUNCTION merge_counts() RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
  ended integer := (SELECT min(writer) FROM tallies WHERE writer <> 0 AND writer NOT IN (
                      SELECT pg_stat_get_backend_pid(backend) FROM pg_stat_get_backend_idset() AS backend));
BEGIN
  IF ended IS NULL THEN RETURN false; END IF;
  WITH old AS (DELETE FROM tallies WHERE writer = ended RETURNING *)
    INSERT INTO tallies AS t SELECT 0, worlds, flows, handles FROM old ON CONFLICT (writer) DO UPDATE
      SET worlds = t.worlds + excluded.worlds, flows = t.flows + excluded.flows, handles = t.handles + excluded.handles;
  WITH old AS (DELETE FROM picks WHERE writer = ended RETURNING *)
    INSERT INTO picks SELECT story, choice, count, 0 FROM old
      ON CONFLICT (story, sha256(choice), writer) DO UPDATE SET count = picks.count + excluded.count;
  RETURN true;
END $$;

-- However long that takes, more rows expire than the `added` ones. It gives way to any commit that it waits for, well
-- before either could be taken for a deadlock.
CREATE FUNCTION keep_up(history_ms bigint, receipts_ms bigint, kept_turns bigint, added bigint, OUT erasing boolean,
                        OUT more boolean) LANGUAGE plpgsql SET lock_timeout = '50ms' AS $$
DECLARE
  deadline timestamptz := clock_timestamp() + interval '10 ms';
BEGIN
  PERFORM pg_advisory_xact_lock(lock_class(), 0);
  -- So that one node with the wrong flags erases nothing.
  history_ms := greatest(history_ms, (SELECT max(nodes.history_ms) FROM nodes));
  kept_turns := greatest(kept_turns, (SELECT max(nodes.kept_turns) FROM nodes));
  LOOP
    erasing := erase_flow_turns()::integer + erase_world_rows()::integer > 0;
    more := erasing::integer + raise_alarms_left()::integer + expire_history(now_ms() - history_ms, kept_turns)::integer
            + expire_receipts(now_ms() - receipts_ms)::integer + clear_dead_leases()::integer + merge_counts()::integer > 0;
    added := added - 256;
    EXIT WHEN NOT more OR (added < 0 AND clock_timestamp() > deadline);
  END LOOP;
EXCEPTION WHEN lock_not_available THEN
  -- Only a deletion, which a request waits for, is worth delaying this node's next commit for as well.
  erasing := EXISTS (SELECT FROM erasures) OR EXISTS (SELECT FROM worlds WHERE name IS NULL);
  more := erasing;
END $$;
