"""The routes, as a game's client and its back end use them."""

import json
import re
from concurrent.futures import ThreadPoolExecutor

from harness import (FLOWS, GLOBALS, HANDLES, Client, Json, Listener, ServerTest, choices, eventually, holders, lines,
                     path_of)

FORGE = """
EXTERNAL clang(times)
EXTERNAL forge(what)
EXTERNAL luck()
EXTERNAL is_valid(handle)
VAR sword = 0
Luck is {luck()}.
~ clang(3)
~ sword = forge("sword")
- (holding) The sword is {is_valid(sword): sound|gone}.
+ [Look] -> holding
+ [Drop it]
    ~ sword = 0
    -> END
=== function luck()
~ return 7
"""
FORGE_FLAGS = ("--cue", "clang", "--async", "forge", "--fallback", "luck", "--kind", "Sword")

RESTLESS = """
INCLUDE troupe.ink
EXTERNAL timer_start(seconds)
=== land(count)
Landed {count}.
- (doze) -> wait_for_timer(timer_start(0.001)) ->
Tossed.
-> doze
"""

VIGIL = """
INCLUDE troupe.ink
EXTERNAL timer_start(seconds)
#@world
VAR dawn = false
~ temp candle = timer_start(3600)
-> wait_until(-> is_dawn) ->
+ [Look] -> END
=== function is_dawn
~ return dawn
"""


