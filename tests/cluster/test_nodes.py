"""Several servers on one PostgreSQL database, on loopback."""

import os
import signal
import socket
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

from harness import (ADMIN, FLOWS, GLOBALS, HANDLES, PATIENCE, STORIES, STORY, TROUPE, WORLD, Client, Json, Listener,
                     Server, ServerTest, eventually, holders, lines, path_of)
from postgres import PASSWORD, Postgres, free_port
from stores import PostgresDatabase, SqliteFile

BARTER = (STORIES / "barter.ink").read_text()


def pick(turn: Json) -> tuple[str, str, Json]:
    return "POST", path_of(turn, "/choose"), {"turn": turn["turn"], "choice": 1}


class NodesTest(ServerTest):
    def setUp(self) -> None:
        super().setUp()
        self.shared = self.databases["troupe.db"] = PostgresDatabase(self.own_postgres())

    def own_postgres(self) -> Postgres | None:
        return None

    def nodes(self, count: int, story: str = "barter.ink", *flags: str) -> list[Server]:
        servers = [self.serve(story, *flags) for _ in range(count)]
        eventually(lambda: all(server.metric("nodes") == count for server in servers))
        return servers

    def owner_first(self, servers: list[Server], world: str = "w") -> list[Server]:
        [(address,)] = self.sql(f"SELECT address FROM leases JOIN nodes ON id = node WHERE name = '{world}'")
        return sorted(servers, key=lambda server: not address.endswith(f":{server.port}"))

    def refused_start(self, *flags: str, token: str = ADMIN) -> str:
        result = subprocess.run([TROUPE, "serve", "--port", "0", *flags], cwd=self.folder, capture_output=True,
                                env=os.environ | {"TROUPE_ADMIN_TOKEN": token}, text=True, timeout=PATIENCE)
        self.assertEqual(result.returncode, 1, result.stderr)
        return result.stdout + result.stderr


