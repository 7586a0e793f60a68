#!/usr/bin/env python3
"""Puts three nodes and PostgreSQL, each in a network namespace, through seeded faults while clients play.

It then checks what the clients recorded, prints a summary as JSON, and exits with 1 if anything is wrong. It needs
root. The seed fixes the faults, though not how they fall among the requests.
"""

import argparse
import json
import os
import random
import shutil
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path

import checks
from clients import ADMIN, PORT, Client, History, Json, events
from network import Host, Network
from postgres import Postgres

STORY = (Path(__file__).parent / "harbour.ink").read_text()
BUSY_WORLDS = [f"harbour-{number}" for number in range(3)]
# One node's client trades in each of these. The other nodes' only read, so no commit tells them of a lost lease.
READ_WORLDS = [f"harbour-{number}" for number in range(3, 6)]
WORLDS = BUSY_WORLDS + READ_WORLDS
PATIENCE = 90
PAST_THE_LEASE = 9
# Each takes the place of a function in src/server/store/postgres/leases.sql.
EPOCH_TESTS = {"commits": "hold_epochs", "reads": "current_epochs"}


class Failure(Exception):
    pass


def wait_until(what: str, probe: Callable[[], object]) -> None:
    deadline = time.monotonic() + PATIENCE
    while not probe():
        if time.monotonic() > deadline:
            raise Failure(f"no progress: {what}")
        time.sleep(0.05)


class Node:
    def __init__(self, troupe: Path, host: Host, url: str, folder: Path) -> None:
        self.host = host
        self.log = folder / f"{host.address}.log"
        self.command = [*host.launcher, str(troupe.resolve()), "serve", "--db", url, "--host", host.address,
                        "--port", str(PORT), "--idle-seconds", "2"]
        self.start()

    def start(self) -> None:
        """One that cannot reach the database in time exits, and is started again as systemd would."""
        wait_until(f"the start of {self.host.address}", self.launch)

    def launch(self) -> bool:
        with self.log.open("a") as log:
            self.process = subprocess.Popen(self.command, stdout=subprocess.PIPE, stderr=log,
                                            env=os.environ | {"TROUPE_ADMIN_TOKEN": ADMIN})
        assert self.process.stdout
        with self.process.stdout as output:
            return bool(output.readline())

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()


