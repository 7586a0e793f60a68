"""Flows that leave memory, stories that change, a full disk and backups."""

import resource
import threading
from concurrent.futures import ThreadPoolExecutor

from harness import (FLOWS, GLOBALS, HANDLES, Client, Json, Listener, Server, ServerTest, choices, eventually, lines,
                     path_of)

CAVES = """
#@world
VAR gold = 1
+ [East] -> east
+ [West] -> west
=== east
It drips.
+ [Drink from the pool]
    Cold. You have {gold}.
    -> END
=== west
It echoes.
+ [Shout]
    Hello. You have {gold}.
    -> END
=== lost
You wake outside.
+ [Go home] -> END
"""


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


class Edits(ServerTest):
    def play_caves(self, *flags: str) -> tuple[Server, Json, Json]:
        server = self.serve(CAVES, *flags)
        east, west = server.choose(server.create(), "East"), server.choose(server.create(), "West")
        server.ok("PATCH", GLOBALS, {"variables": {"gold": 5}})
        return server, east, west

    def remove_the_pool(self) -> None:
        self.edit("+ [Drink from the pool]\n    Cold. You have {gold}.\n    -> END", "-> lost")

    def test_an_unresumable_flow_is_kept_until_the_story_suits_it_again(self) -> None:
        server, east, west = self.play_caves()
        server.stop()
        self.remove_the_pool()
        server = self.serve(None)
        self.assertEqual(server.refusal("GET", path_of(east)), (409, "unresumable"))
        self.assertEqual(server.refusal("POST", path_of(east, "/choose"), {"turn": 2, "choice": 1}),
                         (409, "unresumable"))
        self.assertEqual(lines(server.choose(west, 1)), ["Hello. You have 5."])
        self.assertEqual([entry["flow"] for entry in eventually(lambda: server.logged("carried_over"))],
                         [east["flow"]])
        server.stop()
        self.assertEqual(lines(self.serve(CAVES).choose(east, 1)), ["Cold. You have 5."])

    def test_recovery_is_a_new_turn_and_a_renamed_variable_keeps_its_value(self) -> None:
        server, east, west = self.play_caves()
        server.stop()
        self.remove_the_pool()
        self.edit("gold", "silver")
        self.edit("VAR silver", "#@was(gold)\nVAR silver")
        server = self.serve(None, "--recover-at", "lost")
        self.assertEqual(server.refusal("POST", path_of(east, "/choose"), {"turn": 2, "choice": 1}), (409, "stale"))
        self.assertEqual(lines(server.read(east)), ["You wake outside."])
        server.stop()
        self.edit("#@was(gold)\n", "")
        self.assertEqual(lines(self.serve(None).choose(west, 1)), ["Hello. You have 5."])

    def test_starting_with_the_wrong_story_loses_no_variable(self) -> None:
        self.play_caves()[0].stop()
        server = self.serve("barter.ink")
        server.choose(server.create(), 1)
        server.stop()
        self.assertEqual(self.serve(CAVES).ok("GET", GLOBALS), {"gold": 5})

    def test_starting_with_the_wrong_scope_loses_no_variable(self) -> None:
        server = self.serve("VAR n = 0\n~ n++\n-> END\n", "--scope", "globals")
        server.create()
        server.stop()
        server = self.serve(None)
        server.create()
        server.stop()
        self.assertEqual(self.serve(None, "--scope", "globals").ok("GET", GLOBALS), {"n": 1})

    def test_stored_sleepers_are_checked_again_when_the_story_changes_and_only_then(self) -> None:
        server = self.serve("INCLUDE troupe.ink\n-> wait_until(-> ripe) ->\n-> END\n== function ripe\n~ return 1 > 2\n")
        turn = server.create()
        server.stop()
        server = self.serve(None)
        server.create()
        self.assertEqual(server.metric("flows_loaded_total"), 0)
        server.stop()
        self.edit("1 > 2", "3 > 2")
        server = self.serve(None)
        eventually(lambda: stored_status(server, turn) == "ended")

        self.edit("3 > 2", "0 > 2")
        server.ok("POST", "/v1/story", {})
        turn = server.create()
        self.edit("0 > 2", "4 > 2")
        server.ok("POST", "/v1/story", {})
        eventually(lambda: stored_status(server, turn) == "ended")

    def test_swaps_under_load_lose_no_turn(self) -> None:
        server = self.serve("barter.ink")

        def play(client: Client) -> None:
            turn = client.create()
            for count in range(1, 61):
                turn = client.choose(turn, 1 + count % 2)
                self.assertEqual((turn["turn"], lines(turn)[0].split()[1]), (count + 1, str(count)))

        with ThreadPoolExecutor(4) as pool:
            playing = [pool.submit(play, Client(server.port)) for _ in range(4)]
            while not all(each.done() for each in playing):
                self.edit("the purses", "the purses, the purses")
                server.ok("POST", "/v1/story", {})
                self.edit("the purses, the purses", "the purses")
                server.ok("POST", "/v1/story", {})
        for each in playing:
            each.result()
        self.assertEqual(server.ok("GET", GLOBALS)["deals"], 240)

    def test_a_swap_is_tried_on_stored_flows_first(self) -> None:
        server, east, west = self.play_caves()
        self.remove_the_pool()
        self.edit("Hello.", "Hullo.")
        survey = server.ok("POST", "/v1/story", {"dry_run": True, "source": self.story.read_text()})
        self.assertEqual((survey["swapped"], survey["flows"], survey["unresumable_by_knot"]), (False, 2, {"east": 1}))
        self.assertEqual(server.refusal("POST", "/v1/story", {"dry_run": True, "source": "INCLUDE story.ink\n"}),
                         (400, "bad_story"))
        self.assertEqual(server.refusal("POST", "/v1/story", {}), (409, "unresumable"))
        self.assertEqual(server.read(east), east)
        self.assertTrue(server.ok("POST", "/v1/story", {"force": True})["swapped"])
        self.assertEqual(lines(server.choose(west, 1)), ["Hullo. You have 5."])
        self.assertEqual(server.refusal("GET", path_of(east)), (409, "unresumable"))
        server.ok("POST", path_of(east, "/jump"), {"knot": "lost"})
        self.assertEqual(choices(server.read(east)), ["Go home"])

    def test_watch_keeps_the_old_story_until_an_edit_compiles(self) -> None:
        self.save("more.ink", "== extra\n-> END\n")
        server = self.serve("INCLUDE more.ink\n" + CAVES, "--watch")
        server.create()
        stream = Listener(server.port, "/v1/worlds/w/events")
        self.assertEqual(stream.next("story"), {"version": 1, "error": None})
        self.save("more.ink", "== extra\n-> nowhere\n")
        self.assertRegex(stream.next("story")["error"], "more.ink:2:.*nowhere")
        server.create(knot="extra")
        self.save("more.ink", "== extra\nNew.\n-> END\n")
        self.assertEqual(stream.next("story"), {"version": 2, "error": None})
        self.assertEqual(lines(server.create(knot="extra")), ["New."])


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

    def test_a_backup_of_a_running_server_can_be_served(self) -> None:
        server = self.serve("barter.ink")
        first = server.create()
        turn = server.choose(first, 1)
        self.assertEqual(self.troupe("backup", "--db", "troupe.db", "copy.db").returncode, 0)
        server.choose(turn, 1)
        self.assertIn("exists already", self.troupe("backup", "--db", "troupe.db", "copy.db").stderr)
        self.assertEqual(self.serve(None, database="copy.db").ok("GET", path_of(turn), token=first["token"]), turn)
