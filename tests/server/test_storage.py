"""Flows that leave memory, a disk that fills or fails, and backups."""

import os
import resource
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor

from harness import (FLOWS, GLOBALS, HANDLES, PATIENCE, TROUPE, Client, Json, Listener, Server, ServerTest, eventually,
                     lines, path_of)
from stores import about_sqlite


def stored_status(server: Server, turn: Json) -> str:
    """Reads the list, which brings no flow into memory."""
    return server.ok("GET", f"{FLOWS}?after={turn['flow'] - 1}&limit=1")["flows"][0]["status"]


def limit_files(server: Server, size: int) -> None:
    """A write past that size fails, as on a full disk."""
    resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))


class Eviction(ServerTest):
    def test_memory_holds_only_so_many_flows_and_their_handles_stay_reachable(self) -> None:
        server = self.serve("candles.ink", "--resident-flows", "3")
        turns = [server.choose(server.create(), 1 + index % 2) for index in range(40)]
        eventually(lambda: server.metric("flows_resident") == 3 and server.metric("handles_resident") <= 4)
        self.assertEqual(server.metric("handles_stored"), 40)
        for turn in turns:
            server.choose(turn, 1)
        world = server.ok("GET", GLOBALS)
        self.assertEqual(world["snuffed"], 0)
        eventually(lambda: [handle["id"] for handle in server.ok("GET", HANDLES)["handles"]] == [world["sconce"]["id"]])

    def test_a_timer_fires_out_of_memory_and_across_a_crash(self) -> None:
        server = self.serve("inn.ink", "--idle-seconds", "0")
        soon, never = server.create(knot="nap", arguments=[0.3]), server.create(knot="nap", arguments=[3600])
        server.kill()
        server = self.serve(None, "--idle-seconds", "0")
        eventually(lambda: stored_status(server, soon) == "ended")
        eventually(lambda: server.metric("worlds_resident") == 0)
        self.assertEqual((server.read(soon)["turn"], server.read(never)["turn"]), (4, 1))

    def test_a_condition_wakes_only_the_stored_flows_that_read_it(self) -> None:
        server = self.serve("inn.ink")
        sleepers = [server.choose(server.create(), "Doze until the ferry bell") for _ in range(300)]
        server.kill()
        server = self.serve(None)
        turn = server.choose(server.create(), "Buy a pie")
        self.assertEqual(server.metric("flows_loaded_total"), 0)
        server.choose(turn, "Ring the ferry bell")
        server.kill()
        server = self.serve(None)
        eventually(lambda: not server.ok("GET", f"{FLOWS}?status=sleeping")["flows"])
        self.assertEqual({(turn["turn"], lines(turn)[0]) for turn in map(server.read, sleepers)},
                         {(3, "The bell wakes you.")})

    def test_a_sleeper_that_is_checked_in_vain_still_wakes_later(self) -> None:
        story = ("INCLUDE troupe.ink\n#@world\nVAR n = 0\n-> wait_until(-> ripe) ->\nUp.\n-> END\n"
                 "== function ripe\n~ return n > 2\n")
        server = self.serve(story, "--idle-seconds", "0")
        turn = server.create()
        for value in 1, 2, 3:
            eventually(lambda: server.metric("flows_loaded_total") >= value - 1
                       and server.metric("worlds_resident") == 0)
            self.assertEqual(stored_status(server, turn), "sleeping")
            server.ok("PATCH", GLOBALS, {"variables": {"n": value}})
        eventually(lambda: stored_status(server, turn) == "ended")