class Flows(ServerTest):
    def test_a_repeat_gets_the_same_answer_and_any_other_stale_pick_is_refused(self) -> None:
        server = self.serve("barter.ink")
        status, first = server.ask("POST", FLOWS, {})
        self.assertEqual((status, first["turn"], choices(first)), (201, 1, ["Push left", "Push right"]))
        second = server.choose(first, 1)
        self.assertEqual(lines(second), ["After 1 of my deals and 1 in all, the purses hold 57 and 43."])
        self.assertEqual(server.choose(first, 1), second)
        third = server.choose(second, 2)
        self.assertEqual(server.choose(first, 1), second)
        for turn, choice in (1, 2), (2, 1), (0, 1), (4, 1), (-2**63, 1):
            body = {"turn": turn, "choice": choice}
            self.assertEqual(server.refusal("POST", path_of(first, "/choose"), body), (409, "stale"))
        for choice in 0, 3, -1:
            body = {"turn": 3, "choice": choice}
            self.assertEqual(server.refusal("POST", path_of(first, "/choose"), body), (400, "invalid_argument"))
        self.assertEqual(server.read(first), third)
        self.assertEqual(server.ok("GET", GLOBALS), {"left": 50, "right": 50, "deals": 2})
        self.assertEqual((server.metric("turns_total"), server.metric("conflicts_total")), (3, 5))

    def test_racing_requests_make_one_flow_and_one_turn(self) -> None:
        server = self.serve("barter.ink")
        with ThreadPoolExecutor(6) as pool:
            made = list(pool.map(lambda _: Client(server.port).ask("POST", FLOWS, {"key": "ann"}), range(6)))
            turns = list(pool.map(lambda _: Client(server.port).choose(made[0][1], 1), range(6)))
        self.assertEqual(sorted(status for status, _ in made), [200] * 5 + [201])
        self.assertEqual(turns, [turns[0]] * 6)
        for _, first in made:
            self.assertEqual(server.ok("GET", path_of(first), token=first["token"]), turns[0])
        self.assertEqual(server.ok("GET", GLOBALS)["deals"], 1)

    def test_a_key_whose_flow_is_being_deleted_starts_a_new_one(self) -> None:
        server = self.serve("barter.ink")
        old = server.create(key="ann")
        with ThreadPoolExecutor(2) as pool, self.disk_stalled():
            deleted = pool.submit(Client(server.port).ask, "DELETE", path_of(old))
            eventually(lambda: server.metric("flows_resident") == 0)
            made = pool.submit(Client(server.port).ask, "POST", FLOWS, {"key": "ann"})
            eventually(lambda: made.done() or server.metric("requests_in_hand") == 2)
        self.assertEqual((deleted.result()[0], made.result()[0]), (204, 201))

    def test_a_jump_is_answered_with_its_own_turn_while_the_flow_keeps_waking(self) -> None:
        server = self.serve(RESTLESS)
        flow = server.create(knot="land", arguments=[0])
        for count in range(1, 150):
            turn = server.ok("POST", path_of(flow, "/jump"), {"knot": "land", "arguments": [count]})
            self.assertEqual(lines(turn)[0], f"Landed {count}.")

    def test_a_bad_value_sets_no_variable(self) -> None:
        server = self.serve("barter.ink")
        for path in GLOBALS, path_of(server.create(), "/variables"):
            before = server.ok("GET", path)
            half_wrong = {"variables": {"left": 1, "right": {"$divert": "no"}}}
            self.assertEqual(server.refusal("PATCH", path, half_wrong)[0], 400)
            self.assertEqual(server.ok("GET", path), before)

    def test_state_is_private_unless_it_is_shared(self) -> None:
        story = "VAR n = 0\n~ n++\n{n}\n-> END\n"
        for flags, expected in ((), ["1"]), (("--scope", "globals"), ["2"]):
            server = self.serve(story, *flags, database=f"{len(flags)}.db")
            server.create()
            self.assertEqual(lines(server.create()), expected)
            self.assertEqual(lines(server.ok("POST", "/v1/worlds/other/flows", {})), ["1"])

    def test_start_jump_call_and_variables(self) -> None:
        server = self.serve("inn.ink")
        turn = server.create(knot="common_room", variables={"coins": 9}, seed=4)
        variables = path_of(turn, "/variables")
        self.assertEqual(server.ok("GET", variables), {"pies": 2, "bell_rung": False, "guests": 0, "coins": 9})
        priced = server.ok("POST", path_of(turn, "/call"), {"function": "price", "arguments": [4]})
        self.assertEqual(priced["result"], 8)
        self.assertEqual(server.refusal("PATCH", variables, {"variables": {"coins": 1, "zzz": 1}}),
                         (400, "unknown_name"))
        self.assertEqual(server.ok("PATCH", variables, {"variables": {"pies": 1}})["coins"], 9)
        server.ok("PATCH", variables, {"variables": {"coins": 3}})
        self.assertEqual(server.refusal("POST", path_of(turn, "/jump"), {"knot": "cellar"}), (400, "unknown_name"))
        jump = {"knot": "common_room", "turn": 1}
        jumped = server.ok("POST", path_of(turn, "/jump"), jump)
        self.assertIn("the last pie", lines(jumped)[0])
        server.kill()
        server = self.serve(None)
        self.assertEqual(server.ok("POST", path_of(turn, "/jump"), jump), jumped)
        self.assertEqual(server.ok("GET", variables), {"pies": 1, "bell_rung": False, "guests": 0, "coins": 3})

    def test_a_flow_starts_again_with_its_token_and_transcript(self) -> None:
        server = self.serve("VAR gold = 1\nGold: {gold}.\n+ [Dig] -> pit(2)\n=== pit(found)\n~ gold += found\n"
                            "Now {gold}.\n+ [Rest] -> END\n")
        first = server.create()
        server.choose(first, 1)
        path = path_of(first, "/restart")
        self.assertEqual(server.refusal("POST", path, {"knot": "attic"}), (400, "unknown_name"))
        self.assertEqual(server.refusal("POST", path, {"turn": 1}), (409, "stale"))
        again = server.ok("POST", path, {"turn": 2})
        self.assertEqual((again["turn"], lines(again)), (3, ["Gold: 1."]))
        self.assertEqual(server.ok("POST", path, {"turn": 2}), again)
        in_pit = server.ok("POST", path, {"knot": "pit", "arguments": [3], "variables": {"gold": 5}})
        self.assertEqual(lines(in_pit), ["Now 8."])
        server.kill()
        server = self.serve(None)
        loaded = server.ok("PUT", path_of(first, "/save"), {"save": server.ok("GET", path_of(first, "/save"))})
        server.choose(loaded["turn"], "Rest")
        turns = server.pages(path_of(first, "/transcript"), "turns", token=first["token"])
        self.assertEqual(([turn["turn"] for turn in turns if turn.get("rewound")], len(turns)), ([3, 4, 5], 6))

    def test_a_choice_that_another_flow_took_is_refused_even_after_a_restart(self) -> None:
        server = self.serve("inn.ink")
        slow = server.create()
        server.choose(server.choose(server.create(), "Buy a pie"), "Buy a pie")
        server.kill()
        server = self.serve(None)
        turn = server.choose(slow, "Buy a pie")
        self.assertTrue(turn["refused"])
        self.assertNotIn("Buy a pie", choices(turn))
        self.assertEqual(server.ok("GET", GLOBALS)["pies"], 0)

    def test_pages_and_deletion(self) -> None:
        server = self.serve("candles.ink")
        made = [server.create() for _ in range(5)]
        server.choose(server.choose(made[3], 2), 1)
        server.ok("DELETE", path_of(made[4]))
        self.assertEqual(server.refusal("GET", path_of(made[4])), (404, "no_such_flow"))
        page = server.ok("GET", f"{FLOWS}?limit=3")
        rest = server.ok("GET", f"{FLOWS}?limit=3&after={page['next']}")
        self.assertEqual(([flow["flow"] for flow in page["flows"] + rest["flows"]], rest["next"]), ([1, 2, 3, 4], None))
        self.assertEqual(server.ok("GET", f"{FLOWS}?status=ended")["flows"],
                         [{"flow": 4, "key": "", "status": "ended", "turn": 3}])
        eventually(lambda: len(server.ok("GET", HANDLES)["handles"]) == 3)
        server.ok("POST", "/v1/worlds/kept/flows", {})
        server.ok("DELETE", "/v1/worlds/w")
        self.assertEqual(server.refusal("GET", GLOBALS), (404, "no_such_world"))
        self.assertEqual(server.ok("GET", "/v1/worlds")["worlds"], ["kept"])
        self.assertEqual((server.metric("flows_stored"), server.metric("handles_stored")), (1, 1))
        server.kill()
        self.assertGreaterEqual(self.serve(None).create()["flow"], 7)

    def test_a_save_moves_to_another_world_with_its_handles(self) -> None:
        server = self.serve("candles.ink")
        turn = server.choose(server.create(), 2)
        save = server.ok("GET", path_of(turn, "/save"))
        other = f"/v1/worlds/other/flows/{server.ok('POST', '/v1/worlds/other/flows', {})['flow']}"
        self.assertEqual(server.refusal("PUT", f"{other}/save", {"save": {"version": "x"}}), (400, "bad_save"))
        self.assertNotIn("turn", server.ok("PUT", f"{other}/save", {"save": save, "dry_run": True}))
        imported = server.ok("PUT", f"{other}/save", {"save": save})
        self.assertEqual((imported["turn"]["turn"], choices(imported["turn"])), (2, ["Look"]))
        self.assertEqual(len(imported["rehydration"]["rebound"]), 1)
        server.kill()
        server = self.serve(None)
        self.assertEqual(len(server.ok("GET", "/v1/worlds/other/handles")["handles"]), 1)
        server.ok("POST", f"{other}/choose", {"turn": 2, "choice": 1})
        self.assertEqual(server.ok("GET", "/v1/worlds/other/globals")["snuffed"], 0)

    def test_an_imported_sleeper_that_wakes_at_once_keeps_its_handles(self) -> None:
        server = self.serve(VIGIL)
        saves = [server.ok("GET", path_of(server.create(), "/save")) for _ in range(10)]
        server.ok("DELETE", "/v1/worlds/w")
        turns = [server.create() for _ in saves]
        server.ok("PATCH", GLOBALS, {"variables": {"dawn": True}})
        for turn, save in zip(turns, saves):
            server.ok("PUT", path_of(turn, "/save"), {"save": save})
        server.kill()
        self.assertEqual(holders(self.database()), {save["handles"]["Timer"][0]["id"]: 1 for save in saves})