class Forwarding(NodesTest):
    def test_any_node_answers_with_the_rights_of_the_clients_token(self) -> None:
        servers = self.nodes(3, "barter.ink", "--open")
        turn = servers[0].create(key="a b&c")
        token = turn["token"]
        for server in servers * 2:
            turn = server.ok(*pick(turn), token=token)
            self.assertEqual(server.refusal("GET", GLOBALS, token=token), (403, "forbidden"))
            self.assertEqual(server.refusal(*pick(turn), token="another"), (403, "forbidden"))
            self.assertEqual(server.refusal(*pick(turn | {"turn": 99})), (409, "stale"))
            self.assertEqual(len(server.ok("GET", f"{FLOWS}?key=a+b%26c")["flows"]), 1)
            self.assertEqual(server.ok("GET", f"{WORLD}/save")["flows"][0]["turn"], turn["turn"])
            self.assertEqual(server.refusal("POST", "/v1/worlds/none/flows", {}, token=None), (403, "forbidden"))
        self.assertEqual(self.sql("SELECT name FROM leases"), [("w",)])
        owner, *others = self.owner_first(servers)
        self.assertEqual([server.metric("turns_total") for server in (owner, *others)], [7, 0, 0])
        self.assertEqual([server.metric("forwarded_total") > 0 for server in (owner, *others)], [False, True, True])
        self.assertEqual(sum(server.metric('requests_total{operation="choose",status="200"}') for server in servers), 6)
        eventually(lambda: [server.metric("flows_stored") for server in servers] == [1, 1, 1])

    def test_the_pages_routes_work_on_every_node(self) -> None:
        servers = self.nodes(2, "# title: Shares\n+ [Share] {1 / 0} -> END\n", "--open")
        for server in servers:
            self.assertEqual(server.ok("GET", "/v1/worlds/public/cover", token=None)["title"], "Shares")
            turn = server.ok("POST", "/v1/worlds/public/flows", {}, token=None)
            self.assertEqual([server.ok("GET", f"{STORY}/versions/1/lines")["lines"][0]["id"]], turn["choice_ids"])
            self.assertEqual(len(server.ok("POST", f"{STORY}/versions/1/check")["findings"]), 1)
        self.assertEqual(len(servers[0].ok("GET", "/v1/worlds/public/flows")["flows"]), 2)

    def test_a_forwarded_stream_has_each_turn_and_ends_with_its_token_or_its_client(self) -> None:
        servers = self.nodes(3)
        first = servers[0].create()
        owner, second, third = self.owner_first(servers)
        stream = Listener(second.port, path_of(first, "/events"), token=first["token"])
        self.assertEqual(stream.next("turn")["turn"], 1)
        self.assertEqual(third.choose(first, 1), stream.next("turn"))
        third.ok("DELETE", path_of(first, "/tokens"))
        self.assertEqual((stream.event(), stream.response.read()), (("revoked", {}), b""))
        stream = Listener(second.port, f"{WORLD}/events")
        eventually(lambda: owner.metric("streams") == 1)
        stream.response.close()
        eventually(lambda: owner.metric("streams") == 0)

    def test_a_keyed_request_sent_to_every_node_at_once_is_taken_once(self) -> None:
        servers = self.nodes(3)
        for word in "coins", "shells":
            version = servers[0].ok("POST", f"{STORY}/versions", {"source": BARTER.replace("purses", word)})["version"]
            servers[1].ok("POST", f"{STORY}/versions/{version}/activate")
        for path in FLOWS, f"{STORY}/rollback":
            with ThreadPoolExecutor(3) as pool:
                answers = list(pool.map(lambda it: it.ok("POST", path, {}, headers={"Idempotency-Key": path}), servers))
            self.assertEqual(answers, [answers[0]] * 3)
        self.assertEqual([server.ok("GET", STORY)["version"] for server in servers], [2] * 3)
        self.assertEqual(len(servers[2].ok("GET", FLOWS)["flows"]), 1)

    def test_an_activation_moves_the_worlds_of_every_node_before_it_answers(self) -> None:
        servers = self.nodes(3)
        turns = [servers[0].ok("POST", f"/v1/worlds/w{index}/flows", {}) for index in range(9)]
        self.assertEqual(len(self.sql("SELECT DISTINCT node FROM leases")), 3)
        with ThreadPoolExecutor(3) as pool:
            uploads = pool.map(lambda it: it.ok("POST", f"{STORY}/versions",
                                                {"source": BARTER.replace("purses", f"bags{it.port}")}), servers)
            versions = [upload["version"] for upload in uploads]
        self.assertEqual(sorted(versions), [2, 3, 4])
        self.assertEqual(servers[1].ok("POST", f"{STORY}/versions/{versions[0]}/activate")["worlds_behind"], 0)
        for index, turn in enumerate(turns):
            said = servers[2].ok("POST", f"/v1/worlds/w{index}/flows/{turn['flow']}/choose", {"turn": 1, "choice": 1})
            self.assertIn(f"bags{servers[0].port}", lines(said)[0])

    def test_a_world_whose_node_stops_during_its_move_is_moved_by_another(self) -> None:
        servers = self.nodes(2)
        servers[0].create()
        owner, other = self.owner_first(servers)
        other.ok("POST", f"{STORY}/versions", {"source": BARTER.replace("purses", "bags")})
        with ThreadPoolExecutor(1) as pool, self.shared.holding("LOCK TABLE entries"):
            activated = pool.submit(other.ok, "POST", f"{STORY}/versions/2/activate")
            eventually(lambda: owner.metric("requests_in_hand") == 1)
            owner.process.terminate()
            eventually(lambda: self.sql("SELECT 1 FROM nodes WHERE leaving"))
        self.assertEqual(activated.result()["version"], 2)
        eventually(lambda: self.sql("SELECT version FROM worlds") == [(2,)])

    def test_a_rollback_is_taken_once_by_two_nodes_that_each_have_had_its_key(self) -> None:
        first, second = self.nodes(2)
        for version, word in (2, "coins"), (3, "shells"):
            first.ok("POST", f"{STORY}/versions", {"source": BARTER.replace("purses", word)})
            first.ok("POST", f"{STORY}/versions/{version}/activate")
        eventually(lambda: not self.sql("SELECT 1 FROM leases"))
        self.leave_lock_with(second, "1 hour")
        rollback, once = ("POST", f"{STORY}/rollback", {}), {"Idempotency-Key": "once"}
        with ThreadPoolExecutor(1) as pool:
            late = pool.submit(first.ask, *rollback, headers=once)
            eventually(lambda: self.sql("SELECT 1 FROM leases WHERE name LIKE '.receipt%'"))
            self.sql("DELETE FROM leases WHERE name LIKE '.receipt%'")
            self.assertEqual(second.ok(*rollback, headers=once)["version"], 2)
        # A node that is slow to look for the receipt finds the other's, and gives that answer.
        status, answer = late.result()
        self.assertIn((status, answer.get("version")), [(503, None), (200, 2)])
        self.assertEqual(first.ok(*rollback, headers=once)["version"], 2)
        self.assertEqual(first.ok("GET", STORY)["version"], 2)

    def test_a_node_gives_up_a_lock_that_it_does_not_know_it_has(self) -> None:
        first, second = self.nodes(2)
        eventually(lambda: not self.sql("SELECT 1 FROM leases"))
        self.leave_lock_with(second, "-1 hour")
        self.assertEqual(first.ok("POST", f"{STORY}/versions", {"source": "Another."})["version"], 2)

    def leave_lock_with(self, server: Server, taken_in: str) -> None:
        self.sql(f"INSERT INTO leases (name, node, taken) SELECT '.story default', id, now() + '{taken_in}' "
                 f"FROM nodes WHERE address LIKE '%:{server.port}'")

    def test_the_feed_waits_for_a_commit_that_took_its_position_earlier(self) -> None:
        servers = self.nodes(2)
        slow = servers[0].create()
        quick = servers[0].ok("POST", "/v1/worlds/other/flows", {})
        owner, other = self.owner_first(servers)
        self.assertIs(self.owner_first(servers, "other")[0], other)
        feed = Listener(other.port, "/v1/events?after=0")
        self.assertEqual([feed.next("turn")["world"] for _ in range(2)], ["w", "other"])
        own = Listener(other.port, "/v1/worlds/other/events")
        own.next("ready")
        locked = self.shared.holding(f"SELECT FROM flows WHERE id = {slow['flow']} FOR UPDATE")
        with ThreadPoolExecutor(1) as pool, locked:
            pool.submit(owner.choose, slow, 1)
            eventually(lambda: self.sql("SELECT 1 FROM pg_stat_activity WHERE wait_event = 'transactionid'"))
            other.ok("POST", f"/v1/worlds/other/flows/{quick['flow']}/choose", {"turn": 1, "choice": 1})
            self.assertEqual(own.next("turn")["turn"], 2)
            late = Listener(other.port, f"/v1/events?after={feed.last_id}")
            late.next("ready")
        for stream in feed, late:
            self.assertEqual([stream.next("turn")["world"] for _ in range(2)], ["w", "other"])

    def test_a_node_is_reached_where_it_advertises(self) -> None:
        self.assertIn("--advertise", self.refused_start("--db", self.shared.flag, "--host", "0.0.0.0"))
        self.assertIn("HOST:PORT", self.refused_start("--db", self.shared.flag, "--advertise", "https://a/b"))
        owner = self.serve("barter.ink", "--advertise", "localhost")
        turn = owner.create()
        self.assertEqual(self.sql("SELECT address FROM nodes"), [(f"http://localhost:{owner.port}",)])
        self.assertEqual((self.serve(None).choose(turn, 1)["turn"], owner.metric("turns_total")), (2, 2))


