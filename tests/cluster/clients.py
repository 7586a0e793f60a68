"""The clients of faults.py, which record all that they are told and when."""

import http.client
import itertools
import json
import random
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, field
from typing import Any

Json = Any
ADMIN = "the-admin-token-of-the-cluster"
PORT = 8080
NO_ANSWER = OSError, http.client.HTTPException
# With these, the manual says that the request was not taken.
NOT_TAKEN = "refused", "storage_failed", "io", "no_owner"
REQUEST_SECONDS = 20
PAUSE_SECONDS = 0.05


@dataclass
class Attempt:
    """One sending of a request."""
    node: str
    world: str
    kind: str
    start: float
    end: float = 0
    error: str = ""
    answer: Json = None


@dataclass
class Operation:
    """A request, from its first sending to its answer."""
    world: str
    kind: str
    start: float
    end: float
    answer: Json


@dataclass
class History:
    attempts: list[Attempt] = field(default_factory=list)
    operations: list[Operation] = field(default_factory=list)
    streams: dict[str, list[tuple[int, str, Json]]] = field(default_factory=dict)
    surprises: list[str] = field(default_factory=list)


def events(node: str, path: str, after: int, seconds: float) -> Iterator[tuple[int, str, Json]]:
    """Those of a stream's events that have ids, until it ends or is silent for so long."""
    with closing(http.client.HTTPConnection(node, PORT, timeout=seconds)) as connection, suppress(*NO_ANSWER):
        connection.request("GET", path, headers={"Authorization": f"Bearer {ADMIN}", "Last-Event-ID": str(after)})
        response = connection.getresponse()
        fields: dict[str, str] = {}
        while response.status == 200 and (line := response.readline().decode()).endswith("\n"):
            name, _, value = line[:-1].partition(": ")
            fields[name] = value
            if line == "\n":
                if "id" in fields and fields["event"] != "ready":
                    yield int(fields["id"]), fields["event"], json.loads(fields["data"])
                fields = {}


class Client:
    """It asks its own node first, and after a failure any node."""

    def __init__(self, history: History, nodes: list[str], home: str, world: str, seed: str) -> None:
        self.history, self.nodes, self.home, self.world = history, nodes, home, world
        self.chance = random.Random(seed)
        self.keys = (f"{seed} {number}" for number in itertools.count())
        self.stopping = threading.Event()

    def send(self, node: str, kind: str, method: str, path: str, body: Json = None, key: str = "") -> Attempt:
        """A path that is not whole is within the client's world."""
        attempt = Attempt(node, self.world, kind, time.monotonic())
        try:
            with closing(http.client.HTTPConnection(node, PORT, timeout=REQUEST_SECONDS)) as connection:
                connection.request(method, path if path.startswith("/") else f"/v1/worlds/{self.world}/{path}",
                                   None if body is None else json.dumps(body).encode(),
                                   {"Authorization": f"Bearer {ADMIN}"} | ({"Idempotency-Key": key} if key else {}))
                response = connection.getresponse()
                attempt.answer = json.loads(response.read())
            attempt.error = attempt.answer["error"]["code"] if response.status >= 300 else ""
            if attempt.error and response.status != 503:
                raise RuntimeError(f"{method} {path} {body} in {self.world} on {node} got {attempt.answer}")
        except NO_ANSWER as error:
            attempt.error = "refused" if isinstance(error, ConnectionRefusedError) else type(error).__name__
        attempt.end = time.monotonic()
        self.history.attempts.append(attempt)
        return attempt

    def insist(self, kind: str, method: str, path: str, body: Json = None, keyed: bool = False) -> Json:
        """Sends the same request until it is answered."""
        key = next(self.keys) if keyed else ""
        start = time.monotonic()
        attempt = self.send(self.home, kind, method, path, body, key)
        while attempt.error:
            if time.monotonic() > start + 10 * REQUEST_SECONDS:
                raise RuntimeError(f"{method} {path} in {self.world} was never answered: {attempt}")
            time.sleep(PAUSE_SECONDS)
            attempt = self.send(self.chance.choice(self.nodes), kind, method, path, body, key)
        self.history.operations.append(Operation(self.world, kind, start, attempt.end, attempt.answer))
        return attempt.answer

    def create(self, knot: str, *arguments: Json) -> Json:
        return self.insist(knot, "POST", "flows", {"knot": knot, "arguments": arguments}, keyed=True)

    def choose(self, kind: str, turn: Json) -> Json:
        choice = self.chance.randint(1, len(turn["events"][-1]["choices"]))
        return self.insist(kind, "POST", f"flows/{turn['flow']}/choose", {"turn": turn["turn"], "choice": choice})

    def trade(self) -> None:
        turn = self.create("quay")
        while not self.stopping.wait(PAUSE_SECONDS):
            other = self.chance.choice(["", "", "", "globals", "globals", "flow", "give", "tip"])
            if other == "globals":
                self.insist("globals", "GET", "globals")
            elif other == "flow":
                self.insist("read", "GET", f"flows/{turn['flow']}")
            elif other == "give":
                self.insist("give", "POST", "call", {"function": "give"}, keyed=True)
            elif other == "tip":
                self.send(self.home, "tip", "POST", "call", {"function": "tip"})
            turn = self.choose("trade", turn)

    def audit(self) -> None:
        while not self.stopping.wait(2 * PAUSE_SECONDS):
            self.insist("audit", "GET", "globals")

    def watch(self) -> None:
        while not self.stopping.wait(4 * PAUSE_SECONDS):
            self.home = self.chance.choice(self.nodes)
            self.choose("watch", self.choose("watch", self.create("watch")))

    def nap(self) -> None:
        """Leaves each sleeper in a world that nobody opens again."""
        for number in itertools.count():
            if self.stopping.wait(1):
                return
            self.world, self.home = f"quiet-{number}", self.chance.choice(self.nodes)
            self.create("nap", self.chance.uniform(0.5, 6))

    def follow(self, path: str) -> None:
        heard = self.history.streams.setdefault(path, [])
        while not self.stopping.wait(PAUSE_SECONDS):
            for event in events(self.chance.choice(self.nodes), path, heard[-1][0] if heard else 0, 3):
                heard.append(event)

    def start(self, role: Callable[..., None], *arguments: str) -> threading.Thread:
        def run() -> None:
            try:
                role(self, *arguments)
            except Exception as error:
                self.history.surprises.append(repr(error))

        thread = threading.Thread(target=run, daemon=True)
        thread.start()
        return thread
