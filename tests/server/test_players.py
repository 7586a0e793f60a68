"""What a player's token reaches, and what becomes of a player's data."""

import json
import uuid

from harness import FLOWS, GLOBALS, WORLD, Listener, ServerTest, path_of

TILL = """
EXTERNAL pay(card)
VAR name = ""
-> till
=== till
Hello, {name}.
+ [Pay] {pay("card-4242")}
+ [Look]
+ [Divide] {1 / 0}
- -> till
"""


class Tokens(ServerTest):
    def test_a_token_only_plays(self) -> None:
        self.story.write_text(TILL)
        server = self.serve(None, "--async", "pay", file=str(self.story))
        payer, divider = server.create(), server.create()
        self.assertEqual(server.refusal("DELETE", path_of(payer), token=payer["token"]), (403, "forbidden"))
        stream = Listener(server.port, path_of(payer, "/events"), token=payer["token"])
        stream.next("turn")
        shown = [server.ok("POST", path_of(turn, "/choose"), {"turn": 1, "choice": choice}, token=turn["token"],
                           headers={"Idempotency-Key": "once"})
                 for turn, choice in [(payer, 1), (divider, 3)] * 2]
        self.assertEqual(shown[0]["events"][-1], {"call": "pay"})
        self.assertIn("error", shown[1]["events"][-1])
        server.ok("POST", path_of(payer, "/resolve"), {"turn": 2, "error": "key sk-secret was refused"})
        shown += [stream.next("turn"), stream.next("turn")]
        shown += [server.ok("GET", path_of(turn, rest), token=turn["token"])
                  for turn in (payer, divider) for rest in ("", "/transcript")]
        self.assertNotRegex(json.dumps(shown), "4242|sk-secret|story.ink")
        for_admin = json.dumps([server.ok("GET", path_of(turn, "/transcript")) for turn in (payer, divider)])
        self.assertRegex(for_admin, "4242.*sk-secret.*story.ink")
        self.assertNotIn(str(self.folder), for_admin)

    def test_revoking_a_token_ends_its_stream_and_no_other(self) -> None:
        server = self.serve("barter.ink")
        turn = server.create()
        old, new = turn.pop("token"), server.ok("POST", path_of(turn, "/tokens"))["token"]
        streams = [Listener(server.port, path_of(turn, "/events?after=1"), token=token) for token in (old, new)]
        server.ok("DELETE", path_of(turn, "/tokens"), {"token": old})
        second = server.choose(turn, 1)
        self.assertEqual([stream.event() for stream in streams], [("revoked", {}), ("turn", second)])
        self.assertEqual(streams[0].response.read(), b"")
        server.ok("DELETE", path_of(turn, "/tokens"))
        self.assertEqual(streams[1].event(), ("revoked", {}))
        server.kill()
        server = self.serve(None)
        for token in old, new:
            self.assertEqual(server.refusal("GET", path_of(turn), token=token), (403, "forbidden"))

    def test_strangers_enter_only_a_world_that_allows_it(self) -> None:
        server = self.serve("barter.ink", "--open")
        server.create()
        for path in FLOWS, "/v1/worlds/new/flows":
            self.assertEqual(server.refusal("POST", path, {}, token=None), (403, "forbidden"))
        self.assertEqual(server.ok("GET", "/v1/worlds")["worlds"], ["w"])
        server.ok("PATCH", WORLD, {"open": True})
        once = {"Idempotency-Key": str(uuid.uuid4())}
        self.assertEqual(*(server.ok("POST", FLOWS, {}, token=None, headers=once) for _ in range(2)))
        self.assertEqual(server.refusal("POST", FLOWS, {}, token=None, headers={"Idempotency-Key": "1"})[0], 400)
        server.stop()
        self.assertEqual(self.serve(None).refusal("POST", FLOWS, {}, token=None), (401, "unauthorized"))


class Erasure(ServerTest):
    def test_deleting_a_flow_erases_its_turns_and_says_so(self) -> None:
        server = self.serve(TILL, "--async", "pay", "--history-hours", "0")
        turn = server.choose(server.create(key="zoe@example.org", variables={"name": "Zoe Quill"}), "Look")
        server.stop()
        server = self.serve(None, "--async", "pay")
        for _ in range(300):
            turn = server.choose(turn, "Look")
        server.ok("POST", path_of(turn, "/choose"), {"turn": turn["turn"], "choice": 1},
                  headers={"Idempotency-Key": "pay"})
        kept = server.create()
        streams = [Listener(server.port, path) for path in (f"{WORLD}/events", "/v1/events")]
        for stream in streams:
            stream.next("ready")
        server.ok("DELETE", path_of(turn))
        self.assertNotRegex(str(self.stored()), "Zoe|zoe@")
        self.assertEqual([stream.next("flow_deleted") for stream in streams],
                         [{"flow": turn["flow"]}, {"world": "w", "flow": turn["flow"]}])
        self.assertEqual(Listener(server.port, f"{WORLD}/events?after=0").next("turn")["flow"], kept["flow"])
        server.stop()
        # PostgreSQL's own files keep deleted rows until their room is used again.
        self.assertNotIn(b"Zoe Quill", b"".join(file.read_bytes() for file in self.folder.glob("troupe.db*")))

    def test_a_new_world_of_the_same_name_has_nothing_of_the_old_one(self) -> None:
        server = self.serve(TILL, "--async", "pay")
        server.choose(server.create(variables={"name": "Zoe Quill"}), "Pay")
        world, feed = Listener(server.port, f"{WORLD}/events"), Listener(server.port, "/v1/events")
        world.next("variables")
        feed.next("ready")
        server.ok("DELETE", WORLD)
        self.assertEqual((world.event(), feed.event()), (("deleted", {}), ("world_deleted", {"world": "w"})))
        self.assertNotIn("Zoe", str(self.stored()))
        self.assertEqual(server.refusal("GET", GLOBALS), (404, "no_such_world"))

        new = server.create()
        self.assertEqual(Listener(server.port, f"{WORLD}/events?after=0").next("turn")["flow"], new["flow"])
        self.assertEqual(server.ok("GET", "/v1/calls")["calls"], [])
        late = Listener(server.port, f"{WORLD}/events?after={world.last_id}")
        self.assertEqual(late.event(), ("deleted", {}))
        again = Listener(server.port, f"{WORLD}/events?after={late.last_id}")
        self.assertEqual(again.next("turn")["flow"], new["flow"])

    def test_a_query_that_a_route_does_not_take_changes_nothing(self) -> None:
        server = self.serve("barter.ink")
        first = server.create()
        save = {"save": server.ok("GET", path_of(first, "/save"))}
        turn = server.choose(first, 1)
        self.assertEqual(server.refusal("PUT", path_of(turn, "/save?dry_run=true"), save), (400, "bad_request"))
        self.assertEqual(server.read(turn), turn)
