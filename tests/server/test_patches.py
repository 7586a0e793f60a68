"""Stories in the database: uploads, trials, activation, rollbacks, and the file that the server is given."""

import json
from concurrent.futures import ThreadPoolExecutor

from harness import (FLOWS, GLOBALS, STORY, WORLD, Client, Json, Listener, Server, ServerTest, choices, eventually,
                     holders, lines, path_of)

CAVES = """
#@world
VAR gold = 1
VAR torches = 3
+ [East] -> east
+ [West] -> west
=== east
It drips.
+ [Drink from the pool]
    Cold. You have {gold} and {torches}.
    -> END
=== west
It echoes.
+ [Shout]
    Hello. You have {gold}.
    -> END
+ [Whistle a tune] -> west
=== lost
~ torches = 0
You wake outside.
+ [Go home] -> END
"""
POOL = "+ [Drink from the pool]\n    Cold. You have {gold} and {torches}.\n    -> END"
WITHOUT_POOL = CAVES.replace(POOL, "-> lost")
STATE = ("entries", "flows", "history", "handles", "alarms")


def upload(server: Client, source: str, story: str = STORY, **settings: Json) -> int:
    return server.ok("POST", f"{story}/versions", {"source": source, **settings})["version"]


def activate(server: Client, source: str, force: bool = False, **settings: Json) -> int:
    """Gives how many worlds it left behind."""
    version = upload(server, source, **settings)
    return server.ok("POST", f"{STORY}/versions/{version}/activate", {"force": force})["worlds_behind"]


def trial(server: Client, source: str, **settings: Json) -> Json:
    return server.ok("POST", f"{STORY}/versions/{upload(server, source, **settings)}/trial")


class CavesTest(ServerTest):
    def play_caves(self, *flags: str) -> tuple[Server, Json, Json]:
        server = self.serve(CAVES, *flags)
        east, west = server.choose(server.create(), "East"), server.choose(server.create(), "West")
        server.ok("PATCH", GLOBALS, {"variables": {"gold": 5}})
        return server, east, west