class Ownership(NodesTest):
    def test_a_node_that_has_lost_a_lease_neither_reads_nor_writes_from_memory(self) -> None:
        servers = self.nodes(2)
        turn = servers[0].create()
        for asks in (lambda server: self.assertEqual(server.read(turn), turn),
                     lambda server: self.assertEqual(server.ok("GET", GLOBALS)["deals"], turn["turn"] - 1),
                     lambda server: self.assertEqual(server.ask(*pick(turn))[0], 200),
                     lambda server: self.assertIn(f"{turn['turn'] - 1} in all", lines(server.create())[0])):
            loser, winner = self.owner_first(servers)
            turn = loser.read(turn)
            # As when the winner takes it for being unreachable. The loser is told nothing.
            [(node,)] = self.sql(f"SELECT id FROM nodes WHERE address LIKE '%:{winner.port}'")
            self.sql("UPDATE leases SET epoch = DEFAULT, node = ?", node)
            turn = winner.ok(*pick(turn), headers={"Troupe-Node": str(node)})
            asks(loser)
        self.assertEqual(len(self.sql("SELECT 1 FROM history WHERE flow <> 0")), turn["turn"] + 1)

    def test_worlds_spread_and_a_new_node_takes_its_share(self) -> None:
        servers = self.nodes(2)
        turns = [servers[0].ok("POST", f"/v1/worlds/w{index}/flows", {}) for index in range(12)]
        eventually(lambda: [server.metric("leases") for server in servers] == [6, 6])
        servers.append(self.serve(None))
        eventually(lambda: [server.metric("leases") for server in servers] == [4, 4, 4])
        for index, turn in enumerate(turns):
            servers[0].ok("POST", f"/v1/worlds/w{index}/flows/{turn['flow']}/choose", {"turn": 1, "choice": 1})
        self.assertEqual(servers[2].metric("turns_total"), 4)

    def test_a_dead_nodes_sleepers_wake_and_its_handles_are_collected_with_no_request(self) -> None:
        servers = self.nodes(2, "inn.ink")
        turn = servers[0].create(knot="nap", arguments=[1])
        owner, other = self.owner_first(servers)
        owner.kill()
        eventually(lambda: self.sql("SELECT status FROM flows") == [("ended",)])
        self.assertEqual(other.read(turn)["turn"], 4)
        eventually(lambda: not other.ok("GET", HANDLES)["handles"])

    def test_a_stream_goes_on_from_its_cursor_on_the_next_owner(self) -> None:
        servers = self.nodes(2)
        turn = servers[0].create()
        owner, other = self.owner_first(servers)
        stream = Listener(other.port, f"{WORLD}/events?after=0")
        stream.next("variables")
        owner.stop()
        stream.response.read()
        turn = other.choose(turn, 1)
        self.assertEqual(self.sql("SELECT count(*) FROM nodes"), [(1,)])
        resumed = Listener(other.port, f"{WORLD}/events", headers={"Last-Event-ID": stream.last_id})
        self.assertEqual(resumed.next("turn"), turn)

    def test_a_node_that_is_stopping_answers_a_client_that_had_connected(self) -> None:
        servers = self.nodes(2)
        turn = servers[0].create()
        owner, _ = self.owner_first(servers)
        slow = Client(owner.port)
        slow.connection.connect()
        owner.process.terminate()
        with self.assertRaises(subprocess.TimeoutExpired):
            owner.process.wait(3)
        self.assertEqual(slow.choose(turn, 1)["turn"], 2)

    def test_a_node_that_froze_inside_a_commit_holds_nobody_up(self) -> None:
        servers = self.nodes(2)
        turn = servers[0].create()
        owner, other = self.owner_first(servers)
        self.addCleanup(owner.process.send_signal, signal.SIGCONT)
        with ThreadPoolExecutor(1) as pool:
            with self.shared.holding("SELECT FROM leases FOR UPDATE"):
                late = pool.submit(Client(owner.port).choose, turn, 2)
                eventually(lambda: self.sql("SELECT 1 FROM pg_stat_activity WHERE wait_event = 'transactionid'"))
                owner.process.send_signal(signal.SIGSTOP)
            taken = other.choose(turn, 2)
            owner.process.send_signal(signal.SIGCONT)
            with suppress(AssertionError):
                late.result()
        eventually(lambda: owner.ask("GET", path_of(turn)) == (200, taken))
        self.assertEqual(other.ok("GET", GLOBALS)["deals"], 1)


