#!/usr/bin/env python3
"""Measures `troupe serve` on loopback. docs/server.md has the commands and the figures."""

import argparse
import json
import os
import secrets
import subprocess
import tempfile
import time
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

HERE = Path(__file__).parent
TOKEN = os.environ["TROUPE_ADMIN_TOKEN"] = secrets.token_hex(16)
CONNECTIONS = 256


@contextmanager
def serving(*command: object) -> Iterator[tuple[int, int]]:
    """Gives the server's process id and its port."""
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout
            yield process.pid, int(process.stdout.readline().split(":")[2].split("/")[0])
        finally:
            process.terminate()


def troupe(options: argparse.Namespace, database: Path) -> list[object]:
    return [options.bin / "troupe", "serve", options.story, "--db", database, "--port", 0, "--scope", options.scope]


def load(options: argparse.Namespace, *arguments: int) -> list[str]:
    return [str(options.bin / "server_load"), *map(str, arguments)]


def cpu_seconds(pid: int) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().rsplit(")", 1)[1].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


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
        with serving(*command) as (pid, port):
            subprocess.check_output(load(options, port, CONNECTIONS, CONNECTIONS, 2))  # Warms Node's compiler.
            before = cpu_seconds(pid)
            figures = json.loads(subprocess.check_output(load(options, port, CONNECTIONS, CONNECTIONS, options.seconds)))
            figures["cpu_us_per_turn"] = round((cpu_seconds(pid) - before) / figures["turns"] * 1e6)
            print(json.dumps({"server": name} | figures), flush=True)


def soak(options: argparse.Namespace, folder: Path) -> None:
    command = [*troupe(options, folder / "troupe.db"), "--resident-flows", options.active * 2]
    with serving(*command) as (pid, port):
        subprocess.check_output(load(options, port, CONNECTIONS, options.stored, 0))
        print(json.dumps({"filled": options.stored, "megabytes": resident_megabytes(pid)}), flush=True)
    start = time.monotonic()
    with serving(*command) as (pid, port):
        metric(port, "flows_stored")
        print(json.dumps({"start_ms": round((time.monotonic() - start) * 1000), "megabytes": resident_megabytes(pid)}))
        with subprocess.Popen(load(options, port, 32, options.active, options.seconds, options.rate, options.stored)) as driver:
            while driver.poll() is None:
                print(json.dumps({"seconds": round(time.monotonic() - start), "megabytes": resident_megabytes(pid)} |
                                 {name: metric(port, name) for name in ("flows_resident", "flows_loaded_total")}), flush=True)
                time.sleep(options.seconds / 20)
        assert driver.returncode == 0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", choices=["compare", "soak"])
    parser.add_argument("story", type=Path, help="compiled JSON")
    parser.add_argument("--bin", type=Path, default=HERE.parents[1] / "build/bin")
    parser.add_argument("--scope", default="isolated")
    parser.add_argument("--seconds", type=int, default=10)
    parser.add_argument("--stored", type=int, default=1_000_000)
    parser.add_argument("--active", type=int, default=10_000)
    parser.add_argument("--rate", type=int, default=1000, help="requests a second in a soak")
    options = parser.parse_args()
    # Beside the programs, since the temporary folder may be in memory, where a sync is free.
    with tempfile.TemporaryDirectory(dir=options.bin.parent) as folder:
        (compare if options.task == "compare" else soak)(options, Path(folder))


if __name__ == "__main__":
    main()
