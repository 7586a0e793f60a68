"""Runs `troupe serve` on loopback, and talks to it as a client would."""

import http.client
import json
import os
import shutil
import signal
import subprocess
import tempfile
import time
import unittest
from collections import Counter
from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any, TypeVar

from stores import ON_POSTGRES, PostgresDatabase, SqliteFile

T = TypeVar("T")
Json = Any

TROUPE = os.environ["TROUPE"]
STORIES = Path(__file__).parent / "stories"
ADMIN = "the-admin-token-of-the-tests"
PATIENCE = 30
STORY = "/v1/stories/default"
WORLD = "/v1/worlds/w"
FLOWS = "/v1/worlds/w/flows"
GLOBALS = "/v1/worlds/w/globals"
HANDLES = "/v1/worlds/w/handles"


def eventually(probe: Callable[[], T]) -> T:
    """Gives the first true result."""
    deadline = time.monotonic() + PATIENCE
    while not (result := probe()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return result


def lines(turn: Json) -> list[str]:
    return [event["line"] for event in turn["events"] if "line" in event]


def choices(turn: Json) -> list[str]:
    return [choice["text"] for choice in turn["events"][-1].get("choices", [])]


def path_of(turn: Json, rest: str = "") -> str:
    return f"{FLOWS}/{turn['flow']}{rest}"


def holders(database: SqliteFile | PostgresDatabase) -> dict[int, int]:
    """How many stored flows and variables hold each handle. Asserts that the server's own counts agree."""
    # In one statement, so that it sees one moment.
    rows = database.sql("SELECT NULL AS tokens, id, holders FROM handles WHERE holders <> 0" + "".join(
        f" UNION ALL SELECT tokens, 0, 0 FROM {table}" for table in ("flows", "earlier_saves", "entries")))
    counted = {handle: count for _, handle, count in rows if count}
    assert counted == Counter(token for tokens, _, _ in rows for _, token in json.loads(tokens or "[]")), counted
    return counted


class Client:
    """One connection."""

    def __init__(self, port: int) -> None:
        self.port = port
        self.connection = http.client.HTTPConnection("127.0.0.1", port, timeout=PATIENCE)

    def send(self, method: str, path: str, body: Json = None, token: str | None = ADMIN,
             headers: dict[str, str] | None = None) -> http.client.HTTPResponse:
        data = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
        authorization = {"Authorization": f"Bearer {token}"} if token else {}
        self.connection.request(method, path, data, authorization | (headers or {}))
        return self.connection.getresponse()

    def ask(self, method: str, path: str, body: Json = None, **options: Any) -> tuple[int, Json]:
        response = self.send(method, path, body, **options)
        text = response.read().decode()
        is_json = text and response.headers["Content-Type"] == "application/json"
        return response.status, json.loads(text) if is_json else text

    def ok(self, method: str, path: str, body: Json = None, **options: Any) -> Json:
        status, answer = self.ask(method, path, body, **options)
        assert status < 300, (method, path, status, answer)
        return answer

    def refusal(self, method: str, path: str, body: Json = None, **options: Any) -> tuple[int, str]:
        status, answer = self.ask(method, path, body, **options)
        assert status >= 400 and answer["error"]["message"], (method, path, status, answer)
        return status, answer["error"]["code"]

    def create(self, **body: Json) -> Json:
        return self.ok("POST", FLOWS, body)

    def read(self, turn: Json) -> Json:
        return self.ok("GET", path_of(turn))

    def choose(self, turn: Json, choice: int | str) -> Json:
        number = choices(turn).index(choice) + 1 if isinstance(choice, str) else choice
        return self.ok("POST", path_of(turn, "/choose"), {"turn": turn["turn"], "choice": number})

    def pages(self, path: str, name: str, limit: int = 100, **options: Any) -> list[Json]:
        page = self.ok("GET", f"{path}?limit={limit}", **options)
        items = page[name]
        while page["next"] is not None:
            page = self.ok("GET", f"{path}?limit={limit}&after={page['next']}", **options)
            items += page[name]
        return items

    def metric(self, name: str) -> float:
        samples = dict(line.rsplit(" ", 1) for line in self.ok("GET", "/metrics").splitlines())
        return float(samples[f"troupe_{name}"])


class Listener:
    """An event stream."""

    def __init__(self, port: int, path: str, **options: Any) -> None:
        self.response = Client(port).send("GET", path, **options)
        assert self.response.status == 200, self.response.read()
        self.last_id = ""

    def event(self) -> tuple[str, Json]:
        fields: dict[str, str] = {}
        while (line := self.response.readline().decode()) != "\n" or "event" not in fields:
            assert line, "the stream ended"
            name, _, value = line.rstrip("\n").partition(": ")
            fields[name] = value
        self.last_id = fields.get("id", self.last_id)
        return fields["event"], json.loads(fields["data"])

    def next(self, name: str) -> Json:
        while (event := self.event())[0] != name:
            pass
        return event[1]


class Server(Client):
    def __init__(self, folder: Path, *flags: str, token: str = ADMIN, database: str = "troupe.db",
                 file: str = "story.ink", preload: str = "") -> None:
        environment = os.environ | {"TROUPE_ADMIN_TOKEN": token}
        if preload:
            # The sanitizer otherwise insists on being the first library.
            environment |= {"LD_PRELOAD": preload, "ASAN_OPTIONS": "verify_asan_link_order=0"}
        self.log_file = folder / "log"
        with self.log_file.open("a") as log:
            self.process = subprocess.Popen(
                [TROUPE, "serve", *filter(None, [file]), "--db", database, "--port", "0", "--threads", "2", *flags],
                cwd=folder, env=environment, stdout=subprocess.PIPE, stderr=log, text=True)
        assert self.process.stdout
        with self.process.stdout as output:
            announcement = output.readline()
        assert announcement, self.log_file.read_text()
        self.link = announcement.split()[-1]
        super().__init__(int(self.link.split(":")[2].split("/")[0]))

    def logged(self, event: str) -> list[Json]:
        return [entry for entry in map(json.loads, self.log_file.read_text().splitlines()) if entry["event"] == event]

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()
        self.connection.close()

    def stop(self) -> None:
        """Drains it, unless it has been killed."""
        if self.process.returncode is None:
            self.process.send_signal(signal.SIGTERM)
        try:
            assert self.process.wait(PATIENCE) in (0, -signal.SIGKILL), self.log_file.read_text()
        finally:
            self.kill()


class ServerTest(unittest.TestCase):
    """Each test has a folder of its own, with `story.ink` and the database in it."""

    def setUp(self) -> None:
        self.folder = Path(tempfile.mkdtemp(prefix="troupe-"))
        self.addCleanup(shutil.rmtree, self.folder, ignore_errors=True)
        self.story = self.folder / "story.ink"
        self.databases: dict[str, SqliteFile | PostgresDatabase] = {}

    def database(self, name: str = "troupe.db") -> SqliteFile | PostgresDatabase:
        if name not in self.databases:
            self.databases[name] = PostgresDatabase() if ON_POSTGRES else SqliteFile(self.folder / name)
        return self.databases[name]

    def serve(self, story: str | None, *flags: str, database: str = "troupe.db", **options: str) -> Server:
        """`story` is a file in stories/, or ink source, or None for the one there already."""
        if story is not None:
            self.story.write_text((STORIES / story).read_text() if story.endswith(".ink") else story)
        server = Server(self.folder, *flags, database=self.database(database).flag, **options)
        self.addCleanup(server.stop)
        return server

    def edit(self, old: str, new: str) -> None:
        self.assertIn(old, self.story.read_text())
        self.save(self.story.name, self.story.read_text().replace(old, new))

    def save(self, name: str, text: str) -> None:
        """In one step, so that a watching server never sees half of it."""
        (self.folder / "draft").write_text(text)
        (self.folder / "draft").replace(self.folder / name)

    def sql(self, statement: str, *parameters: Json) -> list[Any]:
        return self.database().sql(statement, *parameters)

    def stored(self, *tables: str) -> dict[str, list[Any]]:
        """The rows of those tables, or of all."""
        return {name: sorted(self.sql(f"SELECT * FROM {name}"), key=str) for name in tables or self.database().tables()}

    def disk_stalled(self) -> AbstractContextManager[None]:
        """Holds a lock that keeps the server's next commit waiting."""
        return self.database().stalled()

    def troupe(self, *arguments: str) -> subprocess.CompletedProcess[str]:
        return subprocess.run([TROUPE, *arguments], cwd=self.folder, capture_output=True, text=True, timeout=PATIENCE)
