"""Patches, rollbacks, restarts and kills, in a seeded order, while players play. Nobody loses anything."""

import http.client
import itertools
import os
import random
import re
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, suppress
from dataclasses import dataclass, field

from harness import ADMIN, Client, Json, Server, ServerTest, eventually, lines

SEED = int(os.environ.get("SEED", 1))
ROUNDS = int(os.environ.get("ROUNDS", 5))
STORY = "/v1/stories/market"
WORLDS = "north", "south", "east"
UNANSWERED = ConnectionError, http.client.HTTPException

# A line that begins with a part's name and a bar is only in the versions that have that part.
PARTS = "bonus", "jewel", "cellar"
SOURCE = """
EXTERNAL pay(amount)
#@world
VAR picks = 0
bonus|#@world
bonus|VAR bonuses = 0
VAR mine = 0
VAR trail = 0
VAR coins = 0
bonus|VAR bonus = 0
LIST Wares = (rope){jewel}
-> square

=== square
The square is {word}. You have made <mine> picks, by the trail <trail>.
+ [Stroll about the {word} square #stroll]
    ~ count(1)
+ [Pay the toll #pay]
    ~ count(2)
    ~ coins += pay(mine)
bonus|+ [Claim a bonus #bonus]
bonus|    ~ count(3)
bonus|    ~ bonus++
bonus|    ~ bonuses++
jewel|+ [Take the jewel #jewel]
jewel|    ~ count(4)
jewel|    ~ Wares += jewel
cellar|+ [Go down #down]
cellar|    ~ count(5)
cellar|    -> cellar
- -> square

cellar|=== cellar
cellar|It is dark. You have made <mine> picks, by the trail <trail>.
cellar|+ [Climb out #up]
cellar|    ~ count(6)
cellar|    -> square

=== function count(kind)
~ picks++
~ mine++
~ trail = (trail * 7 + kind) % 100003
"""
KINDS = {"stroll": 1, "pay": 2, "bonus": 3, "jewel": 4, "down": 5, "up": 6}


def version_with(parts: set[str], word: str) -> Json:
    kept = [text for part, _, text in (line.rpartition("|") for line in SOURCE.splitlines()) if part in {"", *parts}]
    source = "\n".join(kept).format(word=word, jewel=", jewel" * ("jewel" in parts))
    return {"source": re.sub(r"<(\w+)>", r"{\1}", source), "asyncs": ["pay"]}


@dataclass
class Player:
    """Keeps its own account of what its flow must hold, and checks each turn against that."""

    world: str
    chance: random.Random
    turn: Json
    avoids: set[str]
    picked: list[str] = field(default_factory=list)
    answers: list[Json] = field(default_factory=list)
    request: tuple[str, Json, str] | None = None  # Sent, and not yet answered.
    trail: int = 0
    coins: int = 0

    @property
    def path(self) -> str:
        return f"/v1/worlds/{self.world}/flows/{self.turn['flow']}"

    def next_request(self) -> tuple[str, Json, str]:
        last = self.turn["events"][-1]
        if "call" in last:
            assert last["arguments"] == [len(self.picked)], self.turn
            return "resolve", {"turn": self.turn["turn"], "result": len(self.picked)}, ""
        tags = [choice["tags"][0] for choice in last["choices"]]
        tag = self.chance.choice([each for each in tags if each not in self.avoids])
        return "choose", {"turn": self.turn["turn"], "choice": tags.index(tag) + 1}, tag

    def step(self, client: Client) -> None:
        self.request = route, body, tag = self.request or self.next_request()
        status, answer = client.ask("POST", f"{self.path}/{route}", body)
        if status != 200:
            return self.recover(client, answer["error"])
        self.request, self.turn = None, answer
        self.answers.append(answer)
        if answer.get("refused"):
            return
        self.coins += body.get("result", 0)
        if tag:
            self.picked.append(tag)
            self.trail = (self.trail * 7 + KINDS[tag]) % 100003
        for line in lines(answer):
            assert list(map(int, re.findall(r"\d+", line))) == [len(self.picked), self.trail], (answer, self.picked)

    def recover(self, client: Client, error: Json) -> None:
        if error["code"] == "unresumable":
            assert self.picked[-1] == "down" or (self.request and self.request[2] in ("down", "up")), error
            return time.sleep(0.02)
        # A call keeps its turn through any patch, since a back end may have charged for it under that number.
        assert error["code"] == "stale" and "choices" in self.turn["events"][-1], error
        status, latest = client.ask("GET", self.path)
        if status != 200:
            return self.recover(client, latest["error"])
        assert latest["turn"] > self.turn["turn"] and not lines(latest), (latest, self.turn)
        self.request, self.turn = None, latest


