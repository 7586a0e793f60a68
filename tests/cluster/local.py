#!/usr/bin/env python3
"""Runs PostgreSQL and three nodes on loopback until Ctrl-C, and then deletes the database."""

import argparse
import os
import secrets
import shlex
import signal
import subprocess
import sys
import time
from pathlib import Path

from postgres import Postgres

RESTART_SECONDS = 5


class Node:
    def __init__(self, command: list[str], port: int, log: Path) -> None:
        self.command, self.port, self.log = [*command, "--port", str(port)], port, log
        self.ended: float | None = None
        self.start()

    def start(self) -> None:
        with self.log.open("a") as log:
            self.process = subprocess.Popen(self.command, stdout=subprocess.PIPE, stderr=log, start_new_session=True)
        assert self.process.stdout
        with self.process.stdout as output:
            self.started = bool(output.readline())
        print(f"The node at http://127.0.0.1:{self.port} is process {self.process.pid}." if self.started
              else f"The node on port {self.port} did not start: {self.log.read_text().splitlines()[-1]}", flush=True)

    def restart_if_due(self) -> None:
        if self.process.poll() is None:
            return
        if self.ended is None:
            self.ended = time.monotonic()
            print(f"The node on port {self.port} has ended. It starts again in {RESTART_SECONDS} s.", flush=True)
        elif time.monotonic() > self.ended + RESTART_SECONDS:
            self.ended = None
            self.start()


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev cluster", description=__doc__, allow_abbrev=False,
                                     epilog="Any other flags go to each `troupe serve`.")
    parser.add_argument("troupe", help=argparse.SUPPRESS)
    parser.add_argument("story", nargs="?", default=str(Path(__file__).parents[1] / "server/stories/inn.ink"))
    parser.add_argument("--port", type=int, default=8081, help="the first of three")
    options, flags = parser.parse_known_args()
    token = os.environ.setdefault("TROUPE_ADMIN_TOKEN", secrets.token_hex(24))
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    nodes: list[Node] = []
    with Postgres() as postgres:
        url = postgres.url(postgres.new_database())
        try:
            for port in range(options.port, options.port + 3):
                nodes.append(Node([options.troupe, "serve", options.story, "--db", url, *flags], port,
                                  postgres.folder / f"node-{port}.log"))
                if not nodes[-1].started:
                    sys.exit(1)
            print(f"\nPlay:      http://127.0.0.1:{options.port}/#token={token}"
                  f"\nToken:     export TROUPE_ADMIN_TOKEN={shlex.quote(token)}"
                  f"\nDatabase:  psql {url}"
                  f"\nLogs:      {postgres.folder}"
                  "\n\nKill a node and play on through another. Ctrl-C stops it all.", flush=True)
            while True:
                time.sleep(0.2)
                for node in nodes:
                    node.restart_if_due()
        except KeyboardInterrupt:
            pass
        finally:
            for node in nodes:
                node.process.kill()
                node.process.wait()


if __name__ == "__main__":
    main()
