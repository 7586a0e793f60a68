#!/usr/bin/env python3
"""Measures what one world's trouble does to another's turns, and prints a JSON object for each kind of trouble.

A bystander takes one turn after another, in a world and a story of its own. Each figure is its slowest turn during the
trouble, and the server's peak memory. It needs the targets troupe_cli and server_load.
"""

import argparse
import http.client
import json
import socket
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any

from server import CONNECTIONS, HERE, TOKEN, report

Json = Any

MOST_MILLISECONDS = 250
MOST_MEGABYTES = 250
WORLD = "/v1/worlds/bench0"

PLAIN = "- (again) Hello.\n+ [Again] -> again\n"
TROUBLED = f"""
INCLUDE troupe.ink
EXTERNAL ask()
#@world
VAR bell = false
{PLAIN}
=== babble
On and on it goes, and it never stops.
-> babble
=== ponder
~ temp count = 0
- (more)
~ count++
{{count < 100000000: -> more}}
-> END
=== doze
-> wait_until(-> has_rung) -> END
=== function has_rung
~ return bell
=== lecture
{"All work and no play. " * 1000}
+ [More] -> lecture
=== asking
{{ask()}}
-> END
"""


class Client:
    def __init__(self, port: int) -> None:
        self.connection = http.client.HTTPConnection("127.0.0.1", port, timeout=100)

    def ask(self, method: str, path: str, **body: Json) -> Json:
        self.connection.request(method, path, json.dumps(body), {"Authorization": f"Bearer {TOKEN}"})
        response = self.connection.getresponse()
        text = response.read()
        assert response.status < 300, (method, path, text)
        return json.loads(text) if text else None

    def start(self, world: str = WORLD, **body: Json) -> Json:
        return self.ask("POST", f"{world}/flows", **body)

    def choose(self, turn: Json, world: str = WORLD) -> Json:
        return self.ask("POST", f"{world}/flows/{turn['flow']}/choose", turn=turn["turn"], choice=1)


class Trial:
    """One server, whose standard error is never read."""

    def __init__(self, programs: Path, folder: Path, stack: ExitStack) -> None:
        self.programs, self.folder, self.stack = programs, folder, stack
        self.figures: dict[str, object] = {}

    def serve(self, source: str = TROUBLED, *flags: object) -> Client:
        (self.folder / "story.ink").write_text(source)
        command = [self.programs / "troupe", "serve", "story.ink", "--port", 0, *flags]
        command += ["--async", "ask"] if source == TROUBLED else []
        self.process = self.stack.enter_context(subprocess.Popen(
            list(map(str, command)), cwd=self.folder, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True))
        self.stack.callback(self.process.kill)
        assert self.process.stdout and self.process.stderr
        assert (announcement := self.process.stdout.readline()), self.process.stderr.read()
        self.port = int(announcement.split(":")[2].split("/")[0])
        return self.client()

    def client(self) -> Client:
        client = Client(self.port)
        self.stack.callback(client.connection.close)
        return client

    def open_stream(self, path: str) -> socket.socket:
        stream = self.stack.enter_context(socket.create_connection(("127.0.0.1", self.port)))
        stream.sendall(f"GET {path} HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {TOKEN}\r\n\r\n".encode())
        return stream

    def stand_by(self, turn: Json, over: threading.Event) -> list[float]:
        client, seconds = Client(self.port), []
        with closing(client.connection):
            while not over.wait(0.002):
                start = time.monotonic()
                turn = client.choose(turn, "/v1/worlds/bystander")
                seconds.append(time.monotonic() - start)
        return seconds

    @contextmanager
    def measured(self) -> Iterator[None]:
        client, over = self.client(), threading.Event()
        client.ask("POST", "/v1/stories/plain/versions", source=PLAIN)
        first = client.start("/v1/worlds/bystander", story="plain")
        with ThreadPoolExecutor(1) as pool:
            bystander = pool.submit(self.stand_by, first, over)
            start = time.monotonic()
            try:
                yield
                time.sleep(0.1)
            finally:
                over.set()
            seconds = bystander.result()
        peak = int(Path(f"/proc/{self.process.pid}/status").read_text().split("VmHWM:")[1].split()[0]) >> 10
        slowest = round(max(seconds) * 1000)
        self.figures |= {"seconds": round(time.monotonic() - start, 1), "turns": len(seconds), "slowest_ms": slowest,
                         "peak_megabytes": peak, "met": slowest < MOST_MILLISECONDS and peak < MOST_MEGABYTES}