class Versions(CavesTest):
    def test_a_server_with_no_file_holds_many_stories_across_a_crash(self) -> None:
        server = self.serve(None, file="")
        self.assertEqual(server.refusal("POST", FLOWS, {}), (404, "no_such_story"))
        shop = {"files": {"shop.ink": "INCLUDE parts/till.ink\n-> till\n",
                          "parts\\till.ink": "EXTERNAL pay(n)\n=== till\n{pay(2)} paid.\n-> END\n"}, "main": "shop.ink"}
        self.assertEqual(server.refusal("POST", "/v1/stories/shop/versions", shop), (400, "bad_binding"))
        status, version = server.ask("POST", "/v1/stories/shop/versions", shop | {"asyncs": ["pay"]})
        self.assertEqual((status, version["version"], version["active"], len(version["digest"])), (201, 1, True, 64))
        self.assertEqual(server.ask("POST", "/v1/stories/shop/versions", shop), (200, version))
        self.assertEqual(upload(server, "Caves.\n", "/v1/stories/caves"), 1)
        self.assertEqual(upload(server, "Deeper caves.\n", "/v1/stories/caves"), 2)
        server.kill()

        server = self.serve(None, file="")
        self.assertEqual(server.create(story="shop")["events"], [{"call": "pay", "arguments": [2]}])
        self.assertEqual(server.refusal("POST", FLOWS, {"story": "caves"}), (409, "wrong_state"))
        self.assertEqual(lines(server.ok("POST", "/v1/worlds/deep/flows", {"story": "caves"})), ["Caves."])
        self.assertEqual(server.ok("GET", "/v1/stories")["stories"],
                         [{"story": "caves", "version": 1}, {"story": "shop", "version": 1}])
        self.assertEqual([(each["version"], each["active"]) for each in
                          server.pages("/v1/stories/caves/versions", "versions", 1)], [(1, True), (2, False)])
        stored = server.ok("GET", "/v1/stories/shop/versions/1")
        self.assertEqual((stored["digest"], sorted(stored["files"])),
                         (version["digest"], ["parts/till.ink", "shop.ink"]))
        self.assertEqual(server.refusal("POST", "/v1/stories/shop/versions/2/activate"), (404, "no_such_version"))
        self.assertEqual(server.refusal("POST", "/v1/stories/shop/rollback"), (409, "wrong_state"))

    def test_an_upload_is_checked_and_reaches_no_file_of_the_servers(self) -> None:
        server = self.serve(CAVES, "--max-body", "1000")
        for body, code in (({"source": "INCLUDE story.ink\n-> east\n", "main": "x"}, "bad_story"),
                           ({"source": f"INCLUDE {self.story}\n"}, "bad_story"), ({"json": "{}"}, "bad_story"),
                           ({}, "bad_request"), ({"files": {"a.ink": 1}}, "bad_request"),
                           ({"files": {"a.ink": "", "b.ink": ""}}, "bad_request"),
                           ({"source": "Hi.", "scope": "all"}, "bad_request"),
                           ({"source": "Hi.", "recover_at": "nowhere"}, "unknown_name")):
            self.assertEqual(server.refusal("POST", f"{STORY}/versions", body), (400, code), body)
        long = {"source": "A line.\n" * 500}
        self.assertEqual(server.refusal("POST", f"{STORY}/versions", long, token="not the admin's"), (413, "too_large"))
        self.assertEqual(server.ok("POST", f"{STORY}/versions", long)["version"], 2)

    def test_a_trial_reports_all_that_a_load_would_with_examples_and_changes_nothing(self) -> None:
        server, east, west = self.play_caves()
        edited = (WITHOUT_POOL.replace("+ [Whistle a tune]", "+ {gold < 2} [Whistle a tune]")
                  .replace("VAR torches = 3", "").replace("~ torches = 0", ""))
        before = self.stored(*STATE)
        report = trial(server, edited)
        self.assertEqual(self.stored(*STATE), before)
        self.assertEqual([report[name] for name in ("worlds", "worlds_held_back", "flows", "unresumable_by_knot")],
                         [1, 1, 2, {"east": 1}])
        # The guard holds for the story's default, and not for this world's gold.
        self.assertEqual(report["examples"]["a flow no longer offers the choice 'Whistle a tune'"],
                         [{"world": "w", "flow": west["flow"]}])
        self.assertEqual([count for loss, count in report["losses"].items() if "'torches'" in loss], [2])
        self.assertEqual(trial(server, CAVES.replace("Hello", "Hullo"))["losses"], {})

    def test_a_world_plays_its_old_version_until_moving_loses_nothing(self) -> None:
        server, east, west = self.play_caves()
        other = server.ok("POST", "/v1/worlds/other/flows", {"knot": "west"})
        self.assertEqual(activate(server, WITHOUT_POOL.replace("Hello", "Hullo")), 1)
        shout = {"turn": 1, "choice": 1}
        self.assertEqual(lines(server.ok("POST", f"/v1/worlds/other/flows/{other['flow']}/choose", shout)),
                         ["Hullo. You have 1."])
        server.kill()

        server = self.serve(None)
        world = server.ok("GET", WORLD)
        self.assertEqual((world["version"], world["held_back"]["flow"]), (1, east["flow"]))
        self.assertEqual(lines(server.choose(server.create(knot="west"), "Shout")), ["Hello. You have 5."])
        self.assertEqual(server.ok("POST", f"{WORLD}/move"), world)
        stream = Listener(server.port, f"{WORLD}/events")
        stream.next("ready")
        self.assertEqual(lines(server.choose(east, 1)), ["Cold. You have 5 and 3."])
        self.assertEqual(stream.next("moved"), {"version": 2})
        self.assertEqual(lines(server.choose(west, "Shout")), ["Hullo. You have 5."])
        self.assertEqual((server.ok("GET", WORLD)["held_back"], server.ok("GET", STORY)["worlds_behind"]), (None, 0))

    def test_a_worlds_stream_says_that_it_is_held_back(self) -> None:
        server, _, _ = self.play_caves()
        stream = Listener(server.port, f"{WORLD}/events")
        stream.next("story")
        activate(server, WITHOUT_POOL)
        eventually(lambda: stream.next("story") == {"version": 2, "error": None, "held_back": True})

    def test_a_world_that_nobody_plays_leaves_memory_once_it_has_moved(self) -> None:
        self.play_caves()[0].stop()
        server = self.serve(None)
        self.assertEqual(activate(server, CAVES.replace("Hello", "Hullo")), 0)
        eventually(lambda: server.metric("worlds_resident") == 0)

    def test_a_changed_default_changes_no_stored_world(self) -> None:
        server = self.serve(CAVES)
        server.create()
        self.assertEqual(activate(server, CAVES.replace("gold = 1", "gold = 9")), 0)
        server.kill()
        server = self.serve(None)
        self.assertEqual(server.ok("GET", GLOBALS), {"gold": 1})
        server.ok("PUT", "/v1/worlds/new")
        self.assertEqual(server.ok("GET", "/v1/worlds/new/globals"), {"gold": 9})

    def test_a_changed_offer_comes_on_the_open_stream_without_its_lines(self) -> None:
        server, east, west = self.play_caves("--idle-seconds", "0")
        stream = Listener(server.port, path_of(west, "/events"))
        self.assertEqual(stream.next("turn"), west)
        self.assertEqual(activate(server, CAVES.replace("+ [Whistle", "+ [Listen] -> west\n+ [Whistle")), 0)
        turn = stream.next("turn")
        self.assertEqual((turn["turn"], lines(turn), choices(turn)), (3, [], ["Shout", "Listen", "Whistle a tune"]))
        self.assertEqual(server.refusal("POST", path_of(west, "/choose"), {"turn": 2, "choice": 2}), (409, "stale"))
        self.assertEqual(server.read(east), east)

    def test_a_forced_move_strands_a_flow_and_a_rollback_returns_it_whole(self) -> None:
        server, east, west = self.play_caves()
        self.assertEqual(activate(server, WITHOUT_POOL.replace("gold", "silver"), force=True), 0)
        self.assertEqual(server.refusal("GET", path_of(east)), (409, "unresumable"))
        self.assertEqual(server.refusal("POST", path_of(east, "/choose"), {"turn": 2, "choice": 1}),
                         (409, "unresumable"))
        self.assertEqual([flow["flow"] for flow in server.ok("GET", f"{FLOWS}?status=unresumable")["flows"]],
                         [east["flow"]])
        variables = path_of(east, "/variables")
        self.assertIn("silver", server.ok("GET", variables))
        self.assertEqual(server.refusal("PATCH", variables, {"variables": {"silver": 2}}), (409, "unresumable"))
        self.assertIn("Drink", json.dumps(server.ok("GET", path_of(east, "/save"))["places"]))
        self.assertEqual(lines(server.choose(west, "Shout")), ["Hello. You have 1."])
        # It is no obstacle to a further version, having nothing more to lose.
        self.assertEqual(activate(server, WITHOUT_POOL.replace("gold", "silver").replace("Hello", "Hullo")), 0)
        server.kill()

        server = self.serve(None)
        self.assertEqual(server.ok("POST", f"{STORY}/rollback")["version"], 2)
        self.assertEqual(server.ok("POST", f"{STORY}/rollback"), {"story": "default", "version": 1, "worlds_behind": 1})
        self.assertIn("'silver'", server.ok("GET", WORLD)["held_back"]["reason"])
        self.assertEqual(server.ok("POST", f"{WORLD}/move", {"force": True})["version"], 1)
        self.assertEqual(server.ok("GET", f"{FLOWS}?status=unresumable")["flows"], [])
        self.assertEqual(lines(server.choose(east, 1)), ["Cold. You have 5 and 3."])

    def test_a_rollback_undoes_a_recovery_unless_the_player_has_played_on(self) -> None:
        server, east, _ = self.play_caves()
        eager = server.create(knot="east")
        self.assertEqual(activate(server, WITHOUT_POOL, recover_at="lost"), 1)
        self.assertEqual(server.read(east), east)
        self.assertEqual(activate(server, WITHOUT_POOL, force=True, recover_at="lost"), 0)
        self.assertEqual(server.refusal("POST", path_of(east, "/choose"), {"turn": 2, "choice": 1}), (409, "stale"))
        self.assertEqual(lines(server.read(east)), ["You wake outside."])
        home = server.choose(server.read(eager), "Go home")
        server.kill()

        server = self.serve(None)
        self.assertEqual(server.ok("POST", f"{STORY}/rollback")["worlds_behind"], 0)
        self.assertEqual(lines(server.choose(server.read(east), 1)), ["Cold. You have 5 and 3."])
        self.assertEqual((server.read(eager), self.stored("earlier_saves")), (home, {"earlier_saves": []}))

    def test_forcing_away_a_kind_a_list_item_or_the_scope_destroys_nothing(self) -> None:
        story = ("EXTERNAL is_valid(handle)\nLIST Bag = rope, lamp\nVAR bag = ()\nVAR sword = 0\n"
                 "- (top) {top} {TURNS()} {bag} {is_valid(sword)}\n+ [Again] -> top\n")
        server = self.serve(story, "--scope", "shared", "--kind", "Sword")
        turn = server.choose(server.create(), 1)
        server.ok("PATCH", GLOBALS, {"variables": {"bag": {"$list": ["Bag.rope", "Bag.lamp"]},
                                                   "sword": {"$mint": "Sword", "recipe": 7}}})
        for source, settings, loss in ((story, {"kinds": []}, "the kind 'Sword'"),
                                       (story.replace(", lamp", ""), {}, "'Bag.lamp'"),
                                       (story, {"scope": "isolated"}, "the scope was shared")):
            self.assertIn(loss, " ".join(trial(server, source, **settings)["losses"]))
            self.assertEqual(activate(server, source, force=True, **settings), 0)
            server.read(turn)
            server.kill()
            server = self.serve(None, file="")
            self.assertEqual(server.ok("POST", f"{STORY}/rollback", {"force": True})["worlds_behind"], 0)
        self.assertEqual(lines(server.choose(server.read(turn), 1)), ["3 2 rope, lamp true"])
        self.assertEqual(len(holders(self.database())), 1)

    def test_a_renamed_variable_keeps_its_value_after_its_rename_is_forgotten(self) -> None:
        server, east, _ = self.play_caves()
        renamed = CAVES.replace("torches", "lamps").replace("lamps = 3", "lamps = 8").replace("gold", "silver")
        noted = renamed.replace("VAR lamps", "#@was(torches)\nVAR lamps")
        noted = noted.replace("VAR silver", "#@was(gold)\nVAR silver")
        self.assertEqual([activate(server, source) for source in (renamed, noted, renamed)], [1, 0, 0])
        self.assertEqual(lines(server.choose(east, 1)), ["Cold. You have 5 and 3."])

    def test_a_flow_that_cannot_load_blocks_nothing_and_can_be_replaced_or_deleted(self) -> None:
        server, east, west = self.play_caves()
        third = server.create()
        save = server.ok("GET", path_of(east, "/save"))
        server.stop()
        self.sql("UPDATE flows SET save = '{\"version\": 2' WHERE id <> ?", west["flow"])
        server = self.serve(None)
        self.assertEqual(server.refusal("GET", path_of(east)), (409, "unresumable"))
        self.edit("Hello", "Hullo")
        survey = server.ok("POST", "/v1/story", {})
        self.assertEqual((survey["swapped"], survey["already_unresumable"]), (True, 2))
        self.assertEqual(lines(server.choose(west, "Shout")), ["Hullo. You have 5."])
        server.ok("DELETE", path_of(third))
        turn = server.ok("PUT", path_of(east, "/save"), {"save": save})["turn"]
        self.assertEqual(lines(server.choose(turn, 1)), ["Cold. You have 5 and 3."])

    def test_flows_outlast_a_release_that_compiles_their_version_otherwise(self) -> None:
        server, east, _ = self.play_caves()
        server.stop()
        [(bundle,)] = self.sql("SELECT bundle FROM versions")
        self.sql("UPDATE versions SET bundle = ?",
                 bundle.replace("=== east", "=== new\\n+ [A]\\n+ [B]\\n- -> END\\n=== east"))
        server = self.serve(None, file="")
        self.assertEqual(lines(server.choose(server.read(east), 1)), ["Cold. You have 5 and 3."])
        self.assertEqual(len(self.sql("SELECT * FROM places")), 2)

    def test_a_large_world_moves_under_load_and_loses_no_turn(self) -> None:
        server = self.serve("barter.ink")
        idle = [server.create() for _ in range(220)]
        source = self.story.read_text()

        def play(client: Client) -> int:
            turn = client.create()
            while swapping:
                before, turn = turn, client.choose(turn, 1 + turn["turn"] % 2)
                self.assertEqual((turn["turn"], lines(turn)[0].split()[1]), (before["turn"] + 1, str(before["turn"])))
            return turn["turn"] - 1

        swapping = True
        with ThreadPoolExecutor(4) as pool:
            playing = [pool.submit(play, Client(server.port)) for _ in range(4)]
            try:
                self.assertEqual([activate(server, source.replace("purses hold", f"purses {verb}"))
                                  for verb in ("have", "keep", "bear")], [0, 0, 0])
            finally:
                swapping = False
        self.assertEqual(server.ok("GET", GLOBALS)["deals"], sum(each.result() for each in playing))
        self.assertIn("purses bear", lines(server.choose(idle[-1], 1))[0])
        self.assertEqual(self.sql("SELECT DISTINCT version FROM flows"), [(4,)])


