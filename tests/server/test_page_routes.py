"""The routes that the web page needs, and the admin token that lets it outlast a restart."""

from harness import ADMIN, FLOWS, STORY, WORLD, Client, ServerTest, eventually, lines, path_of
from stores import about_sqlite

PUBLIC = "/v1/worlds/public"
CHECK = f"{STORY}/versions/1/check"
TITLED = "# Title: The Till\n# author: Ann\n# ending: the butler\nHello.\n+ [Go] -> END\n"
SHARES = """EXTERNAL guests()
#@world
VAR pies = 1
~ pies--
+ [Share]
    Each gets {6 / guests()}.
-> END
"""


class Files(ServerTest):
    def test_only_the_pages_own_are_served(self) -> None:
        server = self.serve(TITLED)
        kinds = {"/play": "html", "/page/common/base.css": "css", "/page/writer/knot-map.js": "javascript"}
        for path, kind in kinds.items():
            with server.send("GET", path, token=None) as response:
                self.assertTrue(response.read())
                self.assertEqual(response.headers["Content-Type"], f"text/{kind}")
                self.assertIn("default-src 'self'", response.headers["Content-Security-Policy"])
        for path in "/page/common/none.js", "/page/writer/knot-map.d.ts", "/page/%2E%2E/server.cpp":
            self.assertEqual(server.refusal("GET", path, token=None), (404, "no_such_route"))


class Strangers(ServerTest):
    def test_the_first_makes_the_public_world_unless_it_is_closed(self) -> None:
        server = self.serve(TITLED, "--open")
        cover = {"title": "The Till", "author": "Ann", "languages": []}
        self.assertEqual(server.ok("GET", f"{PUBLIC}/cover", token=None), cover)
        self.assertEqual(server.ok("GET", "/v1/worlds")["worlds"], [])
        for _ in range(2):
            self.assertEqual(lines(server.ok("POST", f"{PUBLIC}/flows", {}, token=None)), ["Hello."])
        server.ok("PATCH", PUBLIC, {"open": False})
        turn = server.create()
        for world in PUBLIC, WORLD, "/v1/worlds/none":
            self.assertEqual(server.refusal("GET", f"{world}/cover", token=None), (403, "forbidden"))
            self.assertEqual(server.refusal("POST", f"{world}/flows", {}, token=None), (403, "forbidden"))
        self.assertEqual(server.ok("GET", path_of(turn, "/cover"), token=turn["token"]), cover)

    def test_without_the_flag_there_is_no_public_world(self) -> None:
        server = self.serve(TITLED)
        self.assertEqual(server.refusal("GET", f"{PUBLIC}/cover", token=None), (401, "unauthorized"))
        self.assertEqual(server.refusal("POST", f"{PUBLIC}/flows", {}, token=None), (401, "unauthorized"))


class Sources(ServerTest):
    def test_each_line_has_its_place_and_each_choice_its_id(self) -> None:
        server = self.serve(SHARES, "--async", "guests")
        listed = server.ok("GET", f"{STORY}/versions/1/lines")["lines"]
        self.assertEqual([(it["kind"], it["text"], it["file"], it["line"]) for it in listed],
                         [("choice", "Share", "story.ink", 5), ("line", "Each gets {...}.", "story.ink", 6)])
        self.assertEqual(server.create()["choice_ids"], [listed[0]["id"]])

    def test_a_check_tries_the_answers_flows_and_assertions_that_it_is_given(self) -> None:
        server = self.serve(SHARES, "--async", "guests,unused")

        def findings(**options: object) -> list[tuple[str, int, int]]:
            return [(it["kind"], it["line"], len(it["seeds"])) for it in server.ok("POST", CHECK, options)["findings"]]

        self.assertEqual(findings(answers={"guests": [2], "unused": [1]}, assertions=["pies >= 0"]), [])
        self.assertEqual(findings(answers={"guests": [2, 0]}), [("error", 6, 1)])
        self.assertEqual(findings(answers={"guests": [2]}, assertions=["pies >= 0"], flows=2), [("assert", 4, 2)])
        for wrong in ({"seconds": 31}, {"flows": 0}, {"assertions": [1]}, {"assertions": ["pies >"]},
                      {"answers": {"guests": 1}}, {"answers": {"other": [1]}}):
            self.assertEqual(server.refusal("POST", CHECK, wrong)[0], 400, wrong)
        self.assertEqual(server.ok("GET", "/v1/worlds")["worlds"], [])

    def test_one_check_runs_at_a_time_beside_play_and_ends_with_the_server(self) -> None:
        server = self.serve("VAR n = 0\n- (top)\n~ n++\n{n % 2000000000 == 0: -> END}\n+ [Again] -> top\n")
        checker = Client(server.port)
        checker.connection.request("POST", CHECK, '{"seconds": 30}', {"Authorization": f"Bearer {ADMIN}"})
        eventually(lambda: server.metric("requests_in_hand") == 1)
        self.assertEqual(server.refusal("POST", CHECK), (429, "busy"))
        server.choose(server.create(), 1)
        server.stop()
        self.assertIn("interrupted", checker.connection.getresponse().read().decode())
        checker.connection.close()


class Search(ServerTest):
    def test_flows_are_found_by_a_part_of_their_keys(self) -> None:
        server = self.serve(TITLED)
        turns = [server.create(key=key) for key in ("Joanna", "bob", "ann", "100%")]
        server.choose(turns[2], 1)

        def keys(query: str) -> list[str]:
            return [flow["key"] for flow in server.ok("GET", f"{FLOWS}?{query}")["flows"]]

        self.assertEqual(keys("search=ANN"), ["Joanna", "ann"])
        self.assertEqual(keys("search=ann&status=ended"), ["ann"])
        self.assertEqual(keys(f"search=ann&limit=1&after={turns[0]['flow']}"), ["ann"])
        self.assertEqual(keys("search=%25"), ["100%"])


@about_sqlite
class KeptToken(ServerTest):
    def test_a_token_that_the_server_made_lasts_until_its_file_is_deleted(self) -> None:
        def token() -> str:
            server = self.serve(TITLED, token="")
            server.stop()
            return server.link.split("#token=")[1]

        first, file = token(), self.folder / "troupe.db.token"
        self.assertEqual((token(), file.stat().st_mode & 0o077), (first, 0))
        server = self.serve(None)
        self.assertEqual(server.refusal("GET", "/v1/worlds", token=first), (403, "forbidden"))
        server.stop()
        file.chmod(0o644)
        self.assertRaisesRegex(AssertionError, "troupe.db.token .* not this user's alone", token)
        file.unlink()
        self.assertNotEqual(token(), first)
