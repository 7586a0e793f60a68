"""Kills the server at random moments under load. Each story is killed 100 times."""

import http.client
import random
import re
import sqlite3
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from harness import GLOBALS, HANDLES, PATIENCE, Client, Json, Server, ServerTest, choices, eventually, lines

KILLS = 100
PLAYERS = 6


class Player:
    """Plays flow after flow. A request that got no answer is sent again, unchanged."""

    def __init__(self, name: int) -> None:
        self.name = name
        self.answers: list[Json] = []

    def step(self, client: Client) -> None:
        last = self.answers[-1] if self.answers else None
        if last and choices(last):
            turn = client.choose(last, random.Random(f"{self.name} {len(self.answers)}").randint(1, len(choices(last))))
            assert turn["turn"] == last["turn"] + 1
        else:
            turn = client.create(key=f"{self.name}-{len(self.answers)}")
            assert turn["turn"] == 1
            del turn["token"]
        self.answers.append(turn)

    def play(self, port: int, answered: threading.Event) -> None:
        client = Client(port)
        try:
            if self.answers:
                last, stored = self.answers[-1], client.read(self.answers[-1])
                assert stored == last or stored["turn"] == last["turn"] + 1, (stored, last)
            while True:
                self.step(client)
                answered.set()
        except (ConnectionError, http.client.HTTPException):
            pass
        finally:
            answered.set()
            client.connection.close()


class Crashes(ServerTest):
    def crash_often(self, story: str) -> tuple[Server, list[Player]]:
        chance = random.Random(story)
        players = [Player(name) for name in range(PLAYERS)]
        with ThreadPoolExecutor(PLAYERS) as pool:
            for kill in range(KILLS):
                # In half of the lives, flows leave memory as fast as they can.
                server = self.serve(story, *(("--idle-seconds", "0") if kill % 2 else ()))
                answered = threading.Event()
                playing = [pool.submit(player.play, server.port, answered) for player in players]
                self.assertTrue(answered.wait(PATIENCE))
                time.sleep(chance.uniform(0, 0.07))
                server.kill()
                for each in playing:
                    each.result()

        server = self.serve(None)
        for player in players:
            player.step(server)
        answers = sorted((turn["flow"], turn["turn"]) for player in players for turn in player.answers)
        with closing(sqlite3.connect(self.folder / "troupe.db")) as database:
            self.assertEqual(database.execute("PRAGMA integrity_check").fetchall(), [("ok",)])
            self.assertEqual(database.execute("SELECT flow, turn FROM history ORDER BY 1, 2").fetchall(), answers)
        return server, players

    def test_every_turn_writes_the_world(self) -> None:
        server, players = self.crash_often("barter.ink")
        deals = []
        for player in players:
            for index, turn in enumerate(player.answers):
                mine, in_all, left, right = map(int, re.findall(r"\d+", lines(turn)[0]))
                self.assertEqual((mine, left + right), (index, 100))
                deals += [in_all] if index > 0 else []
        self.assertEqual(sorted(deals), list(range(1, len(deals) + 1)))
        world = server.ok("GET", GLOBALS)
        self.assertEqual((world["deals"], world["left"] + world["right"]), (len(deals), 100))

    def test_handles_pass_between_flows(self) -> None:
        server, players = self.crash_often("candles.ink")
        for player in players:
            while choices(player.answers[-1]):
                player.step(server)
        world = server.ok("GET", GLOBALS)
        self.assertEqual(world["snuffed"], 0)
        eventually(lambda: [handle["id"] for handle in server.ok("GET", HANDLES)["handles"]] == [world["sconce"]["id"]])
