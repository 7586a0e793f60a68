"""Kills the server at 100 random moments, while flows write their world, pass handles around and wake."""

import http.client
import random
import re
import shutil
import threading
import time
from concurrent.futures import ThreadPoolExecutor

from harness import GLOBALS, HANDLES, PATIENCE, STORIES, Client, Json, ServerTest, choices, eventually, holders, lines

KILLS = 100


class Player:
    """Plays flow after flow from one knot. A request that got no answer is sent again, unchanged."""

    def __init__(self, knot: str, name: int) -> None:
        self.knot = knot
        self.name = f"{knot}-{name}"
        self.answers: list[Json] = []

    def step(self, client: Client) -> None:
        last = self.answers[-1] if self.answers else None
        attempt = f"{self.name}-{len(self.answers)}"
        if last and choices(last):
            turn = client.choose(last, random.Random(attempt).randint(1, len(choices(last))))
            assert turn["turn"] == last["turn"] + 1
        else:
            turn = client.create(key=attempt, knot=self.knot)
            del turn["token"]
        self.answers.append(turn)

    def play(self, port: int, answered: threading.Event) -> None:
        client = Client(port)
        try:
            if self.answers:
                last, stored = self.answers[-1], client.read(self.answers[-1])
                assert stored == last or stored["turn"] > last["turn"], (stored, last)
            while True:
                self.step(client)
                answered.set()
        except (ConnectionError, http.client.HTTPException):
            pass
        finally:
            answered.set()
            client.connection.close()


class Crashes(ServerTest):
    def crash_often(self, players: list[Player]) -> None:
        chance = random.Random(1)
        with ThreadPoolExecutor(len(players)) as pool:
            for kill in range(KILLS):
                # In half of the lives, flows leave memory as fast as they can.
                server = self.serve(None, *(("--idle-seconds", "0") if kill % 2 else ()))
                answered = threading.Event()
                playing = [pool.submit(player.play, server.port, answered) for player in players]
                self.assertTrue(answered.wait(PATIENCE))
                time.sleep(chance.uniform(0, 0.12))
                server.kill()
                for each in playing:
                    each.result()

    def test_no_answered_turn_is_lost_or_doubled(self) -> None:
        shutil.copytree(STORIES, self.folder, dirs_exist_ok=True)
        shutil.copy(STORIES / "fair.ink", self.story)
        dealers, lighters = ([Player(knot, name) for name in range(4)] for knot in ("table", "light"))
        dozer = Player("doze", 0)
        players = [*dealers, *lighters, dozer]
        self.crash_often(players)

        server = self.serve(None)
        for player in players:
            player.step(server)
        for player in lighters:
            while choices(player.answers[-1]):
                player.step(server)
        eventually(lambda: server.ok("GET", GLOBALS)["wakings"] >= 3 * len(dozer.answers))
        world = server.ok("GET", GLOBALS)

        expected = [(turn["flow"], turn["turn"]) for player in dealers + lighters for turn in player.answers]
        expected += [(turn["flow"], number) for turn in dozer.answers for number in (1, 2, 3, 4)]
        self.assertTrue(self.database().is_sound())
        self.assertEqual(self.sql("SELECT flow, turn FROM history WHERE flow <> 0 ORDER BY 1, 2"), sorted(expected))
        self.assertEqual(world["wakings"], 3 * len(dozer.answers))

        deals = []
        for player in dealers:
            for index, turn in enumerate(player.answers):
                mine, in_all, left, right = map(int, re.findall(r"\d+", lines(turn)[0]))
                self.assertEqual((mine, left + right), (index, 100))
                deals += [in_all] if index > 0 else []
        self.assertEqual(sorted(deals), list(range(1, len(deals) + 1)))
        self.assertEqual((world["deals"], world["left"] + world["right"]), (len(deals), 100))

        self.assertEqual(world["snuffed"], 0)
        self.assertEqual(holders(self.database()), {world["sconce"]["id"]: 1})
        eventually(lambda: [handle["id"] for handle in server.ok("GET", HANDLES)["handles"]] == [world["sconce"]["id"]])