class Trial:
    """Each fault is a method, which takes the node to strike and ends with all well again."""

    FAULTS = ["kill", "freeze", "cut_from_nodes", "cut_from_database", "cut_from_all", "restart_database",
              "crash_database", "drop_writer", "cut_writer", "patch", "restart_all"]

    def __init__(self, options: argparse.Namespace, stack: ExitStack, folder: Path) -> None:
        network = stack.enter_context(Network())
        self.database_host = network.add_host()
        self.postgres = stack.enter_context(
            Postgres(host=self.database_host.address, launcher=self.database_host.launcher))
        self.database = self.postgres.new_database()
        self.nodes: list[Node] = []
        for _ in range(3):
            self.nodes.append(Node(options.troupe, network.add_host(), self.postgres.url(self.database), folder))
            stack.callback(self.nodes[-1].kill)
        self.chance = random.Random(options.seed)
        self.history = History()
        self.recoveries: dict[str, list[float]] = defaultdict(list)
        self.violations: list[str] = []
        self.patches = 0
        self.admin = self.client(self.nodes[0], "", "admin")
        self.admin.insist("upload", "POST", "/v1/stories/default/versions", {"source": STORY})

    def client(self, home: Node, world: str, role: str) -> Client:
        return Client(self.history, [node.host.address for node in self.nodes], home.host.address, world,
                      f"{self.chance.random()} {role}")

    def start_clients(self) -> None:
        roles = [(self.client(node, world, "trader"), Client.trade) for world in BUSY_WORLDS for node in self.nodes]
        roles += [(self.client(node, world, "auditor"), Client.trade if node is trader else Client.audit)
                  for world, trader in zip(READ_WORLDS, self.nodes) for node in self.nodes]
        roles += [(self.client(self.nodes[0], world, "watcher"), Client.watch) for world in BUSY_WORLDS]
        roles.append((self.client(self.nodes[0], "", "napper"), Client.nap))
        for world in WORLDS:
            self.admin.insist("make", "PUT", f"/v1/worlds/{world}", {}, keyed=True)
        self.players = [(client, client.start(role)) for client, role in roles]
        self.await_play(self.nodes)
        for path in "/v1/events", f"/v1/worlds/{WORLDS[0]}/events":
            self.client(self.nodes[0], "", "follower").start(Client.follow, path)

    def await_play(self, nodes: list[Node], fault: str = "") -> None:
        """Waits until each world has answered a new trade or audit through each of these nodes."""
        start, seen = time.monotonic(), len(self.history.attempts)
        waiting = {(world, node.host.address) for world in WORLDS for node in nodes}
        last = start

        def playing() -> bool:
            nonlocal seen, last
            if self.history.surprises:
                raise Failure(f"surprise: {self.history.surprises[0]}")
            for each in self.history.attempts[seen:]:
                seen += 1
                counts = each.kind in ("trade", "audit") and not each.error and each.start > start
                if counts and (each.world, each.node) in waiting:
                    waiting.remove((each.world, each.node))
                    last = max(last, each.end)
            return not waiting

        wait_until(f"play after {fault or 'healing'}", playing)
        if fault:
            self.recoveries[fault].append(last - start)

    def others(self, node: Node) -> list[Node]:
        return [other for other in self.nodes if other is not node]

    def kill(self, node: Node) -> None:
        node.kill()
        self.await_play(self.others(node), "kill")
        node.start()

    def freeze(self, node: Node) -> None:
        thaw = time.monotonic() + PAST_THE_LEASE
        node.process.send_signal(signal.SIGSTOP)
        self.await_play(self.others(node), "freeze")
        time.sleep(max(thaw - time.monotonic(), 0))
        node.process.send_signal(signal.SIGCONT)

    def cut_from_nodes(self, node: Node) -> None:
        """Both sides have the database, so they take the worlds from each other while each believes it has them."""
        node.host.cut_off(other.host for other in self.others(node))
        self.await_play(self.nodes, "cut_from_nodes")
        self.await_play(self.nodes)
        node.host.reconnect()

    def cut_from_database(self, node: Node) -> None:
        node.host.cut_off([self.database_host])
        self.await_play(self.others(node), "cut_from_database")
        node.host.reconnect()

    def cut_from_all(self, node: Node) -> None:
        node.host.cut_off([self.database_host, *(other.host for other in self.others(node))])
        self.await_play(self.others(node), "cut_from_all")
        node.host.reconnect()

    def restart_database(self, _: Node, crash: bool = False) -> None:
        self.postgres.stop(crash)
        time.sleep(self.chance.choice([0, 0, 1, 4]))
        self.postgres.start()
        self.await_play(self.nodes, "crash_database" if crash else "restart_database")

    def crash_database(self, node: Node) -> None:
        self.restart_database(node, crash=True)

    def of_writer(self, node: Node, column: str) -> str:
        """Of the connection that it commits on."""
        return self.postgres.execute(f"SELECT {column} FROM pg_stat_activity WHERE client_addr = '{node.host.address}' "
                                     "AND application_name LIKE 'troupe node %' ORDER BY backend_start DESC LIMIT 1")

    def drop_writer(self, node: Node) -> None:
        self.of_writer(node, "pg_terminate_backend(pid)")
        self.await_play(self.nodes, "drop_writer")

    def cut_writer(self, node: Node) -> None:
        """As a firewall does when it forgets one connection."""
        node.host.cut_off_port(int(self.of_writer(node, "client_port")))
        self.await_play(self.nodes, "cut_writer")
        node.host.reconnect()

    def patch(self, node: Node) -> None:
        self.patches += 1
        self.admin.home = node.host.address
        edition = "very " * self.patches + "fine"
        source = STORY.replace("} bales.", f"}} {edition} bales.")
        version = self.admin.insist("upload", "POST", "/v1/stories/default/versions", {"source": source})["version"]
        self.admin.insist("activate", "POST", f"/v1/stories/default/versions/{version}/activate", {}, keyed=True)
        start = time.monotonic()
        self.await_play(self.nodes, "patch")
        for each in self.history.operations[:]:
            if each.kind == "trade" and each.start > start and edition not in each.answer["events"][0]["line"]:
                raise Failure(f"old story after version {version} was activated: {each}")

    def restart_all(self, _: Node) -> None:
        """A node that is down refuses connections, which a proxy takes as its cue to try the next."""
        start = time.monotonic()
        for node in self.nodes:
            node.process.terminate()
            if node.process.wait(PATIENCE) != 0:
                raise Failure(f"a node stopped with status {node.process.returncode}")
            node.start()
        self.await_play(self.nodes)
        self.violations += [f"failed request in a rolling restart: {each}" for each in self.history.attempts[:]
                            if each.start > start and each.error not in ("", "refused")]

    def strike(self, fault: str) -> None:
        """At a node that has one of the busy worlds."""
        time.sleep(self.chance.uniform(0, 0.5))
        owners = self.postgres.execute("SELECT address FROM leases JOIN nodes ON id = node WHERE name LIKE 'harbour%'",
                                       self.database)
        nodes = self.chance.sample(self.nodes, len(self.nodes))
        getattr(self, fault)(max(nodes, key=lambda node: node.host.address in owners))
        self.await_play(self.nodes)

    def check_answers(self) -> Iterator[str]:
        for world in WORLDS:
            yield from checks.no_stale_answer(self.history, world)
            yield from checks.nothing_twice(self.history, world)

    def check_what_is_stored(self) -> Iterator[str]:
        for client, _ in self.players:
            client.stopping.set()
        wait_until("the clients' last requests", lambda: not any(thread.is_alive() for _, thread in self.players))
        yield from self.history.surprises
        wait_until("the sleepers' waking", lambda: not self.postgres.rows("SELECT 1 FROM alarms", self.database))
        for world in sorted({each.world for each in self.history.operations} - {""}):
            yield from checks.exact_sums(self.history, world, self.final(world, "globals"))
        for world in BUSY_WORLDS:
            shelf = self.final(world, "globals")["shelf"]
            wait_until(f"only the shelf's handle in {world}", lambda: [shelf["id"]] == [
                handle["id"] for handle in self.final(world, "handles")["handles"]])
        for path, heard in self.history.streams.items():
            stored = list(events(self.admin.home, path, 0, 3))
            wait_until(f"the end of {path}", lambda: heard[-1][0] >= stored[-1][0])
            yield from checks.whole_stream(path, heard, stored)
            if path == "/v1/events":
                yield from checks.each_turn_once(self.history, stored)

    def final(self, world: str, path: str) -> Json:
        return self.admin.insist("final", "GET", f"/v1/worlds/{world}/{path}")

    def summary(self) -> Json:
        logged = "".join(node.log.read_text() for node in self.nodes)
        return {"answered": Counter(each.kind for each in self.history.operations if each.world),
                "failed_sendings": Counter(each.error for each in self.history.attempts if each.error),
                "commits_looked_up": logged.count('"commit_looked_up"'), "failed_starts": logged.count("\ntroupe: "),
                "seconds_until_play": {
                    fault: {"median": round(statistics.median(times), 2), "most": round(max(times), 2)}
                    for fault, times in sorted(self.recoveries.items())}}


