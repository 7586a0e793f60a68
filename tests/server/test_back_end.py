"""What a game's back end needs, so that it can do without a database of its own."""

from concurrent.futures import ThreadPoolExecutor
from typing import Any
from urllib.parse import quote

from harness import (FLOWS, GLOBALS, HANDLES, STORY, WORLD, Client, Json, Listener, ServerTest, choices, eventually,
                     holders, lines, path_of)

SHOP = """
INCLUDE troupe.ink
EXTERNAL pay(amount)
EXTERNAL timer_start(seconds)
EXTERNAL is_valid(handle)
#@world
VAR takings = 0
#@world
VAR sign = 0
VAR sword = 0
-> shop
=== shop
Taken: {takings}. Sword: {is_valid(sword)}.
+ [Buy #id:buy]
    ~ sword = pay(5)
    ~ takings += 5
    -> shop
+ [Look] -> shop
+ [Doze] -> wait_until(-> is_rich) -> shop
=== haggle(seconds)
<- offer_for_timer(timer_start(seconds), -> too_slow)
+ [Agree] -> END
= too_slow
Too slow.
-> END
=== aside
A bell rings.
+ [Nod] ->->
=== function is_rich
~ return takings > 100
=== function take(amount)
~ takings += amount
Took {amount}.
~ return takings
"""
SHOP_FLAGS = ("--async", "pay", "--kind", "Sword")
SWORD = {"$mint": "Sword", "recipe": {"edge": 9}}


def keyed(key: str) -> dict[str, Any]:
    return {"headers": {"Idempotency-Key": key}}


class Finding(ServerTest):
    def test_one_feed_has_every_world_and_resumes_across_a_crash(self) -> None:
        server = self.serve(SHOP, *SHOP_FLAGS)
        feed = Listener(server.port, "/v1/events")
        feed.next("ready")
        made = {world: server.ok("POST", f"/v1/worlds/{world}/flows", {}) for world in ("a", "b", "c")}
        for turn in made.values():
            del turn["token"]
        self.assertEqual(feed.event(), ("turn", {"world": "a"} | made["a"]))
        server.kill()
        server = self.serve(None, *SHOP_FLAGS)
        feed = Listener(server.port, "/v1/events", headers={"Last-Event-ID": feed.last_id})
        self.assertEqual([feed.event() for _ in "bc"], [("turn", {"world": name} | made[name]) for name in "bc"])
        server.ok("POST", "/v1/story", {"source": SHOP + "=== more\n-> END\n"})
        self.assertEqual(feed.event(), ("activated", {"story": "default", "version": 2}))
        self.assertEqual(sorted(feed.next("moved")["world"] for _ in made), list(made))

    def test_one_list_has_the_waiting_calls_of_every_world(self) -> None:
        server = self.serve(SHOP, *SHOP_FLAGS)
        waiting = []
        for number in range(7):
            flows = f"/v1/worlds/{number}/flows"
            flow = server.ok("POST", flows, {"key": "ann"})["flow"]
            turn = server.ok("POST", f"{flows}/{flow}/choose", {"turn": 1, "choice": 1 + number % 2})
            call = {"world": str(number), "flow": flow, "key": "ann", "turn": 2, "call": "pay", "arguments": [5]}
            waiting += [] if number % 2 else [call | {"call_id": turn["call_id"]}]
        self.assertEqual(server.pages("/v1/calls", "calls", 3), waiting)
        server.ok("POST", f"/v1/worlds/0/flows/{waiting[0]['flow']}/resolve", {"turn": 2, "result": 0})
        server.ok("DELETE", "/v1/worlds/2")
        self.assertEqual(server.pages("/v1/calls", "calls"), waiting[2:])

    def test_a_key_finds_its_flow_and_makes_none(self) -> None:
        server = self.serve(SHOP, *SHOP_FLAGS)
        key = "Zoë & co/?"
        flow = server.create(key=key)["flow"]
        self.assertEqual(server.ok("GET", f"{FLOWS}?key={quote(key, '')}"),
                         {"flows": [{"flow": flow, "key": key, "status": "choosing", "turn": 1}], "next": None})
        self.assertEqual((server.ok("GET", f"{FLOWS}?key=bob")["flows"], server.metric("flows_stored")), ([], 1))