def endless_printing(trial: Trial) -> None:
    client = trial.serve()
    with trial.measured():
        assert "error" in client.start(knot="babble")["events"][-1]


def during_a_slow_step(trial: Trial, trouble: Callable[[], object]) -> None:
    with trial.measured(), ThreadPoolExecutor(1) as pool:
        step = pool.submit(trial.client().start, "/v1/worlds/slow", knot="ponder")
        time.sleep(0.2)
        assert not step.done(), step.result()
        trouble()
        # It is refused if its own world is the one deleted.
        step.exception()


def serve_slowly(trial: Trial) -> Client:
    return trial.serve(TROUBLED, "--max-step-jumps", 2_000_000_000)


def slow_step_and_deletion(trial: Trial) -> None:
    client = serve_slowly(trial)
    client.start()
    during_a_slow_step(trial, lambda: [client.ask("DELETE", world) for world in (WORLD, "/v1/worlds/slow")])


def slow_step_and_swap(trial: Trial) -> None:
    client = serve_slowly(trial)
    (trial.folder / "story.ink").write_text(TROUBLED.replace("Hello", "Good day"))
    during_a_slow_step(trial, lambda: client.ask("POST", "/v1/story"))


def slow_step_and_wakings(trial: Trial) -> None:
    client = serve_slowly(trial)
    worlds = WORLD, "/v1/worlds/slow"
    for world in worlds * 500:
        client.start(world, knot="doze")
    during_a_slow_step(trial,
                       lambda: [client.ask("PATCH", f"{world}/globals", variables={"bell": True}) for world in worlds])


def streams_not_read(trial: Trial) -> None:
    client = trial.serve()
    turn = client.start(knot="lecture")
    for _ in range(500):
        turn = client.choose(turn)
    with trial.measured():
        for path in [WORLD, f"{WORLD}/flows/{turn['flow']}", "/v1"] * 100:
            trial.open_stream(f"{path}/events?after=0")
        time.sleep(3)


def streams_on_many_variables(trial: Trial) -> None:
    variables = "".join(f"VAR v{number} = 0\n" for number in range(100_000))
    client = trial.serve(variables + PLAIN.replace("Hello.", "\n~ v0++"), "--scope", "globals")
    turn = client.start()

    def read(stream: socket.socket) -> None:
        while stream.recv(1 << 20):
            pass

    with trial.measured(), ThreadPoolExecutor(5) as pool:
        streams = [trial.open_stream(f"{WORLD}/events") for _ in range(5)]
        pool.map(read, streams)
        end = time.monotonic() + 3
        while time.monotonic() < end:
            turn = client.choose(turn)
        trial.figures["own_turns_per_second"] = turn["turn"] // 3
        for stream in streams:
            stream.shutdown(socket.SHUT_RDWR)


def deleting_many_flows(trial: Trial) -> None:
    trial.serve(PLAIN)
    subprocess.check_output(list(map(str, [trial.programs / "server_load", trial.port, CONNECTIONS, 200_000, 0])))
    trial.process.terminate()
    trial.process.wait()
    client = trial.serve(PLAIN)
    with trial.measured():
        client.ask("DELETE", WORLD)
        time.sleep(3)


def unread_log(trial: Trial) -> None:
    client = trial.serve()
    with trial.measured():
        for _ in range(500):
            turn = client.start(knot="asking")
            client.ask("POST", f"{WORLD}/flows/{turn['flow']}/resolve", turn=1, error="no " * 2000)


TROUBLES = {trouble.__name__: trouble for trouble in (
    endless_printing, slow_step_and_deletion, slow_step_and_swap, slow_step_and_wakings, streams_not_read,
    streams_on_many_variables, deleting_many_flows, unread_log)}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--only", nargs="+", choices=TROUBLES, default=list(TROUBLES), metavar="TROUBLE")
    parser.add_argument("--bin", type=Path, default=HERE.parents[1] / "build/bin")
    options = parser.parse_args()
    all_met = True
    for name in options.only:
        # Beside the programs, since the temporary folder may be in memory, where a sync is free.
        with tempfile.TemporaryDirectory(dir=options.bin.parent) as folder, ExitStack() as stack:
            trial = Trial(options.bin.resolve(), Path(folder), stack)
            TROUBLES[name](trial)
        report(trouble=name, **trial.figures)
        all_met &= bool(trial.figures["met"])
    return 0 if all_met else 1


if __name__ == "__main__":
    raise SystemExit(main())
