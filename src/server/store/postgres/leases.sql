-- Nodes and their leases. Only the database's clock is read, and only to decide when a lease may be taken. What keeps
-- two nodes from both writing a world, or answering for it, is the epoch.

-- The epoch test. Those that it gives stay current until the transaction ends.
CREATE FUNCTION hold_epochs(wanted bigint[]) RETURNS SETOF bigint LANGUAGE plpgsql AS $$
BEGIN
  RETURN QUERY SELECT epoch FROM leases WHERE epoch = ANY (wanted) FOR SHARE;
END $$;

-- The same for an answer that writes nothing.
CREATE FUNCTION current_epochs(wanted bigint[]) RETURNS SETOF bigint LANGUAGE plpgsql AS $$
BEGIN
  RETURN QUERY SELECT epoch FROM leases WHERE epoch = ANY (wanted);
END $$;

CREATE FUNCTION take_lease(wanted text, taker bigint, robbed bigint) RETURNS bigint LANGUAGE plpgsql
SET lock_timeout = '1s' AS $$
DECLARE
  fresh bigint;
BEGIN
  INSERT INTO leases (name, node) VALUES (wanted, taker) ON CONFLICT DO NOTHING RETURNING epoch INTO fresh;
  IF FOUND THEN RETURN fresh; END IF;
  -- Two nodes that cannot reach each other take turns, and each has time to get something done.
  UPDATE leases SET node = taker, epoch = DEFAULT, taken = DEFAULT
    WHERE name = wanted AND (node = taker OR NOT EXISTS (SELECT FROM nodes WHERE id = node)
                             OR (node = robbed AND taken < clock_timestamp() - interval '2 s'))
    RETURNING epoch INTO fresh;
  IF NOT FOUND THEN RETURN 0; END IF;
  -- The last owner did not put the world away.
  PERFORM collect_unheld(id) FROM worlds WHERE name = wanted;
  RETURN fresh;
EXCEPTION WHEN lock_not_available THEN
  RETURN 0;
END $$;

-- A node that is frozen or cut off may be in the middle of a commit, with locks that others need.
CREATE FUNCTION stop_writer(node bigint) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  PERFORM pg_terminate_backend(pid) FROM pg_stat_activity
    WHERE application_name = 'troupe node ' || node AND datname = current_database() AND usename = session_user;
END $$;

-- A node holds an advisory lock for as long as it is connected, so one that is killed is known at once.
CREATE FUNCTION remove_dead_nodes(caller bigint, known_dead bigint) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
  dead integer;
BEGIN
  FOR dead IN SELECT id FROM nodes
    WHERE id <> caller AND (id = known_dead OR renewed < clock_timestamp() - interval '8 s'
                            OR pg_try_advisory_xact_lock_shared(lock_class(), id)) FOR UPDATE SKIP LOCKED
  LOOP
    PERFORM stop_writer(dead);
    DELETE FROM nodes WHERE id = dead;
    INSERT INTO dead_nodes VALUES (dead);
  END LOOP;
END $$;

CREATE FUNCTION renew_node(caller bigint, its_load bigint, is_leaving boolean) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  -- A slow disk is no reason to move worlds, and a crash ends every node anyway.
  SET LOCAL synchronous_commit = off;
  UPDATE nodes SET renewed = DEFAULT, load = its_load, leaving = is_leaving WHERE id = caller;
  IF NOT FOUND THEN RAISE 'the other nodes have taken this one for dead'; END IF;
  PERFORM remove_dead_nodes(caller, 0);
END $$;

-- It changes when a standby is promoted, or a backup or a dump is restored.
CREATE FUNCTION origin() RETURNS text LANGUAGE sql AS $$
  SELECT concat_ws(' ', left(pg_walfile_name(pg_current_wal_lsn()), 8), 'totals'::regclass::oid,
                   (SELECT oid FROM pg_database WHERE datname = current_database()),
                   (SELECT system_identifier FROM pg_control_system())) $$;

-- A copy lacks what the original did last, and clients may have seen that. So it passes over every flow id and position
-- that the original can have given out since: 1,000 for each millisecond.
CREATE FUNCTION skip_numbers_of_original() RETURNS void LANGUAGE plpgsql AS $$
DECLARE
  known totals;
  last_event history;
  skipped bigint;
BEGIN
  SELECT * INTO known FROM totals FOR UPDATE;
  IF known.origin <> origin() THEN
    SELECT * INTO last_event FROM history ORDER BY position DESC LIMIT 1;
    skipped := (greatest(now_ms() - greatest(known.checked, last_event.time), 0) + 1000) * 1000;
    -- The sequence may be ahead of the events that came with it.
    INSERT INTO skipped_positions
      VALUES (greatest(last_event.position, known.forgotten), setval('positions', last_position() + skipped) + 1)
      ON CONFLICT (after) DO UPDATE SET before = excluded.before;
    PERFORM setval(name, nextval(name) + skipped) FROM unnest('{epochs, world_ids, flow_ids}'::regclass[]) AS name;
    PERFORM setval('nodes_id_seq', nextval('nodes_id_seq') + 1000);
  END IF;
  UPDATE totals SET origin = origin(), checked = now_ms();
END $$;

-- Gives the new node's id, or 0 if the other nodes have another admin token.
CREATE FUNCTION join_nodes(its_address text, its_digest text, its_flags text, its_history_ms bigint,
                           its_kept_turns bigint, earlier bigint) RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
  joined integer;
BEGIN
  PERFORM skip_numbers_of_original();
  PERFORM remove_dead_nodes(0, earlier);
  IF EXISTS (SELECT FROM nodes WHERE admin_digest <> its_digest) THEN RETURN 0; END IF;
  INSERT INTO nodes (address, admin_digest, flags, history_ms, kept_turns)
    VALUES (its_address, its_digest, its_flags, its_history_ms, its_kept_turns) RETURNING id INTO joined;
  PERFORM pg_advisory_lock(lock_class(), joined);
  DELETE FROM commits WHERE time < now() - interval '1 day' AND NOT EXISTS (SELECT FROM nodes WHERE id = node);
  INSERT INTO commits VALUES (joined, 0);
  RETURN joined;
END $$;