class Starting(NodesTest):
    def test_several_make_the_schema_and_store_their_story_once(self) -> None:
        self.story.write_text(BARTER)
        with ThreadPoolExecutor(4) as pool:
            servers = list(pool.map(lambda _: self.serve(None), range(4)))
        self.assertEqual(self.sql("SELECT active, latest, activation FROM stories"), [(1, 1, 1)])
        self.assertEqual(len({server.create()["flow"] for server in servers}), 4)

    def test_another_admin_token_and_a_later_schema_are_refused(self) -> None:
        self.nodes(1)
        self.assertIn("same TROUPE_ADMIN_TOKEN", self.refused_start("--db", self.shared.flag, token=ADMIN[::-1]))
        self.sql("UPDATE totals SET schema_version = 99")
        self.assertIn("schema version 99", self.refused_start("--db", self.shared.flag))

    def test_a_node_with_other_flags_is_warned_of_and_erases_nothing(self) -> None:
        [first] = self.nodes(1)
        turn = first.choose(first.choose(first.create(), 1), 1)
        odd = self.serve(None, "--history-hours", "0", "--transcript-turns", "1")
        eventually(lambda: [entry for entry in odd.logged("flags_differ") if "--history-hours 72" in entry["there"]])
        self.assertEqual(self.sql("SELECT max(turn), count(*) FROM history WHERE flow <> 0"), [(turn["turn"], 3)])
        first.stop()
        eventually(lambda: not self.sql("SELECT 1 FROM history"))

    def test_no_message_has_the_password(self) -> None:
        good, port = self.shared.flag, self.shared.postgres.port
        for url in (good.replace(PASSWORD, "hunter2"), good.replace(PASSWORD, "hunter2%zz"),
                    good.replace(PASSWORD, "a@hunter2"), good.replace(PASSWORD, "hunter2/hunter2"),
                    good.replace(PASSWORD, "hunter2").replace(str(port), str(free_port())),
                    good.replace(PASSWORD, "hunter2").replace("postgresql:", "postgresql+psycopg:"),
                    f"{good}?password=hunter2", f"{good}&password=hunter2",
                    f"postgresql://127.0.0.1?password=hunter2@127.0.0.1:{port}",
                    f"host=127.0.0.1 port={port} password=hunter2"):
            said = [self.refused_start("--db", url), *(self.troupe(*command).stderr for command in (
                ("backup", "--db", url, "copy"), ("restore", "--db", url, "copy"), ("migrate", url),
                ("migrate", "--db", url, "file.db"), ("migrate", "file.db", url), ("serve", url), ("backup", url),
                ("serve", "story.ink", url), ("serve", f"--database={url}")))]
            self.assertTrue(all(said), said)
            self.assertNotRegex("".join(said), f"hunter2|{PASSWORD}")