@about_sqlite
class Disk(ServerTest):
    def test_a_full_disk_refuses_turns_and_loses_none(self) -> None:
        server = self.serve("barter.ink")
        turn = server.choose(server.create(), 1)
        # The server's log is a file too, and is far shorter than this.
        room = (self.folder / "troupe.db-wal").stat().st_size + 100_000
        limit_files(server, room)
        for _ in range(1000):
            status, answer = server.ask("POST", path_of(turn, "/choose"), {"turn": turn["turn"], "choice": 1})
            if status != 200:
                break
            turn = answer
        self.assertEqual((status, answer["error"]["code"]), (503, "storage_failed"))
        self.assertEqual(server.refusal("POST", FLOWS, {}), (503, "storage_failed"))
        self.assertEqual(server.read(turn), turn)
        self.assertEqual(server.ok("GET", GLOBALS)["deals"], turn["turn"] - 1)

        limit_files(server, resource.RLIM_INFINITY)
        turn = server.choose(turn, 2)
        server.kill()
        server = self.serve(None)
        self.assertEqual(server.read(turn), turn)
        self.assertEqual((server.ok("GET", GLOBALS)["deals"], server.metric("flows_stored")), (turn["turn"] - 1, 1))

    def test_a_disk_that_fills_and_empties_under_load_doubles_no_turn(self) -> None:
        server = self.serve("barter.ink", "--idle-seconds", "0")
        firsts = [server.create() for _ in range(4)]

        def play(turn: Json) -> None:
            client = Client(server.port)
            while not enough.is_set():
                status, answer = client.ask("POST", path_of(turn, "/choose"), {"turn": turn["turn"], "choice": 1})
                if status == 200:
                    self.assertEqual(lines(answer)[0].split()[1], str(turn["turn"]))
                    taken.append(turn := answer)
                else:
                    self.assertEqual(answer["error"]["code"], "storage_failed")

        enough = threading.Event()
        taken: list[Json] = []
        with ThreadPoolExecutor(4) as pool:
            playing = [pool.submit(play, turn) for turn in firsts]
            try:
                for _ in range(10):
                    failed = server.metric("failed_commits_total")
                    limit_files(server, 0)
                    eventually(lambda: server.metric("failed_commits_total") > failed)
                    limit_files(server, resource.RLIM_INFINITY)
                    count = len(taken)
                    eventually(lambda: len(taken) > count + 8)
            finally:
                enough.set()
        for each in playing:
            each.result()
        server.kill()
        self.assertEqual(self.serve(None).ok("GET", GLOBALS)["deals"], len(taken))

    def test_health_fails_while_the_disk_is_full_and_returns_with_no_request(self) -> None:
        server = self.serve("barter.ink")
        server.ok("GET", "/healthz", token=None)
        limit_files(server, 0)
        server.refusal("POST", FLOWS, {})
        self.assertEqual(server.refusal("GET", "/healthz", token=None), (503, "storage_failed"))
        limit_files(server, resource.RLIM_INFINITY)
        eventually(lambda: server.ask("GET", "/healthz", token=None)[0] == 200)
        self.assertEqual(server.ok("GET", "/v1/worlds")["worlds"], [])

    def test_a_full_disk_at_the_start_is_named(self) -> None:
        self.serve("barter.ink").stop()
        for database in "troupe.db", "new.db":
            result = subprocess.run([TROUPE, "serve", "story.ink", "--port", "0", "--db", database], cwd=self.folder,
                                    capture_output=True, text=True, timeout=PATIENCE,
                                    preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)))
            self.assertEqual(result.returncode, 1)
            self.assertRegex(result.stderr, f"{database}: the disk is full")

    def test_a_turn_that_is_refused_after_a_failed_sync_stays_refused(self) -> None:
        server = self.serve("barter.ink", preload=os.environ["FAILING_SYNC"])
        turn = server.choose(server.create(), 1)
        (self.folder / "syncs-fail").touch()
        self.assertEqual(server.refusal("POST", path_of(turn, "/choose"), {"turn": 2, "choice": 1}),
                         (503, "storage_failed"))
        server.kill()
        server = self.serve(None)
        self.assertEqual((server.read(turn), server.ok("GET", GLOBALS)["deals"]), (turn, 1))

    def test_after_a_restore_a_client_that_is_ahead_gets_a_gap_and_no_flow_id_is_used_again(self) -> None:
        server = self.serve("barter.ink")
        saved = turn = server.choose(server.create(), 1)
        self.assertEqual(self.troupe("backup", "copy.db").returncode, 0)
        feed = Listener(server.port, "/v1/events?after=0")
        feed.next("turn")
        behind = feed.last_id
        lost = server.create()
        for _ in range(3):
            turn = server.choose(turn, 1)
        eventually(lambda: feed.next("turn")["turn"] == turn["turn"])
        server.stop()
        self.assertEqual(self.troupe("restore", "copy.db").returncode, 0)

        server = self.serve(None)
        stream = Listener(server.port, path_of(turn, f"/events?after={turn['turn']}"))
        self.assertEqual([stream.event(), stream.event()], [("gap", {}), ("turn", saved)])
        made = [server.create()["flow"] for _ in range(10)]
        self.assertGreater(min(made), lost["flow"])
        for path in "/v1/events", "/v1/worlds/w/events":
            stream = Listener(server.port, f"{path}?after={feed.last_id}")
            stream.next("gap")
            self.assertEqual([stream.next("turn")["flow"] for _ in made], made)
        stream = Listener(server.port, f"/v1/events?after={behind}")
        self.assertEqual([stream.event()[0] for _ in range(3)], ["turn"] * 3)

    def test_a_backup_of_a_running_server_can_be_served(self) -> None:
        server = self.serve("barter.ink")
        first = server.create()
        turn = server.choose(first, 1)
        self.assertEqual(self.troupe("backup", "--db", "troupe.db", "copy.db").returncode, 0)
        server.choose(turn, 1)
        self.assertIn("exists already", self.troupe("backup", "--db", "troupe.db", "copy.db").stderr)
        self.assertEqual(self.serve(None, database="copy.db").ok("GET", path_of(turn), token=first["token"]), turn)