class TheFile(CavesTest):
    def test_reading_under_the_wrong_story_or_flags_writes_nothing(self) -> None:
        story = ("LIST Bag = rope, lamp\n#@world\nVAR bag = (rope, lamp)\nVAR gold = 0\n-> hall\n"
                 "=== hall\n- (top)\n~ gold++\n{top} {gold} {bag}\n+ [Again] -> top\n=== lost\n~ gold = 0\n-> END\n")
        server = self.serve(story, "--scope", "shared")
        turn = server.choose(server.create(), 1)
        server.stop()
        before = self.stored("entries", "flows")
        for source, flags in ((story, ()), (story.replace(", lamp", ""), ("--scope", "shared")),
                              (story.replace("gold", "silver"), ("--scope", "shared")),
                              ("-> lost\n=== lost\n-> END\n", ("--scope", "shared", "--recover-at", "lost"))):
            server = self.serve(source, *flags)
            self.assertEqual(server.read(turn), turn)
            self.assertEqual(server.ok("GET", GLOBALS)["gold"], 2)
            self.assertEqual(eventually(lambda: server.ok("GET", WORLD)["held_back"]).keys(), {"reason"})
            server.stop()
            self.assertEqual(self.stored("entries", "flows"), before)
        self.assertEqual(lines(self.serve(story, "--scope", "shared").choose(turn, 1)), ["3 3 rope, lamp"])

    def test_reading_writes_nothing_at_all(self) -> None:
        server = self.serve("inn.ink")
        turns = [server.create(), server.create(knot="nap", arguments=[3600])]
        server.stop()
        server = self.serve(None, "--idle-seconds", "0")
        before = self.stored()
        for path in [GLOBALS, f"{WORLD}/save", *(path_of(turn, rest) for turn in turns
                                                 for rest in ("", "/variables", "/save", "/transcript"))]:
            server.ok("GET", path)
        self.assertEqual(server.refusal("GET", "/v1/worlds/typo/globals"), (404, "no_such_world"))
        eventually(lambda: server.metric("worlds_resident") == 0)
        self.assertEqual(self.stored(), before)

    def test_a_swap_that_loses_anything_needs_force_and_a_refused_one_stays_out_after_a_restart(self) -> None:
        server, east, west = self.play_caves("--recover-at", "lost")
        self.story.write_text(CAVES.replace("gold", "silver"))
        self.assertEqual(server.refusal("POST", "/v1/story", {}), (409, "lossy"))
        self.story.write_text(WITHOUT_POOL.replace("Hello", "Hullo"))
        survey = server.ok("POST", "/v1/story", {"dry_run": True, "source": self.story.read_text()})
        self.assertEqual((survey["swapped"], survey["flows"], survey["unresumable_by_knot"]), (False, 2, {"east": 1}))
        self.assertEqual(server.refusal("POST", "/v1/story?dry_run=true", {"force": True}), (400, "bad_request"))
        self.assertEqual(server.refusal("POST", "/v1/story", {}), (409, "unresumable"))
        server.stop()

        server = self.serve(None, "--recover-at", "lost")
        self.assertEqual((server.ok("GET", "/v1/story")["version"], server.read(east)), (1, east))
        fresh = server.ok("POST", "/v1/worlds/new/flows", {"knot": "east"})
        self.assertEqual(choices(fresh), ["Drink from the pool"])
        self.assertTrue(server.ok("POST", "/v1/story", {"force": True})["swapped"])
        self.assertEqual(lines(server.choose(west, 1)), ["Hullo. You have 5."])
        self.assertEqual(choices(server.read(east)), ["Go home"])

    def test_a_restart_takes_up_an_edit_and_undoes_no_rollback(self) -> None:
        server, _, west = self.play_caves()
        server.stop()
        self.edit("It echoes", "It rings")
        server = self.serve(None)
        self.assertEqual(lines(west := server.choose(west, 2)), ["It rings."])
        server.ok("POST", f"{STORY}/rollback")
        server.stop()
        self.assertEqual(lines(self.serve(None).choose(west, 2)), ["It echoes."])

    def test_a_stranded_flow_can_jump(self) -> None:
        server, east, _ = self.play_caves()
        server.ok("POST", "/v1/story", {"source": WITHOUT_POOL, "force": True})
        server.ok("POST", path_of(east, "/jump"), {"knot": "lost"})
        self.assertEqual(choices(server.read(east)), ["Go home"])
        self.assertEqual(server.ok("GET", f"{FLOWS}?status=unresumable")["flows"], [])

    def test_stored_sleepers_are_checked_again_when_the_story_changes_and_only_then(self) -> None:
        server = self.serve("INCLUDE troupe.ink\n-> wait_until(-> ripe) ->\n-> END\n== function ripe\n~ return 1 > 2\n")
        server.create()
        server.stop()
        server = self.serve(None)
        server.create()
        self.assertEqual(server.metric("flows_loaded_total"), 0)
        server.stop()
        self.edit("1 > 2", "3 > 2")
        server = self.serve(None)
        eventually(lambda: len(server.ok("GET", f"{FLOWS}?status=ended")["flows"]) == 2)

    def test_watch_keeps_the_old_story_until_an_edit_compiles_and_then_forces_it(self) -> None:
        self.save("more.ink", "== extra\n+ [Stay] -> END\n")
        server = self.serve("INCLUDE more.ink\n" + CAVES, "--watch")
        server.create()
        stream = Listener(server.port, f"{WORLD}/events")
        self.assertEqual(stream.next("story"), {"version": 1, "error": None})
        self.save("more.ink", "== extra\n-> nowhere\n")
        self.assertRegex(stream.next("story")["error"], "more.ink:2:.*nowhere")
        staying = server.create(knot="extra")
        self.save("more.ink", "== extra\nNew.\n-> END\n")
        self.assertEqual(stream.next("story"), {"version": 2, "error": None})
        self.assertEqual(lines(server.create(knot="extra")), ["New."])
        self.assertEqual(server.refusal("GET", path_of(staying)), (409, "unresumable"))
        self.save("more.ink", "== extra\n+ [Stay] -> END\n")
        self.assertEqual(stream.next("story"), {"version": 1, "error": None})
        self.assertEqual(choices(server.read(staying)), ["Stay"])
