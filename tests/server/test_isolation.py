"""One world's trouble stays its own. How long other worlds wait meanwhile is for tests/bench to measure."""

import http.client
import json
from concurrent.futures import ThreadPoolExecutor

from harness import ADMIN, FLOWS, GLOBALS, WORLD, Client, Listener, ServerTest, eventually, lines, path_of

TROUBLE = """
INCLUDE troupe.ink
EXTERNAL timer_start(seconds)
#@world
VAR busy = 0
#@world
VAR serve = 0
-> idle
=== idle
+ [Again] -> idle
=== chatter
Words without end.
-> chatter
=== spin
~ busy++
- (round) -> round
=== nap(seconds)
-> wait_for_timer(timer_start(seconds)) ->
Awake.
-> END
=== rally(side)
-> wait_until(troupe_bind(-> is_serving, side)) ->
~ serve = 1 - side
Pock.
-> rally(side)
=== function is_serving(side)
~ return serve == side
"""
OTHER = "/v1/worlds/other/flows"


class Isolation(ServerTest):
    def test_a_runaway_story_faults_within_the_limits_and_stores_little(self) -> None:
        server = self.serve(TROUBLE, "--max-step-jumps", "1000000")
        for knot in "chatter", "spin":
            turn = server.create(knot=knot)
            self.assertIn("error", turn["events"][-1])
        self.assertLess(self.database().size(), 2 << 20)
        doubling = 'VAR text = "ab"\n- (more)\n~ text += text\n{more < 18: -> more}\n'
        for flag, story in (("--max-turn-bytes", "A line of some length.\n" * 1000), ("--max-flow-bytes", doubling),
                            ("--max-string-bytes", doubling)):
            server.stop()
            server = self.serve(story, flag, "10000", database=f"{flag[2:]}.db")
            self.assertIn("error", server.create()["events"][-1])

    def test_an_endless_step_holds_up_no_other_worlds_turn_waking_or_move(self) -> None:
        server = self.serve(TROUBLE, "--max-step-jumps", str(2**62), "--max-requests", "16")
        spinner = server.create()
        for _ in range(300):
            server.create(knot="nap", arguments=[0.5])

        def send(method: str, path: str, body: object = None) -> http.client.HTTPConnection:
            """It will never be answered."""
            connection = Client(server.port).connection
            self.addCleanup(connection.close)
            connection.request(method, path, json.dumps(body or {}), {"Authorization": f"Bearer {ADMIN}"})
            return connection

        self.addCleanup(server.kill)
        other = server.ok("POST", OTHER, {})
        send("POST", path_of(spinner, "/jump"), {"knot": "spin"})
        eventually(lambda: server.metric("requests_in_hand") == 1)
        send("DELETE", WORLD)
        send("POST", "/v1/story", {"source": TROUBLE.replace("Awake", "Up")})
        eventually(lambda: server.ok("GET", "/v1/worlds/other")["version"] == 2)
        for _ in range(10):
            send("POST", path_of(spinner, "/choose"), {"turn": 1, "choice": 1})
        eventually(lambda: server.metric("requests_in_hand") == 13)
        self.assertEqual(server.refusal("GET", GLOBALS), (429, "busy"))

        self.assertEqual(server.ok("POST", f"{OTHER}/{other['flow']}/choose", {"turn": 1, "choice": 1})["turn"], 2)
        napper = server.ok("POST", OTHER, {"knot": "nap", "arguments": [0.05]})
        self.assertEqual(eventually(lambda: lines(server.ok("GET", f"{OTHER}/{napper['flow']}"))), ["Up."])
        server.ok("DELETE", "/v1/worlds/other")

    def test_flows_that_wake_each_other_keep_to_the_history_and_to_the_disks_pace(self) -> None:
        server = self.serve(TROUBLE, "--history-hours", "0", "--transcript-turns", "10")
        for side in 0, 1:
            server.create(knot="rally", arguments=[side])
        eventually(lambda: server.metric("turns_total") > 3000)
        self.assertLess(self.sql("SELECT (SELECT count(*) FROM history) + count(*) FROM transcripts")[0][0], 1100)
        with self.disk_stalled():
            eventually(lambda: server.metric("flows_resident") < 2)
        turns = server.metric("turns_total")
        eventually(lambda: server.metric("turns_total") > turns + 3000)

    def test_a_stream_reads_only_the_variables_that_changed_and_a_world_stores_no_default(self) -> None:
        story = "".join(f"VAR v{index} = 0\n" for index in range(3000)) + "- (top)\n+ [Add]\n~ v7++\n-> top\n"
        server = self.serve(story, "--scope", "globals")
        turn = server.create()
        stream = Listener(server.port, f"{WORLD}/events")
        self.assertEqual(len(stream.next("variables")), 3000)
        server.choose(turn, 1)
        self.assertEqual(stream.next("variables"), {"v7": 1})
        self.assertEqual(self.sql("SELECT name FROM entries"), [("globals/v7",)])

    def test_a_large_world_is_erased_over_many_commits_and_across_a_crash(self) -> None:
        server = self.serve(TROUBLE)
        server.create()
        other = server.ok("POST", OTHER, {})
        server.stop()
        self.sql("WITH RECURSIVE n (i) AS (SELECT 10 UNION ALL SELECT i + 1 FROM n WHERE i < 60000) INSERT INTO flows "
                 "SELECT i, world, '', '', latest, turn, status, version, places, tokens, save, language "
                 "FROM n, flows WHERE id = 1")
        server = self.serve(None)
        with ThreadPoolExecutor(1) as pool:
            pool.submit(Client(server.port).ask, "DELETE", WORLD)
            eventually(lambda: server.ask("GET", FLOWS)[0] == 404)
            server.ok("POST", f"{OTHER}/{other['flow']}/choose", {"turn": 1, "choice": 1})
            self.assertGreater(server.metric("flows_stored"), 1)
            server.kill()
        server = self.serve(None)
        self.assertEqual(server.ask("POST", FLOWS, {})[0], 201)
        eventually(lambda: server.metric("flows_stored") == 2)
        self.assertEqual(self.sql("SELECT name FROM worlds ORDER BY 1"), [("other",), ("w",)])
