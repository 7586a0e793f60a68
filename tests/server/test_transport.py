"""HTTP itself: RFC 9110 and 9112, CORS, and the limit on connections."""

import email.utils
import http.client
import io
import json
import socket
import time

from harness import ADMIN, FLOWS, PATIENCE, Listener, Server, ServerTest, eventually, lines, path_of

GAME = "https://game.example"
HOST = "Host: localhost\r\n"
AUTHORIZED = f"{HOST}Authorization: Bearer {ADMIN}\r\n"
CHUNKS = "2\r\n{}\r\n0\r\n"


class Answer:
    def __init__(self, reader: io.BufferedReader, has_body: bool = True) -> None:
        self.status = int(reader.readline().split()[1])
        self.headers = http.client.parse_headers(reader)
        self.body = reader.read(int(self.headers["Content-Length"] or 0)) if has_body else b""

    def refusal(self) -> tuple[int, str]:
        return self.status, json.loads(self.body)["error"]["code"]


class Transport(ServerTest):
    def connect(self, server: Server, sent: str = "") -> tuple[socket.socket, io.BufferedReader]:
        connection = socket.create_connection(("127.0.0.1", server.port), PATIENCE)
        reader = connection.makefile("rb")
        self.addCleanup(connection.close)
        self.addCleanup(reader.close)
        connection.sendall(sent.encode("latin-1"))
        return connection, reader

    def answer(self, server: Server, sent: str) -> Answer:
        return Answer(self.connect(server, sent)[1])

    def test_a_trailer_is_not_a_header(self) -> None:
        server = self.serve("barter.ink")
        head = f"POST {FLOWS} HTTP/1.1\r\nTransfer-Encoding: chunked\r\n"
        late_token = f"{head}{HOST}\r\n{CHUNKS}Authorization: Bearer {ADMIN}\r\n\r\n"
        self.assertEqual(self.answer(server, late_token).refusal(), (401, "unauthorized"))
        late_origin = f"{head}{AUTHORIZED}\r\n{CHUNKS}Origin: https://other.example\r\n\r\n"
        self.assertEqual(self.answer(server, late_origin).status, 201)
        endless = f"{head}{AUTHORIZED}\r\n{CHUNKS}" + "X: trailing\r\n" * 10_000
        self.assertEqual(self.answer(server, endless).refusal(), (431, "too_large"))

    def test_a_body_of_doubtful_length_is_never_read_as_a_request(self) -> None:
        server = self.serve("barter.ink")
        inner = f"POST {FLOWS} HTTP/1.1\r\n{AUTHORIZED}\r\n"
        for version, framing, status in (("1.1", "Transfer-Encoding: gzip", 400),
                                         ("1.1", "Transfer-Encoding: identity", 400),
                                         ("1.1", "Transfer-Encoding:", 400),
                                         ("1.1", "Transfer-Encoding: chunked, gzip", 400),
                                         ("1.1", "Transfer-Encoding: gzip, chunked", 501),
                                         ("1.1", "Transfer-Encoding: gzip\r\nTransfer-Encoding: chunked", 501),
                                         ("1.1", "Transfer-Encoding: gzip\r\nContent-Length: 0", 400),
                                         ("1.1", "Transfer-Encoding: chunked\r\nContent-Length: 0", 400),
                                         ("1.1", "Content-Length: 0\r\nContent-Length: 9", 400),
                                         ("1.1", "Content-Length: 0\r\nContent-Encoding: gzip", 415),
                                         ("1.0", "Transfer-Encoding: chunked\r\nConnection: keep-alive", 400)):
            with self.subTest(framing):
                _, reader = self.connect(server, f"POST {FLOWS} HTTP/{version}\r\n{AUTHORIZED}{framing}\r\n\r\n{inner}")
                self.assertEqual(Answer(reader).refusal()[0], status)
                self.assertEqual(reader.read(), b"")
        self.assertEqual(server.metric("flows_stored"), 0)

    def test_targets(self) -> None:
        server = self.serve("barter.ink")
        server.create()
        for target, status in ((f"http://localhost:1{FLOWS}?limit=1", 200), ("HTTPS://localhost", 200),
                               ("/v1/worlds/%77/fl%6Fws?%6cimit=%31", 200), (f"{FLOWS}?", 200),
                               ("/v1/worlds/w%2F/flows", 400), ("/v1/worlds/%ff/flows", 400), (f"{FLOWS}?%ff", 400),
                               ("/%zz", 400), ("/healthz#part", 400), ("healthz", 400), ("*", 400),
                               ("ftp://localhost/healthz", 400), ("http://ann@localhost/healthz", 400),
                               ("http:///healthz", 400), ("//healthz", 404)):
            with self.subTest(target):
                answer = self.answer(server, f"GET {target} HTTP/1.1\r\n{AUTHORIZED}\r\n")
                self.assertEqual(answer.status if status == 200 else answer.refusal()[0], status)
        self.assertEqual(self.answer(server, f"OPTIONS * HTTP/1.1\r\n{HOST}\r\n").status, 204)
        # The target's host counts, and not the header's.
        own = f"POST http://127.0.0.1:1{FLOWS} HTTP/1.1\r\n{AUTHORIZED}Origin: http://"
        self.assertEqual([self.answer(server, f"{own}{origin}\r\n\r\n").status
                          for origin in ("127.0.0.1:1", "localhost")], [201, 403])

    def test_host_and_other_headers_that_must_come_once(self) -> None:
        server = self.serve("barter.ink")
        for headers in ("", HOST * 2, "Host: a b\r\n", "Host: a/b\r\n", "Host: ann@a\r\n", "Host : a\r\n",
                        f"{AUTHORIZED}Authorization: Bearer other\r\n", f"{HOST}Idempotency-Key: \xff\r\n"):
            with self.subTest(headers):
                answer = self.answer(server, f"GET /healthz HTTP/1.1\r\n{headers}\r\n")
                self.assertEqual(answer.refusal(), (400, "bad_request"))
        self.assertEqual(self.answer(server, "GET /healthz HTTP/1.0\r\n\r\n").status, 200)
        self.assertEqual(self.answer(server, "GET /healthz HTTP/1.1\r\nHost: [::1]:80\r\n\r\n").status, 200)

    def test_every_answer_has_the_date(self) -> None:
        server = self.serve("barter.ink")
        events = path_of(server.create(), "/events")
        for request in "GET /healthz HTTP/1.1", "GET /nothing HTTP/1.1", f"GET {events} HTTP/1.1", "hello":
            before = int(time.time()) - 1
            date = self.answer(server, f"{request}\r\n{AUTHORIZED}\r\n").headers["Date"]
            moment = email.utils.parsedate_to_datetime(date)
            self.assertEqual(date, email.utils.format_datetime(moment, usegmt=True))
            self.assertTrue(before <= moment.timestamp() <= time.time())

    def test_requests_follow_one_another_on_a_connection(self) -> None:
        server = self.serve("barter.ink")
        create = f"POST {FLOWS} HTTP/1.1\r\n{AUTHORIZED}Content-Length: 2\r\n"
        connection, reader = self.connect(
            server, f"{create}\r\n{{}}\r\nHEAD /nothing HTTP/1.1\r\n{HOST}\r\n"
                    f"DELETE {FLOWS}/1 HTTP/1.0\r\n{AUTHORIZED}Connection: keep-alive\r\n\r\n"
                    f"{create}Expect: 100-continue\r\nConnection: close\r\n\r\n")
        created, head, deleted = Answer(reader), Answer(reader, has_body=False), Answer(reader)
        self.assertEqual([created.status, head.status, deleted.status, Answer(reader).status], [201, 404, 204, 100])
        self.assertGreater(int(head.headers["Content-Length"]), 0)
        self.assertEqual((deleted.headers["Content-Length"], deleted.headers["Connection"]), (None, "keep-alive"))
        connection.sendall(b"{}")
        self.assertEqual((Answer(reader).status, reader.read()), (201, b""))

    def test_a_listed_page_can_read_the_transports_refusals(self) -> None:
        server = self.serve("barter.ink", "--origin", GAME, "--max-body", "100", "--client-seconds", "1")
        start, padding = f"POST {FLOWS} HTTP/1.1\r\n{AUTHORIZED}", f"X: {'x' * 20_000}\r\n"
        origin = f"Origin: {GAME}\r\n"
        for rest, status, allowed in ((f"{origin}Content-Length: 101\r\n\r\n", 413, GAME),
                                      (f"{origin}Transfer-Encoding: chunked\r\n\r\nff\r\n", 413, GAME),
                                      (f"{origin}Content-Length: 9\r\n\r\n{{", 408, GAME),
                                      (f"{origin}Transfer-Encoding: gzip\r\n\r\n", 400, GAME),
                                      (f"{origin}Accept: */*\r\n{padding}\r\n", 431, GAME),
                                      (f"{padding}{origin}\r\n", 431, "*"),
                                      ("Origin: https://other.example\r\nContent-Length: 101\r\n\r\n", 413, None)):
            answer = self.answer(server, start + rest)
            self.assertEqual((answer.status, answer.headers["Access-Control-Allow-Origin"]), (status, allowed))

    def test_at_the_connection_limit_health_checks_and_preflights_are_answered(self) -> None:
        server = self.serve("barter.ink", "--origin", GAME, "--max-connections", "2", "--client-seconds", "600")
        silent = [self.connect(server) for _ in range(200)]
        rest = f"HTTP/1.1\r\n{AUTHORIZED}Origin: {GAME}\r\n\r\n"
        self.assertEqual(self.answer(server, f"GET /healthz {rest}").status, 200)
        preflight = self.answer(server, f"OPTIONS {FLOWS} {rest}")
        self.assertIn("Idempotency-Key", preflight.headers["Access-Control-Allow-Headers"])
        refused = self.answer(server, f"POST {FLOWS} {rest}")
        self.assertEqual(refused.refusal(), (503, "overloaded"))
        self.assertEqual((refused.headers["Access-Control-Allow-Origin"], refused.headers["Retry-After"]), (GAME, "1"))
        silent[0][0].shutdown(socket.SHUT_RDWR)
        eventually(lambda: server.ask("POST", FLOWS, {})[0] == 201)

    def test_a_page_is_the_servers_own_only_under_a_name_that_outsiders_cannot_use(self) -> None:
        server = self.serve("barter.ink")
        for origin, host, site, status in ((GAME, "game.example", None, 201), (GAME, "127.0.0.1", "same-origin", 201),
                                           ("http://localhost:8000", "127.0.0.1", "same-origin", 201),
                                           ("http://[::1]:80", "[::1]:80", None, 201),
                                           (GAME, "127.0.0.1", None, 403), (GAME, "game.example", "cross-site", 403),
                                           ("http://localhost:8000", "localhost:8080", "same-site", 403),
                                           ("http://game.example", "game.example", "same-origin", 403)):
            headers = {"Origin": origin, "Host": host} | ({"Sec-Fetch-Site": site} if site else {})
            self.assertEqual(server.ask("POST", FLOWS, {}, headers=headers)[0], status, headers)

    def test_a_quiet_stream_advances_its_id(self) -> None:
        server = self.serve("barter.ink")
        server.create()
        stream = Listener(server.port, "/v1/worlds/w/events")
        self.addCleanup(stream.response.close)
        stream.next("ready")
        first = int(stream.last_id)
        server.ok("POST", "/v1/worlds/busy/flows", {})
        stream.next("ready")
        self.assertGreater(int(stream.last_id), first)

    def test_whole_floats_are_taken_for_integers(self) -> None:
        server = self.serve("barter.ink")
        first = server.create(seed=7.0)
        pick = f"{FLOWS}/{first['flow']}.0/choose"
        second = server.ok("POST", pick, {"turn": 1.0, "choice": 1.0})
        self.assertEqual((second["turn"], server.choose(first, 1)), (2, second))
        self.assertEqual(len(server.ok("GET", f"{FLOWS}?limit=1.0")["flows"]), 1)
        for choice in 1.5, 1e30, "1", True:
            self.assertEqual(server.refusal("POST", pick, {"turn": 2, "choice": choice}), (400, "bad_request"))

    def test_a_whole_float_leaves_a_variable_of_the_type_that_it_was_declared(self) -> None:
        server = self.serve("VAR coins = 1\nVAR share = 0.5\n{coins / 2} {share / 2}")
        self.assertEqual(lines(server.create(variables={"coins": 5.0, "share": 5.0})), ["2 2.5"])

    def test_a_query_that_would_be_ignored_is_refused(self) -> None:
        server = self.serve("barter.ink")
        first = server.create()
        save = server.ok("GET", path_of(first, "/save"))
        second = server.choose(first, 1)
        self.edit("Push left", "Shove left")
        for method, path, body in (("PUT", path_of(first, "/save?dry_run=true"), {"save": save}),
                                   ("POST", "/v1/story?dry_run=true", {}), ("DELETE", path_of(first, "?dry_run"), None),
                                   ("GET", f"{FLOWS}?dry_run=true", None)):
            status, answer = server.ask(method, path, body)
            self.assertEqual(status, 400)
            self.assertIn("'dry_run'", answer["error"]["message"])
        self.assertEqual(server.refusal("GET", f"{FLOWS}?limit=1&limit=2"), (400, "bad_request"))
        self.assertEqual(server.read(first), second)
        self.assertIn("<title>", server.ok("GET", "/?utm_source=chat"))