class Transcripts(ServerTest):
    def test_each_turn_has_its_pick_and_choices_keep_their_ids_and_counts_across_a_patch(self) -> None:
        server = self.serve(SHOP, *SHOP_FLAGS)
        first = server.create()
        buy, look, doze = first["choice_ids"]
        looked = server.choose(first, "Look")
        self.assertEqual((buy, looked["pick"], "pick" in first),
                         ("buy", {"choice": 2, "id": look, "text": "Look"}, False))
        server.choose(server.create(), "Look")
        server.ok("POST", "/v1/story", {"source": SHOP.replace("+ [Buy #", "+ [Leave] -> END\n+ [Purchase #")})
        turn = server.read(first)
        self.assertEqual(turn["choice_ids"][1:], [buy, look, doze])
        choose = path_of(turn, "/choose")
        self.assertEqual(server.refusal("POST", choose, {"turn": 3, "id": "nope"}), (400, "invalid_argument"))
        self.assertEqual(server.refusal("POST", choose, {"turn": 3}), (400, "bad_request"))
        bought = server.ok("POST", choose, {"turn": 3, "id": "buy"})
        self.assertEqual(bought["pick"], {"choice": 2, "id": "buy", "text": "Purchase"})
        self.assertEqual(server.ok("POST", choose, {"turn": 3, "id": "buy"}), bought)
        counts = {pick["text"]: pick["count"] for pick in server.ok("GET", f"{STORY}/picks")["picks"]
                  if pick["knot"] == "shop"}
        self.assertEqual(counts, {"Leave": 0, "Purchase": 1, "Look": 2, "Doze": 0})

    def test_a_transcript_outlasts_the_history_up_to_its_limit(self) -> None:
        for flags, kept in ((), 30), (("--history-hours", "0"), 30), (("--transcript-turns", "8"), 8), (
                ("--history-hours", "0", "--transcript-turns", "8"), 8):
            server = self.serve("barter.ink", *flags)
            turns = [server.create()]
            token = turns[0].pop("token")
            while len(turns) < 30:
                turns.append(server.choose(turns[-1], 1))
            self.assertEqual(server.pages(path_of(turns[0], "/transcript"), "turns", 7, token=token), turns[-kept:])
            if "0" in flags:
                eventually(lambda: not self.stored("history")["history"])
                self.assertEqual(len(self.sql("SELECT 1 FROM transcripts WHERE flow = ?", turns[0]["flow"])), kept)
            server.stop()
        self.assertEqual(self.serve(None).read(turns[0]), turns[-1])

    def test_a_quiet_world_sees_no_gap_when_another_worlds_history_expires(self) -> None:
        server = self.serve("barter.ink", "--history-hours", "0")
        turn = server.create()
        stream = Listener(server.port, f"{WORLD}/events")
        stream.next("ready")
        for _ in range(5):
            server.ok("POST", "/v1/worlds/busy/flows", {})
        eventually(lambda: not self.stored("history")["history"])
        stream = Listener(server.port, f"{WORLD}/events?after={stream.last_id}")
        self.assertEqual([stream.event()[0] for _ in range(2)], ["story", "variables"])
        self.assertEqual(server.choose(turn, 1)["turn"], 2)


