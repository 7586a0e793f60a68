-- What commits call.

CREATE FUNCTION now_ms() RETURNS bigint LANGUAGE sql STABLE AS $$ SELECT (extract(epoch FROM now()) * 1000)::bigint $$;

-- Troupe's advisory locks with two keys have this first. The second is a node's id, or 0 for upkeep.
CREATE FUNCTION lock_class() RETURNS integer LANGUAGE sql IMMUTABLE AS $$ SELECT x'54727065'::integer $$;

-- Positions in the history commit out of order, so a reader that went on from the highest would miss some. Before a
-- transaction takes any, it shows a bound that they will be above, as the key of a lock that it holds until it ends.
CREATE FUNCTION position_lock(bound bigint) RETURNS bigint LANGUAGE sql IMMUTABLE AS $$
  SELECT x'5400000000000000'::bigint + bound $$;

CREATE FUNCTION last_position() RETURNS bigint LANGUAGE sql AS $$
  SELECT coalesce(pg_sequence_last_value('positions'), 0) $$;

CREATE FUNCTION take_positions(wanted bigint) RETURNS SETOF bigint LANGUAGE plpgsql AS $$
BEGIN
  PERFORM pg_advisory_xact_lock_shared(position_lock(last_position()));
  RETURN QUERY SELECT nextval('positions') FROM generate_series(1, wanted);
END $$;

-- A position at or below which no event will ever be added. The three statements must look in this order.
CREATE FUNCTION horizon() RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
  bound bigint := last_position();
BEGIN
  SELECT least(bound, min((classid::bigint << 32 | objid::bigint) - position_lock(0))) INTO bound FROM pg_locks
    WHERE locktype = 'advisory' AND objsubid = 1 AND classid::bigint >> 24 = position_lock(0) >> 56
      AND database = (SELECT oid FROM pg_database WHERE datname = current_database());
  -- One that was committed, since a crash may give out again those that were not.
  RETURN greatest((SELECT max(position) FROM history WHERE position <= bound), (SELECT forgotten FROM totals));
END $$;

CREATE FUNCTION tally(more_worlds bigint, more_flows bigint, more_handles bigint) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  IF (more_worlds, more_flows, more_handles) = (0, 0, 0) THEN RETURN; END IF;
  INSERT INTO tallies (worlds, flows, handles) VALUES (more_worlds, more_flows, more_handles)
    ON CONFLICT (writer) DO UPDATE SET worlds = tallies.worlds + more_worlds, flows = tallies.flows + more_flows,
                                       handles = tallies.handles + more_handles;
END $$;

-- Its argument is 1 for rows that were added, and -1 for those that were deleted.
CREATE FUNCTION tally_rows() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
  change bigint := TG_ARGV[0]::bigint * (SELECT count(*) FROM changed);
BEGIN
  PERFORM tally(0, change * (TG_TABLE_NAME = 'flows')::integer, change * (TG_TABLE_NAME = 'handles')::integer);
  RETURN NULL;
END $$;
CREATE TRIGGER added AFTER INSERT ON flows REFERENCING NEW TABLE AS changed EXECUTE FUNCTION tally_rows(1);
CREATE TRIGGER deleted AFTER DELETE ON flows REFERENCING OLD TABLE AS changed EXECUTE FUNCTION tally_rows('-1');
CREATE TRIGGER added AFTER INSERT ON handles REFERENCING NEW TABLE AS changed EXECUTE FUNCTION tally_rows(1);
CREATE TRIGGER deleted AFTER DELETE ON handles REFERENCING OLD TABLE AS changed EXECUTE FUNCTION tally_rows('-1');

-- A world that has been deleted has no name.
CREATE FUNCTION tally_worlds() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  IF TG_OP = 'INSERT' THEN
    PERFORM tally(count(name), 0, 0) FROM changed;
  ELSIF OLD.name IS NOT NULL THEN
    PERFORM tally(-1, 0, 0);
  END IF;
  RETURN NULL;
END $$;
CREATE TRIGGER added AFTER INSERT ON worlds REFERENCING NEW TABLE AS changed EXECUTE FUNCTION tally_worlds();
CREATE TRIGGER deleted AFTER UPDATE OF name ON worlds FOR EACH ROW EXECUTE FUNCTION tally_worlds();

-- Its transcript is left to upkeep, which may be adding to that.
CREATE FUNCTION delete_flows(ids bigint[]) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  WITH gone AS (DELETE FROM flows WHERE id = ANY (ids) RETURNING id, world)
    DELETE FROM receipts USING gone WHERE receipts.world = gone.world AND flow = gone.id;
  DELETE FROM earlier_saves WHERE flow = ANY (ids);
  DELETE FROM alarms WHERE flow = ANY (ids);
  DELETE FROM waits WHERE flow = ANY (ids);
END $$;

-- Makes due the alarms of some of the flows that wait on an entry. Gives whether there may be more.
CREATE FUNCTION raise_some_alarms(in_world bigint, changed bytea) RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
  waiting bigint[] := ARRAY(SELECT flow FROM waits WHERE world = in_world AND sha256(entry) = sha256(changed) LIMIT 256);
BEGIN
  IF waiting = '{}' THEN RETURN false; END IF;
  -- In one statement, so that it leaves both parts be of an alarm that the world's node replaces meanwhile.
  WITH raised AS (UPDATE alarms SET time = 0 WHERE flow = ANY (waiting)) DELETE FROM waits WHERE flow = ANY (waiting);
  RETURN cardinality(waiting) = 256;
END $$;

CREATE FUNCTION announce_collected(collected handles[]) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  IF collected IS NULL THEN RETURN; END IF;
  PERFORM take_positions(0);
  INSERT INTO history
    SELECT nextval('positions'), now_ms(), world, 0, 0, 0, 'collected', '',
           convert_to(format('{"$handle":%s,"id":%s,"recipe":', to_json(kind), id), 'UTF8') || recipe || '}'::bytea
    FROM unnest(collected) WHERE announced;
END $$;

-- For a world that has no handle in memory.
CREATE FUNCTION collect_unheld(in_world bigint) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
  collected handles[];
BEGIN
  IF NOT EXISTS (SELECT FROM handles WHERE world = in_world AND holders = 0) THEN RETURN; END IF;
  WITH gone AS (DELETE FROM handles WHERE world = in_world AND holders = 0 RETURNING handles AS handle)
    SELECT array_agg(handle) INTO collected FROM gone;
  PERFORM announce_collected(collected);
END $$;

-- A world's name needs no escaping.
CREATE FUNCTION deletion_body(world text) RETURNS bytea LANGUAGE sql STABLE AS $$
  SELECT convert_to('{"world":"' || world || '"}', 'UTF8') $$;
