"""What an operator does by mistake or in a hurry: a wrong restart, a forced patch, an import."""

from harness import FLOWS, GLOBALS, STORY, WORLD, Json, Listener, Server, ServerTest, eventually, lines, path_of

TAVERN = """
EXTERNAL charge(cents)
LIST Items = rope, lamp
#@world
VAR chest = (rope)
#@world
VAR door = -> tavern
VAR gems = 0
-> tavern
=== tavern
Gems: {gems}.
+ [Buy #id:buy] -> till
+ [Wait #id:wait] -> tavern
=== till
~ gems += charge(499)
~ gems += charge(499)
-> tavern
"""
NO_TILL = TAVERN.split("=== till")[0].replace("-> till", "-> tavern")
OTHER = "Other.\n+ [Hello] -> END\n"
FLAGS = ("--async", "charge")


def activate(server: Server, source: str, force: bool = False, **settings: Json) -> int:
    version = server.ok("POST", f"{STORY}/versions", {"source": source, **settings})["version"]
    return server.ok("POST", f"{STORY}/versions/{version}/activate", {"force": force})["version"]


def call_ids(server: Server) -> list[str]:
    return [call["call_id"] for call in server.pages("/v1/calls", "calls")]


class Restarts(ServerTest):
    def restart(self, source: str, *flags: str) -> int:
        """Gives the version that is then active."""
        self.server.stop()
        self.server = self.serve(source, *FLAGS, *flags)
        return self.server.ok("GET", STORY)["version"]

    def setUp(self) -> None:
        super().setUp()
        self.server = self.serve(TAVERN, *FLAGS)
        self.first = self.server.create()

    def test_correcting_a_wrong_start_brings_back_a_patch_and_what_a_rollback_goes_to(self) -> None:
        self.assertEqual(activate(self.server, TAVERN.replace("Gems", "Jewels")), 2)
        self.assertEqual([self.restart(OTHER), self.restart(TAVERN, "--scope", "globals"), self.restart(TAVERN),
                          self.restart(OTHER), self.restart(TAVERN)], [3, 4, 2, 3, 2])
        self.assertEqual(lines(self.server.choose(self.first, "Wait")), ["Jewels: 0."])
        self.assertEqual(self.server.ok("POST", f"{STORY}/rollback")["version"], 1)
        self.assertEqual(self.server.refusal("POST", f"{STORY}/rollback"), (409, "wrong_state"))

    def test_neither_a_wrong_start_nor_an_old_file_undoes_a_rollback_or_a_refusal(self) -> None:
        bad, refused = TAVERN.replace("Gems", "Germs"), TAVERN.replace("gems", "coins")
        self.assertEqual(self.restart(bad), 2)
        self.server.ok("POST", f"{STORY}/rollback")
        self.assertEqual([self.restart(bad, "--scope", "globals"), self.restart(bad)], [3, 1])
        self.assertEqual(activate(self.server, TAVERN.replace("Gems", "Jewels")), 4)
        self.assertEqual(self.restart(TAVERN), 4)
        self.story.write_text(refused)
        self.assertEqual(self.server.refusal("POST", "/v1/story", {}), (409, "lossy"))
        self.assertEqual([self.restart(OTHER), self.restart(refused)], [5, 4])

    def test_a_start_that_does_not_fit_is_warned_of_with_each_world_made_from_it(self) -> None:
        self.restart(TAVERN.replace("Gems", "Jewels"))
        self.server.ok("PUT", "/v1/worlds/before")
        self.restart(OTHER)
        self.server.ok("POST", "/v1/worlds/meanwhile/flows", {})
        self.restart(TAVERN.replace("Gems", "Jewels"))
        self.server.ok("PUT", "/v1/worlds/after")
        eventually(lambda: self.server.ok("GET", "/v1/worlds/meanwhile")["held_back"])
        self.server.stop()
        self.assertEqual([entry["version"] for entry in self.server.logged("story_file_lossy")], [3])
        self.assertEqual([entry["world"] for entry in self.server.logged("world_from_lossy_file")], ["meanwhile"])