class Lifecycle(ServerTest):
    server: Server
    lives = 0

    def start(self) -> None:
        self.lives += 1
        # In every other life, flows and worlds leave memory as fast as they can.
        self.server = self.serve("Another story.", *(("--idle-seconds", "0") if self.lives % 2 == 0 else ()))

    def play(self, player: Player, over: threading.Event) -> None:
        while not over.is_set():
            client = Client(self.server.port)
            with closing(client.connection), suppress(*UNANSWERED):
                while not over.is_set():
                    player.step(client)
            time.sleep(0.01)

    def upload(self, parts: set[str], word: str) -> str:
        return f"{STORY}/versions/{self.server.ok('POST', f'{STORY}/versions', version_with(parts, word))['version']}"

    def upsets(self, chance: random.Random) -> list[Callable[[], object]]:
        words = (f"{size}-{colour}" for size, colour in itertools.cycle(itertools.product(
            ("wide", "small", "long"), ("red", "grey", "white", "green"))))

        def some_version() -> str:
            return self.upload({part for part in PARTS if chance.random() < 0.6}, next(words))

        def kill() -> None:
            self.server.kill()
            self.start()

        def restart() -> None:
            self.server.stop()
            self.start()

        def kill_during_a_patch() -> None:
            self.server.connection.request("POST", f"{some_version()}/activate", b'{"force": true}',
                                           {"Authorization": f"Bearer {ADMIN}"})
            time.sleep(chance.uniform(0, 0.03))
            kill()

        return [lambda: self.server.ok("POST", f"{some_version()}/trial", {}),
                lambda: self.server.ok("POST", f"{some_version()}/activate", {}),
                lambda: self.server.ok("POST", f"{some_version()}/activate", {"force": True}),
                lambda: self.server.ok("POST", f"{STORY}/rollback", {}),
                lambda: self.server.ok("POST", f"{STORY}/rollback", {"force": True}),
                kill, restart, kill_during_a_patch]

    def upset_while(self, playing: list[Future[None]], players: list[Player], chance: random.Random) -> None:
        def answered() -> int:
            for each in playing:
                if each.done():
                    each.result()
            return sum(len(player.answers) for player in players)

        upsets = self.upsets(chance)
        self.server.ok("POST", f"{self.upload(set(PARTS), 'busy')}/activate", {})
        for letters in range(1, ROUNDS + 1):
            # So that there are two versions to roll back to, and every part is played.
            self.server.ok("POST", f"{self.upload(set(PARTS), 'o' * letters + 'ld')}/activate", {"force": True})
            for upset in chance.sample(upsets, len(upsets)):
                goal = answered() + 2 * len(players)
                eventually(lambda: answered() >= goal)
                upset()

    def assert_whole(self, player: Player) -> None:
        held = self.server.ok("GET", f"{player.path}/variables")
        wares = ["Wares.rope"] + ["Wares.jewel"] * ("jewel" in player.picked)
        self.assertEqual([held[name] for name in ("mine", "trail", "coins", "bonus")] + [held["Wares"]["$list"]],
                         [len(player.picked), player.trail, player.coins, player.picked.count("bonus"), wares])
        page = self.server.ok("GET", f"{player.path}/transcript?limit=1000")
        turns = page["turns"]
        while page["next"] is not None:
            page = self.server.ok("GET", f"{player.path}/transcript?limit=1000&after={page['next']}")
            turns += page["turns"]
        self.assertEqual([turn["turn"] for turn in turns], list(range(1, len(turns) + 1)))
        self.assertEqual([turns[answer["turn"] - 1] for answer in player.answers], player.answers)
        self.assertEqual(sum("pick" in turn and not turn.get("refused") for turn in turns), len(player.picked))

    def test_every_players_state_is_whole(self) -> None:
        chance = random.Random(SEED)
        self.start()
        self.upload(set(PARTS), "quiet")
        # One world's players touch nothing that a version lacks, and some in each never go where they could be stuck.
        habits = [(world, {"bonus", "jewel", "down"} if world == "east" else {"down"} if index == 0 else set())
                  for world in WORLDS for index in range(3)]
        players = [Player(world, random.Random(chance.random()),
                          self.server.ok("POST", f"/v1/worlds/{world}/flows", {"story": "market"}), avoids)
                   for world, avoids in habits]
        over = threading.Event()
        with ThreadPoolExecutor(len(players)) as pool:
            playing = [pool.submit(self.play, player, over) for player in players]
            try:
                self.upset_while(playing, players, chance)
            finally:
                over.set()
            for each in playing:
                each.result()

        # A version with every part loses nothing, so every world moves to it unforced.
        moved = self.server.ok("POST", f"{self.upload(set(PARTS), 'final')}/activate", {})
        self.assertEqual(moved["worlds_behind"], 0)
        for player in players:
            answers = len(player.answers)
            eventually(lambda: player.step(self.server) or len(player.answers) > answers)
            self.assert_whole(player)
        for world in WORLDS:
            picked = [tag for player in players if player.world == world for tag in player.picked]
            self.assertEqual(self.server.ok("GET", f"/v1/worlds/{world}/globals"),
                             {"picks": len(picked), "bonuses": picked.count("bonus")})
        self.assertEqual({tag for player in players for tag in player.picked}, KINDS.keys())
        self.assertTrue(self.database().is_sound())
