"""What an earlier version stored opens whole."""

import sqlite3
from contextlib import closing
from pathlib import Path

from harness import FLOWS, GLOBALS, HANDLES, Listener, Server, ServerTest, eventually, holders, lines
from stores import ON_POSTGRES, SqliteFile

GOLDEN = Path(__file__).parent / "golden"
BOB_TOKEN = "dcbe84a69a6b1e893bdb55abf31fb2bb3f4ce2d1e67e5f76"
ENDING = "You are one of 2, have 4 coins, and the glass is whole."


class SchemaOne(ServerTest):
    def setUp(self) -> None:
        super().setUp()
        with closing(sqlite3.connect(self.folder / "troupe.db")) as database:
            database.executescript((GOLDEN / "schema-1.sql").read_text())
        self.old = SqliteFile(self.folder / "troupe.db")

    def serve(self, story: str | None, *flags: str, **options: str) -> Server:
        self.bring_over()
        return super().serve(story, *flags, **options)

    def bring_over(self) -> None:
        if ON_POSTGRES and not self.databases:
            self.assertEqual(self.troupe("migrate", self.database().flag).stderr, "")
            self.assertEqual(self.old.sql("PRAGMA user_version"), [(1,)])

    def play_to_the_end(self, server: Server) -> None:
        bob = server.ok("GET", f"{FLOWS}/2", token=BOB_TOKEN)
        self.assertEqual(lines(server.choose(bob, "Ring")), [ENDING])
        self.assertEqual(eventually(lambda: lines(server.ok("GET", f"{FLOWS}/1"))), ["The bell rings.", ENDING])

    def test_it_keeps_its_flows_tokens_handles_sleepers_and_history(self) -> None:
        server = self.serve((GOLDEN / "story.ink").read_text())
        self.assertEqual([flow["key"] for flow in server.ok("GET", FLOWS)["flows"]], ["ann", "bob"])
        self.assertEqual(len(server.ok("GET", HANDLES)["handles"]), 2)
        self.assertEqual(server.ok("POST", f"{FLOWS}/1/choose", {"turn": 1, "choice": 1})["turn"], 2)
        self.play_to_the_end(server)
        self.assertEqual([turn["turn"] for turn in server.pages(f"{FLOWS}/1/transcript", "turns")], [1, 2, 3])
        stream = Listener(server.port, "/v1/worlds/w/events?after=1")
        heard = [stream.next("turn") for _ in range(4)]
        self.assertEqual([(turn["flow"], turn["turn"]) for turn in heard], [(2, 1), (1, 2), (2, 2), (1, 3)])
        self.assertEqual(server.create()["flow"], 3)
        holders(self.database())

    def test_a_turn_that_its_history_had_forgotten_is_kept_and_a_deleted_flows_are_not(self) -> None:
        self.old.sql("DELETE FROM history WHERE position < 3")
        self.old.sql("""INSERT INTO history
                        VALUES (4, 0, 'w', 9, 0, 1, 'create', '{"flow":9,"turn":1,"events":[]}')""")
        self.play_to_the_end(self.serve((GOLDEN / "story.ink").read_text()))
        self.assertEqual(self.sql("SELECT count(*) FROM history WHERE flow = 9"), [(0,)])

    def test_a_first_start_with_the_wrong_story_destroys_nothing(self) -> None:
        server = self.serve("VAR coins = 0\n-> lost\n=== lost\n~ coins = 0\n+ [Oh] -> END\n", "--recover-at", "lost")
        self.assertEqual([server.ok("GET", f"{FLOWS}/{flow}")["turn"] for flow in (1, 2)], [3, 2])
        server.stop()
        server = self.serve((GOLDEN / "story.ink").read_text())
        self.assertEqual(server.ok("GET", GLOBALS), {"bell": False, "guests": 2})
        self.play_to_the_end(server)

    def test_it_needs_its_story_once(self) -> None:
        self.bring_over()
        self.assertIn("name its story's file", self.troupe("serve", "--port", "0", "--db", self.database().flag).stderr)
        self.serve((GOLDEN / "story.ink").read_text()).stop()
        self.play_to_the_end(self.serve(None, file=""))
