"""What the server's surroundings do to it: signals, a weak token, and readers that do not read."""

import http.client
import json
import os
import signal
import socket
import subprocess
from pathlib import Path

from harness import ADMIN, PATIENCE, TROUPE, Client, Listener, ServerTest, choices, eventually, lines, path_of

# Its error is logged, and has the text that the call is failed with.
FAILING = """
EXTERNAL ask()
=== asking
{ask()}
-> END
"""

CHATTY = f"""
- (again) {"All work and no play. " * 1000}
+ [More] -> again
"""


def peak_megabytes(pid: int) -> int:
    return int(Path(f"/proc/{pid}/status").read_text().split("VmHWM:")[1].split()[0]) >> 10


class Process(ServerTest):
    def launch(self, *flags: str, token: str = ADMIN) -> subprocess.Popen[str]:
        process = subprocess.Popen([TROUPE, "serve", "story.ink", "--port", "0", *flags], cwd=self.folder, text=True,
                                   env=os.environ | {"TROUPE_ADMIN_TOKEN": token}, stdout=subprocess.PIPE,
                                   stderr=subprocess.PIPE)
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        return process

    def overfill_the_log(self) -> tuple[subprocess.Popen[str], int]:
        """Gives a server whose standard error is not being read, and how many errors it has had."""
        self.story.write_text(FAILING)
        process = self.launch("--async", "ask")
        assert process.stdout
        client = Client(int(process.stdout.readline().split(":")[2].split("/")[0]))
        self.addCleanup(client.connection.close)
        errors = 60
        for _ in range(errors):
            turn = client.create(knot="asking")
            client.ok("POST", path_of(turn, "/resolve"), {"turn": 1, "error": "no " * 15_000})
        return process, errors

    def test_an_unread_log_stops_neither_turns_nor_the_exit(self) -> None:
        process, _ = self.overfill_the_log()
        process.terminate()
        self.assertEqual(process.wait(PATIENCE), 0)

    def test_a_log_that_is_read_late_counts_what_it_dropped(self) -> None:
        process, errors = self.overfill_the_log()
        assert process.stderr
        logged = 0
        while (entry := json.loads(process.stderr.readline()))["event"] != "log_dropped":
            logged += entry["event"] == "story_error"
        self.assertEqual(logged + entry["lines"], errors)

    def test_a_short_admin_token_is_refused(self) -> None:
        self.story.write_text("Hello.")
        process = self.launch(token="fifteen-letters")
        self.assertRegex(process.communicate(timeout=PATIENCE)[1], "TROUPE_ADMIN_TOKEN.*at least 16")
        self.assertEqual(process.returncode, 1)
        self.assertFalse((self.folder / "troupe.db").exists())

    def test_sighup_reads_the_story_again_and_keeps_every_connection(self) -> None:
        server = self.serve("barter.ink")
        first = server.create()
        stream = Listener(server.port, path_of(first, "/events"))
        self.addCleanup(stream.response.close)
        stream.next("turn")
        self.edit("-> table\n", "-> tabel\n")
        server.process.send_signal(signal.SIGHUP)
        self.assertIn("tabel", eventually(lambda: server.ok("GET", "/v1/story")["error"]))
        self.edit("tabel", "table")
        self.edit("the purses hold", "the bags hold")
        server.process.send_signal(signal.SIGHUP)
        eventually(lambda: "the bags hold" in lines(server.create())[0])
        turn = server.choose(server.read(first), 1)
        while (heard := stream.next("turn"))["turn"] < turn["turn"]:
            pass
        self.assertEqual((lines(heard), choices(heard)), (lines(turn), choices(turn)))

    def test_streams_that_are_not_read_hold_little_memory_and_are_dropped(self) -> None:
        server = self.serve(CHATTY, "--client-seconds", "2")
        turn = server.create()
        for _ in range(100):
            turn = server.choose(turn, 1)
        before = peak_megabytes(server.process.pid)
        for index in range(300):
            reader = socket.create_connection(("127.0.0.1", server.port), PATIENCE)
            self.addCleanup(reader.close)
            path = (path_of(turn, "/events"), "/v1/worlds/w/events")[index % 2]
            reader.sendall(f"GET {path}?after=0 HTTP/1.1\r\nHost: a\r\nAuthorization: Bearer {ADMIN}\r\n\r\n".encode())
        with http.client.HTTPResponse(reader) as last:
            last.begin()
            self.assertEqual(last.status, 200)
        server.choose(turn, 1)
        eventually(lambda: server.metric("connections") == 1)
        # Each has 2 MB to catch up on.
        self.assertLess(peak_megabytes(server.process.pid) - before, 150)
