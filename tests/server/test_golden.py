"""What an earlier version stored opens whole."""

import sqlite3
from contextlib import closing
from pathlib import Path

from harness import FLOWS, ServerTest, eventually, lines

GOLDEN = Path(__file__).parent / "golden"
BOB_TOKEN = "dcbe84a69a6b1e893bdb55abf31fb2bb3f4ce2d1e67e5f76"
ENDING = "You are one of 2, have 4 coins, and the glass is whole."


class Golden(ServerTest):
    def test_schema_1_keeps_its_flows_tokens_handles_and_sleepers(self) -> None:
        with closing(sqlite3.connect(self.folder / "troupe.db")) as database:
            database.executescript((GOLDEN / "schema-1.sql").read_text())
        server = self.serve((GOLDEN / "story.ink").read_text())
        self.assertEqual([flow["key"] for flow in server.ok("GET", FLOWS)["flows"]], ["ann", "bob"])
        bob = server.ok("GET", f"{FLOWS}/2", token=BOB_TOKEN)
        self.assertEqual(lines(server.choose(bob, "Ring")), [ENDING])
        self.assertEqual(eventually(lambda: lines(server.ok("GET", f"{FLOWS}/1"))), ["The bell rings.", ENDING])