def run(options: argparse.Namespace, folder: Path) -> list[str]:
    with ExitStack() as stack:
        trial = Trial(options, stack, folder)
        if options.without_epoch_test:
            trial.postgres.execute(f"CREATE OR REPLACE FUNCTION {EPOCH_TESTS[options.without_epoch_test]}(wanted "
                                   "bigint[]) RETURNS SETOF bigint LANGUAGE sql AS 'SELECT unnest(wanted)'",
                                   trial.database)
        kinds = options.only or Trial.FAULTS
        faults = [kinds[number % len(kinds)] for number in range(options.faults)]
        trial.chance.shuffle(faults)
        violations = trial.violations
        try:
            trial.start_clients()
            for number, fault in enumerate(faults, 1):
                print(f"{number} {fault}", file=sys.stderr, flush=True)
                trial.strike(fault)
                if options.without_epoch_test and any(trial.check_answers()):
                    raise Failure(f"stopped after {number} faults")
            violations += trial.check_what_is_stored()
        except Failure as failure:
            violations.append(str(failure))
        violations[:0] = trial.check_answers()
        print(json.dumps(trial.summary() | {"violations": len(violations), "first": violations[:10]}, indent=1))
        shutil.copy(trial.postgres.folder / "log", folder / "postgres.log")
    return violations


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("troupe", type=Path, help="the program")
    parser.add_argument("--faults", type=int, default=len(Trial.FAULTS), help="how many; each kind comes equally often")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--only", choices=Trial.FAULTS, action="append", help="a kind of fault")
    parser.add_argument("--without-epoch-test", choices=EPOCH_TESTS,
                        help="remove it for these, and exit with 0 only if an answer is then stale or doubled")
    options = parser.parse_args()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    folder = Path(tempfile.mkdtemp(prefix="troupe-faults-"))
    violations = run(options, folder)
    if options.without_epoch_test:
        passed = any(each.startswith(("stale", "doubled")) for each in violations)
    else:
        passed = not violations
    if not passed:
        raise SystemExit(f"It failed. The logs are in {folder}.")
    shutil.rmtree(folder)


if __name__ == "__main__":
    main()