class Worlds(ServerTest):
    def test_a_world_is_made_with_first_values_and_a_function_runs_on_it(self) -> None:
        server = self.serve(SHOP, *SHOP_FLAGS)
        made = server.ask("PUT", WORLD, {"variables": {"takings": 90, "sign": SWORD}})
        self.assertEqual(made,
                         (201, {"world": "w", "story": "default", "version": 1, "open": False, "held_back": None}))
        self.assertEqual(server.refusal("PUT", WORLD, {}), (409, "exists"))
        sleeper = server.choose(server.create(), "Doze")
        server.kill()
        server = self.serve(None, *SHOP_FLAGS)
        self.assertEqual(server.ok("POST", f"{WORLD}/call", {"function": "take", "arguments": [20]}),
                         {"result": 110, "events": [{"line": "Took 20.", "tags": []}]})
        self.assertEqual(eventually(lambda: lines(server.read(sleeper))), ["Taken: 110. Sword: false."])
        sign = server.ok("GET", GLOBALS)["sign"]
        self.assertEqual(server.ok("GET", f"{HANDLES}/{sign['id']}"), sign | {"recipe": {"edge": 9}})
        self.assertEqual(server.refusal("GET", f"{HANDLES}/{sign['id'] - 1}"), (404, "no_such_handle"))
        self.assertEqual(server.metric("flows_stored"), 1)

    def test_a_failed_create_leaves_no_world(self) -> None:
        server = self.serve(SHOP, *SHOP_FLAGS)
        for method, path, body in (("POST", FLOWS, {"knot": "nowhere"}),
                                   ("POST", FLOWS, {"variables": {"sword": SWORD, "nope": 1}}),
                                   ("POST", FLOWS, {"variables": {"sword": {"$handle": "Sword", "id": 4}}}),
                                   ("PUT", WORLD, {"variables": {"sign": SWORD, "nope": 1}}),
                                   ("PUT", f"{WORLD}/save", {"save": {"troupe_world": 1}})):
            self.assertEqual(server.refusal(method, path, body)[0], 400, body)
            self.assertEqual(server.refusal("GET", GLOBALS), (404, "no_such_world"))
        self.assertEqual(self.stored("worlds", "handles"), {"worlds": [], "handles": []})

    def test_no_flow_sees_half_of_a_patch(self) -> None:
        server = self.serve("barter.ink")
        turn = server.create()

        def shuffle(client: Client) -> None:
            for left in range(60):
                client.ok("PATCH", GLOBALS if left % 2 else path_of(other, "/variables"),
                          {"variables": {"left": left, "right": 100 - left}})

        other = server.create()
        with ThreadPoolExecutor(1) as pool:
            shuffling = pool.submit(shuffle, Client(server.port))
            while not shuffling.done():
                *_, left, _, right = lines(turn := server.choose(turn, 1))[0].rstrip(".").split()
                self.assertEqual(int(left) + int(right), 100)
        shuffling.result()

    def test_a_key_or_a_kind_that_no_index_would_take_is_refused(self) -> None:
        server = self.serve("Hello.")
        server.create()
        save = server.ok("GET", f"{WORLD}/save")
        save["flows"][0]["key"] = "k" * 257
        self.assertEqual(server.refusal("PUT", "/v1/worlds/copy/save", {"save": save}), (400, "bad_save"))
        for kind in "K" * 257, "K\0":
            self.assertEqual(server.refusal("POST", f"{STORY}/versions", {"source": "Hi.", "kinds": [kind]})[0], 400)

    def test_each_of_many_imported_flows_has_its_own_offer(self) -> None:
        rooms = range(70)
        server = self.serve("".join(f"=== room{room}\n+ [Door {room}] -> END\n" for room in rooms))
        turns = [server.create(knot=f"room{room}") for room in rooms]
        ids = server.ok("PUT", "/v1/worlds/copy/save", {"save": server.ok("GET", f"{WORLD}/save")})["flow_ids"]
        copies = [server.ok("GET", f"/v1/worlds/copy/flows/{ids[str(turn['flow'])]}") for turn in turns]
        self.assertEqual([choices(copy) for copy in copies], [[f"Door {room}"] for room in rooms])
        self.assertEqual([copy["choice_ids"] for copy in copies], [turn["choice_ids"] for turn in turns])

    def test_a_world_moves_to_another_server_with_its_handles_sleepers_and_calls(self) -> None:
        server = self.serve(SHOP, *SHOP_FLAGS)
        server.ok("PUT", WORLD, {"variables": {"sign": SWORD}, "open": True})
        armed = server.ok("POST", path_of(server.choose(server.create(key="armed"), "Buy"), "/resolve"),
                          {"turn": 2, "result": SWORD})
        server.choose(server.create(key="asleep"), "Doze")
        server.choose(server.create(key="paying"), "Buy")
        server.create(key="timed", knot="haggle", arguments=[3600])
        for _ in range(70):
            server.create()
        save, handles = server.ok("GET", f"{WORLD}/save"), server.pages(HANDLES, "handles")
        server.stop()
        self.databases["troupe.db"] = self.database("other.db")

        server = self.serve(SHOP.replace("sword", "blade"), *SHOP_FLAGS)
        self.assertEqual(server.ok("PUT", f"{WORLD}/save", {"save": save, "dry_run": True})["worlds_held_back"], 1)
        self.assertEqual(server.refusal("PUT", f"{WORLD}/save", {"save": save}), (409, "lossy"))
        server.ok("POST", "/v1/story", {"source": SHOP.replace("sign = 0", "sign = 1")})
        server.ok("POST", "/v1/worlds/first/flows", {})
        ids = server.ok("PUT", f"{WORLD}/save", {"save": save})["flow_ids"]
        self.assertEqual(server.refusal("PUT", f"{WORLD}/save", {"save": save}), (409, "exists"))
        server.kill()

        server = self.serve(None, file="")
        self.assertEqual((len(ids), server.pages(HANDLES, "handles")), (74, handles))
        self.assertEqual(len(holders(self.database())), 3)
        self.assertEqual([call["key"] for call in server.pages("/v1/calls", "calls")], ["paying"])
        turn = server.ok("GET", f"{FLOWS}/{ids[str(armed['flow'])]}")
        self.assertEqual((turn["turn"], lines(server.choose(turn, "Look"))), (3, ["Taken: 5. Sword: true."]))
        server.ok("PATCH", GLOBALS, {"variables": {"takings": 101}})
        eventually(lambda: server.ok("GET", f"{FLOWS}?key=asleep")["flows"][0]["status"] == "choosing")
        self.assertTrue(server.ok("GET", WORLD)["open"])

    def test_an_offer_expires_out_of_memory_and_across_a_crash(self) -> None:
        server = self.serve(SHOP, *SHOP_FLAGS, "--idle-seconds", "0")
        soon, late = (server.create(knot="haggle", arguments=[seconds]) for seconds in (0.5, 3600))
        self.assertEqual((choices(soon), soon["may_expire"]), (["Agree"], True))
        server.kill()
        server = self.serve(None, *SHOP_FLAGS, "--idle-seconds", "0")
        eventually(lambda: server.ok("GET", f"{FLOWS}?status=ended")["flows"])
        self.assertEqual(lines(server.read(soon)), ["Too slow."])
        self.assertEqual(server.refusal("POST", path_of(soon, "/choose"), {"turn": 1, "choice": 1}), (409, "stale"))
        self.assertEqual(server.choose(late, "Agree")["events"], [{"end": True}])
        self.assertEqual(self.stored("alarms"), {"alarms": []})

    def test_an_interruption_returns_to_the_offer_after_a_crash(self) -> None:
        server = self.serve(SHOP, *SHOP_FLAGS)
        first = server.create()
        body = {"knot": "aside", "turn": 1}
        aside = server.ok("POST", path_of(first, "/interrupt"), body)
        server.kill()
        server = self.serve(None, *SHOP_FLAGS)
        self.assertEqual((server.ok("POST", path_of(first, "/interrupt"), body), aside["interrupted"]), (aside, 1))
        self.assertEqual(choices(server.choose(aside, "Nod")), choices(first))


