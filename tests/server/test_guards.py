"""Tokens, origins, limits and the end of the process."""

import http.client
import json
import signal
import socket
import sqlite3
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from harness import ADMIN, FLOWS, GLOBALS, PATIENCE, Client, Listener, Server, ServerTest, eventually, lines, path_of
from stores import about_sqlite


class Guards(ServerTest):
    def connect(self, server: Server, sent: bytes = b"") -> socket.socket:
        connection = socket.create_connection(("127.0.0.1", server.port), PATIENCE)
        self.addCleanup(connection.close)
        connection.sendall(sent)
        return connection

    def refusal_on(self, connection: socket.socket) -> tuple[int, str]:
        with closing(http.client.HTTPResponse(connection)) as response:
            response.begin()
            return response.status, json.load(response)["error"]["code"]

    def test_a_token_reaches_its_own_flow_alone_and_is_never_stored(self) -> None:
        server = self.serve("barter.ink")
        mine, yours = server.create(), server.create()
        token = mine.pop("token")
        self.assertEqual(server.ok("GET", path_of(mine), token=token), mine)
        for path in path_of(yours), f"{FLOWS}/99", f"/v1/worlds/other/flows/{mine['flow']}", GLOBALS:
            self.assertEqual(server.refusal("GET", path, token=token), (403, "forbidden"))
        self.assertEqual(server.refusal("GET", f"/v1/worlds/other/flows/{mine['flow']}")[0], 404)
        for file in self.folder.iterdir():
            self.assertNotIn(token.encode(), file.read_bytes())
            self.assertNotIn(ADMIN.encode(), file.read_bytes())
        self.assertNotRegex(str(self.stored()), f"{token}|{ADMIN}")
        for file in self.folder.glob("troupe.db"):
            self.assertEqual(file.stat().st_mode & 0o077, 0)

    def test_with_no_admin_token_it_prints_a_link_with_one(self) -> None:
        server = self.serve("barter.ink", token="")
        address, token = server.link.split("/#token=")
        self.assertEqual(address, f"http://127.0.0.1:{server.port}")
        self.assertEqual(server.refusal("POST", FLOWS, {}, token=None, headers={"Authorization": "Bearer "})[0], 401)
        server.ok("POST", FLOWS, {}, token=token)

    def test_an_admin_token_may_come_from_a_file_with_a_line_ending(self) -> None:
        self.assertEqual(self.serve("barter.ink", token=ADMIN + "\r\n").create()["turn"], 1)

    def test_an_open_server_lets_anyone_start_but_not_take_over_or_cheat(self) -> None:
        server = self.serve("inn.ink", "--open")
        server.ok("PUT", "/v1/worlds/w", {"open": True})
        key = str(uuid.uuid4())
        admins = server.create(key=key)
        mine = server.ok("POST", FLOWS, {"key": key}, token=None)
        self.assertNotEqual(mine["flow"], admins["flow"])
        self.assertEqual(server.ok("POST", FLOWS, {"key": key}, token=None)["flow"], mine["flow"])
        self.assertEqual(server.refusal("POST", FLOWS, {"key": "ann"}, token=None), (400, "bad_request"))
        self.assertEqual(server.refusal("POST", FLOWS, {"variables": {"coins": 99}}, token=None), (403, "forbidden"))

    def test_other_origins_are_refused_unless_listed(self) -> None:
        server = self.serve("barter.ink", "--open", "--origin", "https://game.example/")
        server.ok("PUT", "/v1/worlds/w", {"open": True})
        for headers in ({"Origin": "https://other.example"}, {"Origin": "null"},
                        {"Origin": "http://other.example", "Host": "other.example"}):
            self.assertEqual(server.refusal("POST", FLOWS, {}, headers=headers), (403, "forbidden_origin"))
        server.ok("POST", FLOWS, {}, headers={"Origin": f"http://127.0.0.1:{server.port}"})
        for method, status in ("OPTIONS", 204), ("POST", 201):
            response = server.send(method, FLOWS, token=None, headers={"Origin": "https://game.example"})
            response.read()
            self.assertEqual((response.status, response.headers["Access-Control-Allow-Origin"]),
                             (status, "https://game.example"))

    def test_bad_input_gets_a_clear_error(self) -> None:
        server = self.serve("barter.ink", "--max-body", "2000")
        for body in b"{", b"[]", b'{"key": "\xff"}', b"[" * 1000, {"knot": 1}, {"nope": 1}, {"key": ""}:
            self.assertEqual(server.refusal("POST", FLOWS, body), (400, "bad_request"))
        self.assertEqual(server.refusal("POST", FLOWS, {"seed": 2**40}), (400, "invalid_argument"))
        self.assertEqual(server.refusal("POST", "/v1/worlds/a%20b/flows", {}), (400, "bad_request"))
        self.assertEqual(server.refusal("GET", f"{FLOWS}?limit=many"), (400, "bad_request"))
        self.assertEqual(server.refusal("GET", f"{FLOWS}?status=asleep"), (400, "bad_request"))
        self.assertEqual(server.refusal("GET", f"{FLOWS}/one"), (404, "no_such_flow"))
        self.assertEqual(server.refusal("GET", "/v2"), (404, "no_such_route"))
        self.assertEqual(server.refusal("POST", FLOWS, b" " * 100_000), (413, "too_large"))
        self.assertEqual(server.refusal("GET", "/healthz", headers={"X": "x" * 20_000}), (431, "too_large"))
        self.assertEqual(self.refusal_on(self.connect(server, b"hello\r\n\r\n")), (400, "bad_request"))
        self.assertEqual(server.metric("flows_stored"), 0)
        server.ok("POST", FLOWS, b"\xef\xbb\xbf{}\r\n")
        server.ok("POST", FLOWS, b"1\r\n{\r\n1\r\n}\r\n0\r\n\r\n", headers={"Transfer-Encoding": "chunked"})

    def test_slow_clients_are_dropped(self) -> None:
        server = self.serve("barter.ink", "--client-seconds", "1")
        silent, slow = self.connect(server), self.connect(server, b"GET /healthz HTTP/1.1\r\n")
        self.assertEqual(self.refusal_on(slow), (408, "too_slow"))
        self.assertEqual(silent.recv(1), b"")

    def test_too_many_connections(self) -> None:
        server = self.serve("barter.ink", "--client-seconds", "600", "--max-connections", "2")
        first, _ = self.connect(server), self.connect(server)
        self.assertEqual(server.refusal("GET", "/v1/worlds"), (503, "overloaded"))
        first.close()
        eventually(lambda: server.ask("GET", "/v1/worlds")[0] == 200)

    def test_too_many_flows_and_worlds(self) -> None:
        server = self.serve("barter.ink", "--max-flows", "2", "--max-worlds", "1")
        first = server.create(key="ann")
        self.assertEqual(server.refusal("POST", "/v1/worlds/other/flows", {}), (503, "full"))
        server.create()
        self.assertEqual(server.refusal("POST", FLOWS, {}), (503, "full"))
        self.assertEqual(server.create(key="ann")["flow"], first["flow"])
        server.ok("DELETE", path_of(first))
        server.create()

    def test_queued_work_is_bounded_and_sigterm_finishes_it(self) -> None:
        server = self.serve("barter.ink", "--max-requests", "1")
        turn = server.create()
        stream = Listener(server.port, path_of(turn, "/events"))
        stream.next("turn")
        with ThreadPoolExecutor(1) as pool, self.disk_stalled():
            answer = pool.submit(Client(server.port).choose, turn, 1)
            eventually(lambda: server.metric("requests_in_hand") == 1)
            self.assertEqual(server.refusal("GET", "/v1/worlds"), (503, "overloaded"))
            server.process.send_signal(signal.SIGTERM)
            self.assertEqual(stream.response.read(), b"")
            self.assertFalse(answer.done())
        self.assertIn("After 1 ", lines(answer.result())[0])
        self.assertEqual(server.process.wait(PATIENCE), 0)

    def test_only_so_many_requests_wait_for_one_flow(self) -> None:
        server = self.serve("barter.ink")
        body = '{"turn": 1, "choice": 1}'
        request = (f"POST {path_of(server.create(), '/choose')} HTTP/1.1\r\nAuthorization: Bearer {ADMIN}\r\n"
                   f"Host: localhost\r\nContent-Length: {len(body)}\r\n\r\n{body}")
        with self.disk_stalled():
            waiting = [self.connect(server, request.encode()) for _ in range(1 + 64)]
            eventually(lambda: server.metric("requests_in_hand") == len(waiting))
            self.assertEqual(self.refusal_on(self.connect(server, request.encode())), (429, "busy"))
        self.assertEqual({connection.recv(12) for connection in waiting}, {b"HTTP/1.1 200"})
        self.assertEqual(server.ok("GET", GLOBALS)["deals"], 1)

    @about_sqlite
    def test_it_refuses_a_file_that_is_in_use_foreign_or_too_new(self) -> None:
        server = self.serve("barter.ink")
        (self.folder / "notes").write_text("not a database, but somebody's notes " * 9)
        with closing(sqlite3.connect(self.folder / "other.db")) as other:
            other.execute("CREATE TABLE mine (x)")
        self.assertEqual(self.troupe("backup", "new.db").returncode, 0)
        with closing(sqlite3.connect(self.folder / "new.db")) as new:
            new.execute("PRAGMA user_version = 99")
        for file, message in (("troupe.db", "in use by another server"), ("notes", "not a database"),
                              ("other.db", "not a Troupe database"), ("new.db", "schema version 99")):
            result = self.troupe("serve", "story.ink", "--port", "0", "--db", file)
            self.assertEqual(result.returncode, 1)
            self.assertRegex(result.stderr, f"{file}.*{message}")
        self.assertIn("--port", self.troupe("serve", "story.ink", "--port", str(server.port), "--db", "x.db").stderr)
        server.create()
