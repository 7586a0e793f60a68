#!/usr/bin/env python3
"""Measures `troupe serve` on loopback, and prints a JSON object for each figure.

compare  durable turns a second at 256 connections, beside Node, inkjs and SQLite
soak     start-up time as the database fills, and then memory while a few of its flows play

Both need the targets troupe_cli and server_load. `compare` also needs the npm packages inkjs and better-sqlite3,
in tests/bench/node_modules or on NODE_PATH.
"""

import argparse
import json
import os
import secrets
import statistics
import subprocess
import tempfile
import time
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

HERE = Path(__file__).parent
TOKEN = os.environ["TROUPE_ADMIN_TOKEN"] = secrets.token_hex(16)
CONNECTIONS = 256


@contextmanager
def serving(*command: object) -> Iterator[tuple[int, int]]:
    """Gives the server's process id and its port."""
    with (tempfile.TemporaryFile("w+") as log,
          subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE, stderr=log, text=True) as process):
        try:
            assert process.stdout
            if not (announcement := process.stdout.readline()):
                process.wait()
                log.seek(0)
                raise SystemExit(f"{command[0]} did not start:\n{log.read()}")
            yield process.pid, int(announcement.split(":")[2].split("/")[0])
        finally:
            process.terminate()


def troupe(options: argparse.Namespace, database: Path) -> list[object]:
    return [options.bin / "troupe", "serve", options.story, "--db", database, "--port", 0, "--scope", options.scope]


def load(options: argparse.Namespace, *arguments: int) -> list[str]:
    return [str(options.bin / "server_load"), *map(str, arguments)]


def report(**figures: object) -> None:
    print(json.dumps(figures), flush=True)


def resident_megabytes(pid: int) -> int:
    return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") >> 20


def metric(port: int, name: str) -> int:
    request = urllib.request.Request(f"http://127.0.0.1:{port}/metrics", headers={"Authorization": f"Bearer {TOKEN}"})
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as response:
        return int(float(dict(line.rsplit(" ", 1) for line in response.read().decode().splitlines())[f"troupe_{name}"]))


def compare(options: argparse.Namespace, folder: Path) -> None:
    node = ["node", HERE / "server_baseline.mjs", options.story]
    servers = {"troupe": troupe(options, folder / "troupe.db"), "node": [*node, folder / "node.db"],
               "node, group commit": [*node, folder / "group.db", "--group"]}
    for name, command in servers.items():
        with serving(*command) as (_, port):
            subprocess.check_output(load(options, port, CONNECTIONS, CONNECTIONS, 2))  # Warms Node's compiler.
            figures = subprocess.check_output(load(options, port, CONNECTIONS, CONNECTIONS, options.seconds or 10))
            report(server=name, **json.loads(figures))


def start_milliseconds(command: list[object]) -> float:
    """From launch to the first answer."""
    start = time.monotonic()
    with serving(*command) as (_, port):
        metric(port, "flows_stored")
        return (time.monotonic() - start) * 1000


def fill(options: argparse.Namespace, command: list[object]) -> None:
    stored = 0
    for goal in options.stored // 1000, options.stored // 10, options.stored:
        with serving(*command) as (pid, port):
            subprocess.check_output(load(options, port, min(CONNECTIONS, goal - stored), goal - stored, 0))
            stored, resident = metric(port, "flows_stored"), metric(port, "flows_resident")
            megabytes = resident_megabytes(pid)
        report(stored=stored, resident=resident, megabytes=megabytes,
               start_ms=round(statistics.median(start_milliseconds(command) for _ in range(5))))


def soak(options: argparse.Namespace, folder: Path) -> None:
    command = troupe(options, folder / "troupe.db")
    fill(options, command)
    seconds = options.seconds or 600
    start = time.monotonic()
    with (serving(*command, "--resident-flows", options.active * 2) as (pid, port),
          subprocess.Popen(load(options, port, 32, options.active, seconds, options.rate, options.stored)) as driver):
        while driver.poll() is None:
            report(seconds=round(time.monotonic() - start), megabytes=resident_megabytes(pid),
                   resident=metric(port, "flows_resident"), loaded=metric(port, "flows_loaded_total"))
            with suppress(subprocess.TimeoutExpired):
                driver.wait(seconds / 20)
    if driver.returncode != 0:
        raise SystemExit("the load failed")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("task", choices=["compare", "soak"])
    parser.add_argument("story", type=Path, help="compiled JSON")
    parser.add_argument("--bin", type=Path, default=HERE.parents[1] / "build/bin")
    parser.add_argument("--scope", default="isolated", help="Troupe's; the Node server's flows share nothing")
    parser.add_argument("--seconds", type=int, help="10 for each server, or 600 for a soak")
    parser.add_argument("--stored", type=int, default=1_000_000, help="flows in a soak's database, 1,000 or more")
    parser.add_argument("--active", type=int, default=10_000)
    parser.add_argument("--rate", type=int, default=1000, help="requests a second in a soak")
    options = parser.parse_args()
    # Beside the programs, since the temporary folder may be in memory, where a sync is free.
    with tempfile.TemporaryDirectory(dir=options.bin.parent) as folder:
        (compare if options.task == "compare" else soak)(options, Path(folder))


if __name__ == "__main__":
    main()