class Retries(ServerTest):
    def test_every_change_with_an_idempotency_key_happens_once_even_across_a_crash(self) -> None:
        server = self.serve(SHOP, *SHOP_FLAGS)
        take = {"function": "take", "arguments": [1]}
        first, doomed = server.create(), server.create()
        server.ok("PUT", "/v1/worlds/doomed")
        requests: list[tuple[str, str, Json]] = [
            ("PUT", "/v1/worlds/made", {}), ("POST", FLOWS, {}), ("POST", "/v1/worlds/new/flows", {}),
            ("POST", path_of(first, "/call"), take), ("POST", f"{WORLD}/call", take),
            ("PATCH", GLOBALS, {"variables": {"sign": SWORD}}),
            ("PATCH", path_of(first, "/variables"), {"variables": {"sword": SWORD}}),
            ("POST", path_of(first, "/jump"), {"knot": "shop"}), ("POST", path_of(first, "/tokens"), None),
            ("POST", path_of(first, "/choose"), {"turn": 2, "choice": 2}),
            ("PUT", path_of(first, "/save"), {"save": server.ok("GET", path_of(first, "/save"))}),
            ("PUT", "/v1/worlds/copy/save", {"save": server.ok("GET", f"{WORLD}/save")}),
            ("DELETE", path_of(doomed), None), ("DELETE", "/v1/worlds/doomed", None),
            *(("POST", f"{STORY}/versions", {"source": SHOP + f"=== more_{n}\n-> END\n"}) for n in (2, 3)),
            *(("POST", f"{STORY}/versions/{version}/activate", None) for version in (2, 3)),
            ("POST", f"{STORY}/rollback", None)]

        def send_all(client: Client) -> list[tuple[int, Json]]:
            return [client.ask(*request, **keyed(str(index))) for index, request in enumerate(requests)]

        answers = send_all(server)
        self.assertLess(max(status for status, _ in answers), 300, answers)
        server.kill()
        server = self.serve(None, *SHOP_FLAGS)
        before = self.stored("flows", "entries", "stories", "receipts")
        self.assertEqual(send_all(server), answers)
        self.assertEqual(self.stored("flows", "entries", "stories", "receipts"), before)
        made = answers[1][1]
        server.ok("GET", path_of(made), token=made["token"])
        self.assertNotIn(made["token"], str(self.stored()))
        self.assertEqual(server.refusal("POST", FLOWS, {"key": "ann"}, **keyed("1")), (422, "key_reused"))

    def test_racing_repeats_run_once_and_a_key_is_its_senders_own(self) -> None:
        server = self.serve(SHOP, *SHOP_FLAGS)
        ann, bob = server.create(), server.create()
        take = {"function": "take", "arguments": [1]}
        with ThreadPoolExecutor(8) as pool:
            results = pool.map(lambda n: Client(server.port).ok("POST", f"{WORLD}/call", take, **keyed(str(n % 4))),
                               range(16))
        self.assertEqual(sorted(answer["result"] for answer in results), sorted([1, 2, 3, 4] * 4))
        for turn in ann, bob:
            answer = server.ok("POST", path_of(turn, "/choose"), {"turn": 1, "choice": 2}, token=turn["token"],
                               **keyed("0"))
            self.assertEqual(answer["flow"], turn["flow"])

    def test_a_call_commits_with_its_receipt(self) -> None:
        server = self.serve(SHOP, *SHOP_FLAGS)
        server.create()
        eventually(lambda: self.sql("SELECT settled FROM stories") == [(1,)] and server.metric("commits_total") >= 3)
        commits = server.metric("commits_total")
        for number in range(20):
            server.ok("POST", f"{WORLD}/call", {"function": "take", "arguments": [1]}, **keyed(str(number)))
        self.assertEqual((server.metric("commits_total") - commits, len(self.stored("receipts")["receipts"])), (20, 20))