class Calls(ServerTest):
    def test_a_call_keeps_its_id_through_a_recovery_a_rollback_a_crash_and_imports(self) -> None:
        server = self.serve(TAVERN, *FLAGS)
        first = server.create()
        waiting = server.choose(first, "Buy")
        self.assertEqual(call_ids(server), [call := waiting["call_id"]])
        self.assertNotIn("call_id", server.ok("GET", path_of(first), token=first["token"]))
        activate(server, NO_TILL, recover_at="tavern")
        self.assertEqual(server.ok("POST", f"{STORY}/versions/2/trial")["examples"]
                         ["a flow's waiting async call is dropped"], [{"world": "w", "flow": first["flow"]}])
        server.ok("POST", f"{WORLD}/move", {"force": True})
        self.assertEqual(call_ids(server), [])
        server.kill()

        server = self.serve(None, *FLAGS)
        feed = Listener(server.port, "/v1/events")
        feed.next("ready")
        server.ok("POST", f"{STORY}/rollback")
        self.assertEqual((feed.next("turn")["call_id"], call_ids(server)), (call, [call]))
        server.ok("PUT", "/v1/worlds/copy/save", {"save": server.ok("GET", f"{WORLD}/save")})
        self.assertEqual(feed.next("turn")["call_id"], call)
        server.ok("PATCH", path_of(first, "/variables"), {"variables": {"gems": 1}})
        save = server.ok("GET", path_of(first, "/save"))
        second = server.ok("POST", path_of(first, "/resolve"), {"turn": server.read(first)["turn"], "result": 5})
        self.assertNotEqual(second["call_id"], call)
        self.assertEqual(server.ok("PUT", path_of(first, "/save"), {"save": save})["turn"]["call_id"], call)
        self.assertEqual(call_ids(server), [call, call])

    def test_streams_say_when_a_flow_is_unresumable_and_when_it_goes_on(self) -> None:
        server = self.serve(TAVERN, *FLAGS)
        first = server.create()
        waiting = server.choose(first, "Buy")
        flow = {"flow": first["flow"]}
        own = Listener(server.port, path_of(first, "/events"), token=first["token"])
        feed = Listener(server.port, "/v1/events")
        own.next("turn")
        feed.next("ready")
        activate(server, NO_TILL, force=True)
        late = Listener(server.port, path_of(first, "/events"))
        self.assertEqual([own.event(), late.event(), late.event()],
                         [("unresumable", flow), ("turn", waiting), ("unresumable", flow)])
        self.assertEqual(feed.next("unresumable"), {"world": "w"} | flow)
        server.ok("POST", f"{STORY}/rollback")
        self.assertEqual((own.event(), feed.next("resumed")), (("resumed", flow), {"world": "w"} | flow))
        self.assertEqual((server.read(first), call_ids(server)), (waiting, [waiting["call_id"]]))


class Imports(ServerTest):
    def test_an_imported_flow_can_be_picked_by_id(self) -> None:
        server = self.serve(TAVERN, *FLAGS)
        server.create()
        server.create(knot="till")
        save = server.ok("GET", f"{WORLD}/save")
        server.ok("DELETE", WORLD)
        turn = {"flow": server.ok("PUT", f"{WORLD}/save", {"save": save})["flow_ids"]["1"]}
        self.assertEqual([each["choice_ids"] for each in server.pages(path_of(turn, "/transcript"), "turns")],
                         [["buy", "wait"]])
        self.assertEqual(server.ok("POST", path_of(turn, "/choose"), {"turn": 1, "id": "wait"})["pick"]["choice"], 2)

    def test_a_world_that_is_held_back_is_imported_into_its_own_version(self) -> None:
        server = self.serve(TAVERN, *FLAGS)
        server.create(knot="till")
        activate(server, NO_TILL)
        save = server.ok("GET", f"{WORLD}/save")
        server.ok("PUT", "/v1/worlds/copy/save", {"save": save})
        self.assertEqual(server.ok("GET", "/v1/worlds/copy")["version"], 1)
        self.assertEqual(server.refusal("PUT", "/v1/worlds/new/save", {"save": save, "version": 2}),
                         (409, "unresumable"))

    def test_a_value_of_the_wrong_kind_is_refused_with_the_json_to_write(self) -> None:
        server = self.serve(TAVERN, *FLAGS)
        server.ok("POST", FLOWS, {})
        for name, form in ("chest", '{"$list": ['), ("door", '{"$divert": '):
            status, answer = server.ask("PATCH", GLOBALS, {"variables": {name: "lamp"}})
            self.assertEqual(status, 400)
            self.assertIn(form, answer["error"]["message"])
