#!/usr/bin/env python3
"""Measures `troupe serve` on loopback, and prints a JSON object for each figure.

compare   durable turns a second at 256 connections, beside Node, inkjs and SQLite
postgres  the same on PostgreSQL, straight and through another node, and the database's work for each turn
soak      start-up time as the database fills, and then memory while a few of its flows play

All need the targets troupe_cli and server_load. The first two also need the npm packages in package.json, in
tests/bench/node_modules or on NODE_PATH. PostgreSQL's files are in the temporary folder, which must be on a disk.
"""

import argparse
import json
import os
import secrets
import statistics
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path

HERE = Path(__file__).parent
sys.path.append(str(HERE.parent / "cluster"))
from postgres import Postgres  # noqa: E402

Figures = dict[str, float]
TOKEN = os.environ["TROUPE_ADMIN_TOKEN"] = secrets.token_hex(16)
CONNECTIONS = 256
ROUNDS = 3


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


def troupe(options: argparse.Namespace, database: Path | str) -> list[object]:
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


def node(options: argparse.Namespace, database: Path | str) -> list[object]:
    return ["node", HERE / "server_baseline.mjs", options.story, database]


def play(options: argparse.Namespace, port: int, worlds: int = 1) -> Figures:
    return json.loads(subprocess.check_output(
        load(options, port, CONNECTIONS, CONNECTIONS, options.seconds or 5, 0, 0, worlds)))


def report_best(runs: dict[str, Callable[[], Figures]]) -> None:
    """They take turns, since the machine's speed drifts. The first round also warms Node's compiler."""
    rounds = [[run() for run in runs.values()] for _ in range(ROUNDS)]
    for name, figures in zip(runs, zip(*rounds)):
        report(server=name, **max(figures, key=lambda each: each["turns_per_second"]))


def compare(options: argparse.Namespace, folder: Path) -> None:
    servers = {"troupe": troupe(options, folder / "troupe.db"), "node": node(options, folder / "node.db"),
               "node, group commit": [*node(options, folder / "group.db"), "--group"]}
    with ExitStack() as stack:
        report_best({name: partial(play, options, stack.enter_context(serving(*command))[1])
                     for name, command in servers.items()})


def processor_seconds(pid: int) -> float:
    """Of a process and its children, living or not."""
    ticks = 0
    for stat in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            fields = stat.read_text().rpartition(")")[2].split()
            if str(pid) in (stat.parent.name, fields[1]):
                ticks += sum(map(int, fields[11:15]))
    return ticks / os.sysconf("SC_CLK_TCK")


def work_so_far(server: Postgres, database: str) -> Figures:
    assert server.process
    [(logged, stored, commits)] = server.rows(
        "SELECT pg_current_wal_lsn() - '0/0' AS logged, pg_database_size(current_database()), "
        "pg_snapshot_xmax(pg_current_snapshot())::text::bigint", database)
    return {"seconds": processor_seconds(server.process.pid), "logged": logged, "stored": stored, "commits": commits}


def with_work(server: Postgres, database: str, run: Callable[[], Figures]) -> Figures:
    """Adds the database's work for each turn, with that of vacuuming after it and writing its pages out."""
    before = work_so_far(server, database)
    figures = run()
    server.execute("VACUUM; CHECKPOINT", database)
    after = work_so_far(server, database)
    return figures | {name: (after[name] - before[name]) / figures["turns"] for name in before}


def postgres(options: argparse.Namespace, folder: Path) -> None:
    with Postgres() as server, ExitStack() as stack:
        def start(*command: object) -> int:
            return stack.enter_context(serving(*command))[1]

        def measured(*flags: object, worlds: int = 1, forwarded: bool = False) -> Callable[[], Figures]:
            database = server.new_database()
            command = [*troupe(options, server.url(database)), "--idle-seconds", 86_400, *flags]
            port = start(*command)
            # The first node makes the worlds, and keeps them.
            subprocess.check_output(load(options, port, 1, worlds, 0, 0, 0, worlds))
            if forwarded:
                port = start(*command)
            return partial(with_work, server, database, partial(play, options, port, worlds))

        report_best({
            "troupe on SQLite": partial(play, options, start(*troupe(options, folder / "troupe.db"))),
            "troupe": measured(),
            "troupe, through another node": measured(forwarded=True),
            "troupe, a world for each flow": measured(worlds=CONNECTIONS),
            "troupe, history expiring": measured("--history-hours", 0.0001),
            "node, group commit": partial(play, options, start(*node(options, server.url(server.new_database())),
                                                               "--group"))})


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
    tasks = {task.__name__: task for task in (compare, postgres, soak)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("task", choices=tasks)
    parser.add_argument("story", type=Path, help="compiled JSON")
    parser.add_argument("--bin", type=Path, default=HERE.parents[1] / "build/bin")
    parser.add_argument("--scope", default="isolated", help="Troupe's; the Node server's flows share nothing")
    parser.add_argument("--seconds", type=int, help="5 for each run, or 600 for a soak")
    parser.add_argument("--stored", type=int, default=1_000_000, help="flows in a soak's database, 1,000 or more")
    parser.add_argument("--active", type=int, default=10_000)
    parser.add_argument("--rate", type=int, default=1000, help="requests a second in a soak")
    options = parser.parse_args()
    # Beside the programs, since the temporary folder may be in memory, where a sync is free.
    with tempfile.TemporaryDirectory(dir=options.bin.parent) as folder:
        tasks[options.task](options, Path(folder))


if __name__ == "__main__":
    main()