class Externals(ServerTest):
    def test_an_unnamed_external_stops_the_start(self) -> None:
        self.story.write_text(FORGE)
        result = self.troupe("serve", "story.ink", "--port", "0", "--cue", "clang")
        self.assertEqual(result.returncode, 1)
        self.assertRegex(result.stderr, "(forge, luck|luck, forge).*--fallback")

    def test_the_back_end_answers_calls_mints_handles_and_hears_of_their_collection(self) -> None:
        server = self.serve(FORGE, *FORGE_FLAGS)
        turn = server.create()
        world = Listener(server.port, "/v1/worlds/w/events")
        world.next("ready")
        self.assertEqual(turn["events"], [{"line": "Luck is 7.", "tags": []}, {"cue": "clang", "arguments": [3]},
                                          {"call": "forge", "arguments": ["sword"]}])
        server.kill()
        server = self.serve(None, *FORGE_FLAGS, "--idle-seconds", "0")
        resolve = path_of(turn, "/resolve")
        self.assertEqual(server.refusal("POST", resolve, {"turn": 1, "result": {"$mint": "Axe", "recipe": 1}}),
                         (400, "unknown_name"))
        answer = {"turn": 1, "result": {"$mint": "Sword", "recipe": {"edge": [9, "é"]}}}
        turn = server.ok("POST", resolve, answer)
        self.assertEqual(server.ok("POST", resolve, answer), turn)
        eventually(lambda: server.metric("worlds_resident") == 0)
        [handle] = server.ok("GET", HANDLES)["handles"]
        self.assertEqual(handle["recipe"], {"edge": [9, "é"]})

        # A handle that is only on the disk can be given to another flow.
        heir = server.create()
        sword = {"$handle": "Sword", "id": handle["id"]}
        heir = server.ok("POST", path_of(heir, "/resolve"), {"turn": 1, "result": sword})
        self.assertEqual(lines(heir), ["The sword is sound."])
        self.assertEqual(lines(turn := server.choose(turn, "Look")), ["The sword is sound."])
        server.choose(turn, "Drop it")
        eventually(lambda: server.metric("worlds_resident") == 0)
        self.assertEqual(server.ok("GET", HANDLES)["handles"], [handle])
        server.choose(heir, "Drop it")
        world = Listener(server.port, "/v1/worlds/w/events", headers={"Last-Event-ID": world.last_id})
        self.assertEqual(world.next("collected"), handle)
        self.assertEqual(server.ok("GET", HANDLES)["handles"], [])

    def test_a_recipe_is_kept_whole_or_refused(self) -> None:
        server = self.serve(FORGE, *FORGE_FLAGS)
        resolve = path_of(server.create(), "/resolve")
        overflowing = b'{"turn": 1, "result": {"$mint": "Sword", "recipe": [1e999]}}'
        self.assertEqual(server.refusal("POST", resolve, overflowing),
                         (400, "bad_request"))
        self.assertEqual(server.refusal("POST", resolve, {"turn": 1, "result": {"$handle": "Sword", "id": 7}}),
                         (400, "invalid_argument"))
        recipe = json.loads("[" * 200 + "0.12345678901234567, 8.41e21, 2.2250738585072014e-308" + "]" * 200)
        turn = server.ok("POST", resolve, {"turn": 1, "result": {"$mint": "Sword", "recipe": recipe}})
        server.kill()
        server = self.serve(None, *FORGE_FLAGS)
        [handle] = server.ok("GET", HANDLES)["handles"]
        self.assertEqual(handle.pop("recipe"), recipe)
        heir = server.ok("POST", path_of(server.create(), "/resolve"), {"turn": 1, "result": handle})
        self.assertEqual(lines(heir) + lines(server.choose(turn, "Look")), ["The sword is sound."] * 2)

    def test_a_failed_call_faults_its_flow(self) -> None:
        server = self.serve(FORGE, *FORGE_FLAGS)
        turn = server.ok("POST", path_of(server.create(), "/resolve"), {"turn": 1, "error": "no\niron"})
        self.assertIn("no\niron", turn["events"][-1]["error"])
        self.assertIn("no\niron", eventually(lambda: server.logged("story_error"))[0]["message"])