class Relay:
    """Passes connections on to PostgreSQL, and can break one just before or after its commit gets there."""

    def __init__(self, port: int) -> None:
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.port = self.listener.getsockname()[1]
        self.marker, self.delivers = b"", False
        self.doomed: socket.socket | None = None  # It breaks in place of getting its next answer.
        threading.Thread(target=self.accept, args=[port], daemon=True).start()

    def accept(self, port: int) -> None:
        with suppress(OSError):
            while True:
                near, far = self.listener.accept()[0], socket.create_connection(("127.0.0.1", port))
                for ends in (near, far), (far, near):
                    threading.Thread(target=self.copy, args=ends, daemon=True).start()

    def copy(self, source: socket.socket, sink: socket.socket) -> None:
        with suppress(OSError), closing(source):
            while data := source.recv(1 << 20):
                if self.marker and self.marker in data:
                    self.marker, self.doomed = b"", source
                    if not self.delivers:
                        return source.shutdown(socket.SHUT_RDWR)
                if sink is self.doomed:
                    return sink.shutdown(socket.SHUT_RDWR)
                sink.sendall(data)
            sink.shutdown(socket.SHUT_RDWR)


class DatabaseFailure(NodesTest):
    def own_postgres(self) -> Postgres:
        self.postgres = Postgres("fsync=off")
        self.addCleanup(self.postgres.close)
        return self.postgres

    def test_requests_get_503_while_it_is_down_and_all_goes_on_when_it_is_back(self) -> None:
        servers = self.nodes(2)
        turn = servers[0].choose(servers[0].create(), 1)
        self.postgres.stop(crash=True)
        for server in servers:
            for request in pick(turn), ("GET", path_of(turn)), ("GET", "/v1/worlds"):
                self.assertEqual(server.refusal(*request)[0], 503)
            eventually(lambda: server.ask("GET", "/healthz")[0] == 503)
        self.postgres.start()
        for server in servers:
            eventually(lambda: server.ask("GET", "/healthz")[0] == 200)
        self.assertEqual([servers[0].read(turn), servers[1].choose(turn, 1)["turn"]], [turn, 3])
        self.assertNotIn(PASSWORD, servers[0].log_file.read_text())

    def test_a_commit_whose_answer_is_lost_is_looked_up(self) -> None:
        relay = Relay(self.postgres.port)
        self.addCleanup(relay.listener.close)
        self.shared.flag = self.shared.flag.replace(str(self.postgres.port), str(relay.port))
        server = self.serve(BARTER)
        # No key makes this request safe to send twice, so the server must know what became of it.
        for earlier, relay.delivers in enumerate([False, True]):
            eventually(lambda: server.ask("POST", "/v1/worlds/warm/flows", {})[0] == 201)
            relay.marker = b"After 0 of my deals"
            status, answer = server.ask("POST", FLOWS, {})
            committed = eventually(lambda: server.logged("commit_looked_up")[earlier:])[0]["committed"]
            stored = self.sql("SELECT flows.id FROM flows JOIN worlds ON world = worlds.id WHERE name = 'w'")
            self.assertEqual(committed, relay.delivers)
            self.assertEqual((status, stored), (201, [(answer["flow"],)]) if committed else (503, []))
            self.assertNotIn("outcome_unknown", str(answer))

    def test_after_a_failover_that_loses_commits_no_id_or_story_is_taken_for_another(self) -> None:
        self.serve(BARTER).stop()
        standby = Postgres("fsync=off", standby_of=self.postgres)
        self.addCleanup(standby.close)
        self.shared.flag = self.shared.flag.replace("/troupe_", f",127.0.0.1:{standby.port}/troupe_")
        server = self.serve(None)
        kept = server.choose(server.create(), 1)
        eventually(lambda: standby.rows("SELECT turn FROM flows", self.shared.name) == [(2,)])
        standby.stop()
        feed = Listener(server.port, "/v1/events?after=0")
        server.choose(kept, 1)
        lost = server.create()
        eventually(lambda: feed.next("turn")["flow"] == lost["flow"])
        for story in STORY, "/v1/stories/side":
            server.ok("POST", f"{story}/versions", {"source": "Lost."})
        self.postgres.stop(crash=True)
        standby.start()
        standby.execute("SELECT pg_promote()")

        eventually(lambda: server.ask("GET", path_of(kept)) == (200, kept))
        made = server.create()
        self.assertGreater(made["flow"], lost["flow"])
        self.assertEqual(server.ok("GET", GLOBALS)["deals"], 1)
        stream = Listener(server.port, f"/v1/events?after={feed.last_id}")
        self.assertEqual([stream.event()[0], stream.next("turn")["flow"]], ["gap", made["flow"]])

        for story, version in ("default", 2), ("side", 1):
            self.assertEqual(server.ok("POST", f"/v1/stories/{story}/versions", {"source": "New."})["version"], version)
            server.ok("POST", f"/v1/stories/{story}/versions/{version}/activate")
            self.assertEqual(lines(server.ok("POST", f"/v1/worlds/{story}/flows", {"story": story})), ["New."])