class Streams(ServerTest):
    def test_a_client_that_reconnects_misses_no_turn(self) -> None:
        server = self.serve("inn.ink")
        first = server.create(knot="nap", arguments=[0.05])
        eventually(lambda: server.read(first)["turn"] == 4)
        server.kill()
        server = self.serve(None)
        stream = Listener(server.port, path_of(first, "/events"), token=first["token"], headers={"Last-Event-ID": "1"})
        self.assertEqual([stream.next("turn")["turn"] for _ in range(3)], [2, 3, 4])
        jumped = server.ok("POST", path_of(first, "/jump"), {"knot": "common_room"})
        self.assertEqual(stream.event(), ("turn", jumped))
        server.ok("DELETE", path_of(first))
        self.assertEqual(stream.event(), ("deleted", {}))

    def test_a_world_pushes_wakings_and_variables(self) -> None:
        server = self.serve("inn.ink")
        server.choose(server.create(), "Doze until the ferry bell")
        stream = Listener(server.port, "/v1/worlds/w/events")
        self.assertEqual(stream.next("variables"), {"pies": 2, "bell_rung": False, "guests": 1})
        server.ok("PATCH", GLOBALS, {"variables": {"bell_rung": True}})
        heard = dict(stream.event() for _ in range(2))
        self.assertEqual((heard["variables"], lines(heard["turn"])[0]), ({"bell_rung": True}, "The bell wakes you."))

    def test_a_world_replays_a_long_backlog_and_only_its_own(self) -> None:
        server = self.serve(RESTLESS)
        server.ok("POST", "/v1/worlds/other/flows", {"knot": "land", "arguments": [0]})
        flow = server.create(knot="land", arguments=[0])
        eventually(lambda: server.read(flow)["turn"] > 1100)
        stream = Listener(server.port, "/v1/worlds/w/events?after=0")
        heard = [stream.next("turn") for _ in range(1100)]
        self.assertEqual([(turn["flow"], turn["turn"]) for turn in heard], [(flow["flow"], n + 1) for n in range(1100)])

    def test_history_that_is_gone_is_a_gap(self) -> None:
        server = self.serve("barter.ink", "--history-hours", "0", "--transcript-turns", "1")
        turn = server.create()
        for _ in range(20):
            turn = server.choose(turn, 1)
        eventually(lambda: not self.stored("history")["history"])
        stream = Listener(server.port, path_of(turn, "/events?after=1"))
        self.assertEqual([stream.event(), stream.event()], [("gap", {}), ("turn", turn)])
        for path in "/v1/worlds/w/events?after=2", "/v1/events?after=2":
            self.assertEqual(Listener(server.port, path).next("gap"), {})


class OpenApi(ServerTest):
    def conforms(self, value: Json, schema: Json) -> None:
        if "$ref" in schema:
            section, name = schema["$ref"].split("/")[2:]
            self.conforms(value, self.document["components"][section][name])
        for part in schema.get("allOf", []):
            self.conforms(value, part)
        names = {dict: "object", list: "array", str: "string", int: "integer", bool: "boolean", type(None): "null"}
        self.assertIn(names[type(value)], schema.get("type", names.values()), value)
        if value is None:
            return
        for name in schema.get("required", []):
            self.assertIn(name, value)
        for name, member in schema.get("properties", {}).items():
            if name in value:
                self.conforms(value[name], member)
        for item in value if "items" in schema else []:
            self.conforms(item, schema["items"])

    def test_every_operation_answers_and_guards_as_documented(self) -> None:
        server = self.serve(FORGE + "=== aside\nAhem.\n->->\n", *FORGE_FLAGS)
        self.document = server.ok("GET", "/openapi.json", token=None)
        turn = server.create()
        calls: dict[str, Json] = {
            "create_flow": {}, "list_calls": None, "resolve": {"turn": 1, "result": {"$mint": "Sword", "recipe": 1}},
            "choose": {"turn": 2, "choice": 1}, "call_function": {"function": "luck"}, "list_handles": None,
            "read_handle": None, "call_on_world": {"function": "luck"}, "interrupt": {"knot": "aside"},
            "set_variables": {"variables": {"sword": 1}}, "set_globals": {"variables": {}},
            "import_flow": {"save": server.ok("GET", path_of(turn, "/save"))}, "jump": {"knot": "holding"},
            "restart": {"knot": "holding"},
            "swap_story": {}, "upload_version": {"source": self.story.read_text() + "=== more\n-> END\n"},
            "activate_version": {}, "roll_back": {}, "change_world": {"open": True}, "create_world": {},
            "set_language": {"language": "fr"},
            "check_version": {"seconds": 1}, "import_world": {"save": server.ok("GET", "/v1/worlds/w/save")}}
        operations = {operation["operationId"]: (method.upper(), path, operation)
                      for path, methods in self.document["paths"].items() for method, operation in methods.items()}
        last = ["revoke_tokens", "delete_flow", "delete_world"]
        for name in [*calls, *(operations.keys() - calls.keys() - set(last)), *last]:
            method, pattern, operation = operations[name]
            handle = server.ok("GET", HANDLES)["handles"][0]["id"] if name == "read_handle" else 0
            path = pattern.format(world=name if name in ("create_world", "import_world") else "w", flow=turn["flow"],
                                  story="default", version=2, handle=handle, folder="common", file="api.js")
            with self.subTest(name):
                self.assertEqual(len(re.findall("{", pattern)), sum("$ref" in each for each in operation["parameters"]))
                if operation["security"]:
                    self.assertEqual(server.refusal(method, path, calls.get(name), token=None), (401, "unauthorized"))
                    self.assertEqual(server.refusal(method, path, calls.get(name), token="guess"), (403, "forbidden"))
                is_players = {"flow": []} in operation["security"]
                if operation["security"] and not is_players:
                    self.assertEqual(server.refusal(method, path, calls.get(name), token=turn["token"])[0], 403)
                options = {"token": turn["token"]} if is_players else {}
                if name.startswith("follow"):
                    self.assertEqual(Listener(server.port, path, **options).response.headers["Content-Type"],
                                     *operation["responses"]["200"]["content"])
                    continue
                status, answer = server.ask(method, path, calls.get(name), **options)
                self.assertIn(str(status), operation["responses"], answer)
                for media in operation["responses"][str(status)].get("content", {}).values():
                    self.conforms(answer, media["schema"])
                for other in {"get", "post", "put", "patch", "delete"} - self.document["paths"][pattern].keys():
                    self.assertEqual(server.refusal(other.upper(), path), (405, "wrong_method"))
                with server.send("TRACE", path) as refused:
                    refused.read()
                    allowed = {*refused.headers["Allow"].lower().split(", ")}
                    methods = self.document["paths"][pattern].keys()
                    self.assertEqual(allowed, methods | ({"head"} if "get" in methods else set()))