class Migration(NodesTest):
    def test_it_copies_everything_once_and_only_from_a_stopped_server(self) -> None:
        file = self.databases["old.db"] = SqliteFile(self.folder / "old.db")
        old = self.serve("inn.ink", database="old.db")
        once = {"headers": {"Idempotency-Key": "once"}}
        player = old.ok("POST", FLOWS, {"key": "zoë\0"}, **once)
        sleeper = old.choose(old.create(), "Doze until the ferry bell")
        old.choose(old.create(), "Put the kettle on")
        old.ok("POST", f"{STORY}/versions", {"source": BARTER})
        old.ok("POST", "/v1/worlds/gone/flows", {})
        old.ok("DELETE", "/v1/worlds/gone")
        paths = (f"{WORLD}/save", FLOWS, HANDLES, "/v1/worlds", f"{STORY}/versions", f"{STORY}/picks",
                 path_of(sleeper, "/transcript"))
        before = [old.ok("GET", path) for path in paths]
        feed = Listener(old.port, "/v1/events?after=0")
        feed.next("world_deleted")
        command = "migrate", "--db", "old.db", self.shared.flag
        self.assertIn("old.db is in use", self.troupe(*command).stderr)
        old.kill()

        self.assertEqual(self.troupe(*command).stdout, "Copied worlds: 1, flows: 3, events of history: 7\n")
        self.assertIn("name a new database", self.troupe(*command).stderr)
        for table in set(file.tables()) - {"totals"}:
            rows = file.sql(f"SELECT * FROM {table}")
            self.assertCountEqual([row[:len(rows[0])] for row in self.sql(f"SELECT * FROM {table}")], rows, table)
        new = self.serve(None, file="")
        self.assertIn("in use by a server", self.troupe(*command).stderr)
        self.assertEqual([new.ok("GET", path) for path in paths], before)
        self.assertEqual(new.ok("POST", FLOWS, {"key": "zoë\0"}, **once), player)
        rung = new.ok("POST", path_of(player, "/choose"), {"turn": 1, "choice": 4}, token=player["token"])
        stream = Listener(new.port, f"/v1/events?after={feed.last_id}")
        self.assertEqual(stream.event(), ("turn", {"world": "w"} | rung))
        self.assertEqual(lines(stream.next("turn"))[0], "The bell wakes you.")
        self.assertEqual((new.create()["flow"], len(holders(self.shared)), self.shared.is_sound()), (5, 1, True))
