"""Times each feature through each interface, small and at ten times the size, beside the fastest peer."""

import itertools
import json
import os
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import stories
from report import NOTHING, Report, duration, times
from rig import HERE, Json, Rig, output_of, seconds_to_run

sys.path.append(str(HERE.parent / "cluster"))
from postgres import Postgres  # noqa: E402


@dataclass
class Feature:
    label: str  # With {} for the size.
    size: int
    story: Callable[[int], str]
    job: str = "play"
    peers: bool = True


FEATURES = [
    Feature("Start-up, {} knots", 100, stories.knots, "load"),
    Feature("Compile {} knots", 100, stories.knots, "compile"),
    Feature("Check a story of {} knots", 100, stories.corridor, "check", peers=False),
    Feature("Load the catalog of {} knots", 100, stories.knots, "catalog", peers=False),
    Feature("A turn of {} lines", 10, stories.lines),
    Feature("{} lines with glue, tags and values", 10, stories.tagged_lines),
    Feature("The same {}, by line", 10, stories.tagged_lines, "lines"),
    Feature("{} translated lines", 10, stories.lines, "translate", peers=False),
    Feature("{} translated lines with glue, tags and values", 10, stories.tagged_lines, "translate", peers=False),
    Feature("{} lines, each with a cue", 10, stories.cues, "cue", peers=False),
    Feature("{} choices", 10, stories.choices),
    Feature("{} translated choices", 10, stories.choices, "translate", peers=False),
    Feature("{} choices with a time limit", 10, stories.timed_choices, peers=False),
    Feature("{} choices, whose World guard changes", 10, stories.guarded_choices, "share"),
    Feature("Interrupt an offer of {} choices", 10, stories.interrupted_choices, "interrupt", peers=False),
    Feature("{} threads and tunnels", 10, stories.threads),
    Feature("Recursion {} deep", 100, stories.calls),
    Feature("{} shuffles and random numbers", 10, stories.random_numbers),
    Feature("Set operations on a list of {}", 200, stories.list_algebra),
    Feature("Take each item of a list of {}", 100, stories.list_walk),
    Feature("A string of {} pieces", 1000, stories.long_string),
    Feature("Fill and read an array of {}", 1000, stories.array, peers=False),
    Feature("Fill and read a map of {}", 1000, stories.mapping, peers=False),
    Feature("Replace one of {} handles in a World array", 1000, stories.handle_array, "share", peers=False),
    Feature("Write all of {} variables", 1000, stories.variables),
    Feature("Write 10 of {} World variables", 1000, stories.few_of_many_variables, "share"),
    Feature("{} observed changes", 10, stories.variables, "observe"),
    Feature("{} calls to a binding", 100, stories.bindings, "bind"),
    Feature("{} worlds, a turn in each", 100, stories.small, "worlds"),
    Feature("{} flows mint, end and are collected", 1000, stories.timer, "collect", peers=False),
    Feature("Wake {} sleepers", 100, stories.sleeper, "wake", peers=False),
    Feature("{} offers expire", 100, stories.expiring_offer, "wake", peers=False),
    Feature("Save and restore a flow of {} variables", 100, stories.variables, "save"),
    Feature("Load a flow that has seen {} knots into a patch", 100, stories.tour, "patch", peers=False),
    Feature("Save a world of {} flows", 1000, stories.small, "save-world", peers=False),
    Feature("Load a world of {} flows", 1000, stories.small, "load-world", peers=False),
    Feature("Load a world of {} flows into a patch", 100, lambda _: stories.tour(10), "patch-world", peers=False),
    Feature("Reload the story under {} flows", 100, stories.small, "reload-world", peers=False),
]
PEER_PATIENCE = 3.5  # Seconds.
LIBRARY_FLOW_BYTES = 128 << 20  # The other interfaces allow this much, and the server less by default.
SETUP_CONNECTIONS = 16  # Flows that are made side by side share their syncs.
PLAYING = ("play", "lines", "share", "observe", "bind", "interrupt", "translate", "cue")
WORLDLESS = ("compile", "check", "catalog")  # Jobs in which a runtime has no part.
UNSERVED = ("compile", "lines", "observe", "bind", "collect")


def least_seconds(work: Callable[[], object], runs: int) -> float:
    def once() -> float:
        start = time.perf_counter()
        work()
        return time.perf_counter() - start

    return min(once() for _ in range(runs))


class Trial:
    """One feature at one size. Each method gives seconds, or nothing if its interface lacks the job."""

    def __init__(self, rig: Rig, feature: Feature, size: int) -> None:
        self.rig, self.feature, self.job, self.size = rig, feature, feature.job, size
        self.folder = Path(tempfile.mkdtemp(dir=rig.scratch))
        self.text = feature.story(size)
        self.source, self.catalog = self.folder / "story.ink", self.folder / "french.xlf"
        compiled = rig.compiled(self.source, self.text)
        self.story = self.source if self.job == "compile" else compiled
        if self.job in ("translate", "catalog"):
            output_of(rig.troupe, "strings", self.source, "-o", self.catalog, "--language", "fr", "--pseudo")
        if self.job in ("patch", "patch-world"):
            self.patched = rig.compiled(self.folder / "patched.ink", stories.patched(self.text))
        self.direct = rig.job("direct", self.job, self.story, 1 if self.job in PLAYING else size)

    def turns_in(self, seconds: float) -> int:
        return max(3, round(seconds / self.direct))

    def in_c(self) -> float | None:
        if self.job == "check":
            return None
        return self.rig.job("c", self.job, self.story, 1 if self.job in PLAYING else self.size)

    def runtime(self, interface: str) -> float | None:
        if self.job in WORLDLESS:
            return None
        flows = self.size if self.job not in PLAYING else 128 if self.direct < 100e-6 else 4
        return self.rig.job(interface, self.job, self.story, flows)

    def command(self) -> float | None:
        troupe, save = self.rig.troupe, self.folder / "save.json"
        play = (troupe, "play", self.story, "--json")
        if self.job in ("save", "patch"):
            output_of(*play, "--save", save)
        match self.job:
            case "load":
                return seconds_to_run(*play)
            case "catalog":
                return seconds_to_run(*play, "--locale", self.catalog)
            case "compile":
                return seconds_to_run(troupe, "compile", self.source, "-o", self.folder / "again.json")
            case "check":
                return seconds_to_run(troupe, "check", self.story, "--json", "--threads", 1)
            case "save":
                return seconds_to_run(*play, "--load", save, "--save", save)
            case "patch":
                return seconds_to_run(troupe, "play", self.patched, "--json", "--load", save)
            case "play" | "cue":
                return self.command_turn(*play)
            case "lines":
                return self.command_turn(*play, "--by-line")
            case "translate":
                return self.command_turn(*play, "--locale", self.catalog)
        return None

    def command_turn(self, *play: object) -> float:
        picks, turns = self.folder / "picks", self.turns_in(0.01)
        picks.write_text("1\n" * turns)
        return (seconds_to_run(*play, stdin=picks) - seconds_to_run(*play)) / turns

    def http(self, postgres: Postgres | None = None) -> float | None:
        """On a new database in that server, or else on SQLite."""
        if self.job in UNSERVED:
            return None
        with closing(ServedTrial(self, postgres.url(postgres.new_database()) if postgres else "troupe.db")) as served:
            return served.seconds()

    def peers(self) -> dict[str, float]:
        """Peers always step by line, share nothing, and make a world by starting a story afresh."""
        if not self.feature.peers:
            return {}
        if self.job not in PLAYING:
            plays, job = (self.size, "play") if self.job == "worlds" else (1, self.job)
            return self.rig.peer_seconds(self.story, plays, 1, job, PEER_PATIENCE)
        turns = self.turns_in(0.0005)
        job = self.job if self.job in ("observe", "bind") else "play"
        totals = self.rig.peer_seconds(self.story, 1, turns, job, PEER_PATIENCE)
        return {name: seconds / turns for name, seconds in totals.items()}


class ServedTrial:
    """A trial's story on a server of its own, with one flow."""

    def __init__(self, trial: Trial, database: str) -> None:
        self.trial, self.harness = trial, server_harness(trial.rig)
        self.serials = itertools.count(1)
        flags = {"share": ["--scope", "globals"], "cue": ["--cue", "sound"],
                 "translate": ["--locale", str(trial.catalog)]}.get(trial.job, [])
        trial.source.write_text(trial.text)
        self.launch = time.perf_counter()
        self.server = self.harness.Server(trial.folder, *flags, "--max-flow-bytes", str(LIBRARY_FLOW_BYTES),
                                          database=database)

    def close(self) -> None:
        self.server.stop()

    def seconds(self) -> float:
        job, ok = self.trial.job, self.server.ok
        turn = self.server.create(language="fr") if job == "translate" else self.server.create()
        match job:
            case "load":
                return time.perf_counter() - self.launch
            case "check":
                return least_seconds(self.check, 3)
            case "catalog":
                return self.upload_catalog()
            case "worlds":
                worlds = range(self.trial.size)
                return least_seconds(lambda: [ok("POST", f"/v1/worlds/w{n}/flows", {}) for n in worlds], 1)
            case "save" | "patch":
                return self.keep_flow(self.harness.path_of(turn, "/save"))
            case "interrupt":
                path = self.harness.path_of(turn, "/interrupt")
                return least_seconds(lambda: ok("POST", path, {"knot": "aside"}), 10)
            case "translate":
                assert not self.harness.choices(turn)[0].isascii(), "a choice lacks the accents of its translation"
        if job in PLAYING:
            return least_seconds(lambda: turn.update(self.server.choose(turn, 1)), 10)
        self.add_flows(self.trial.size - 1)
        return self.wake() if job == "wake" else self.keep_world()

    def check(self) -> None:
        report = self.server.ok("POST", f"{self.harness.STORY}/versions/1/check", {"seconds": 30})
        assert report["exhaustive"] and not report["findings"], "the check did not clear the story"

    def upload_catalog(self) -> float:
        """Each upload differs, or the server would find that it has that version already."""
        name, text = self.trial.catalog.name, self.trial.catalog.read_text()
        return least_seconds(lambda: self.server.ok("POST", f"{self.harness.STORY}/versions",
                                                    {"translations": {name: text + "\n" * next(self.serials)}}), 3)

    def swap_story(self, text: str) -> None:
        self.trial.source.write_text(text)
        self.server.ok("POST", "/v1/story", {})

    def keep_flow(self, path: str) -> float:
        ok = self.server.ok
        if self.trial.job == "save":
            return least_seconds(lambda: ok("PUT", path, {"save": ok("GET", path)}), 10)
        save = ok("GET", path)
        self.swap_story(stories.patched(self.trial.text))
        return least_seconds(lambda: ok("PUT", path, {"save": save}), 10)

    def add_flows(self, count: int) -> None:
        def add(share: int) -> None:
            client = self.harness.Client(self.server.port)
            with closing(client.connection):
                for _ in range(share, count, SETUP_CONNECTIONS):
                    client.create()

        with ThreadPoolExecutor(SETUP_CONNECTIONS) as pool:
            list(pool.map(add, range(SETUP_CONNECTIONS)))

    def wake(self) -> float:
        stream = self.harness.Listener(self.server.port, f"{self.harness.WORLD}/events")
        stream.next("ready")

        def ring() -> None:
            self.server.ok("PATCH", self.harness.GLOBALS, {"variables": {"bell": next(self.serials)}})
            for _ in range(self.trial.size):
                stream.next("turn")

        return least_seconds(ring, 3)

    def keep_world(self) -> float:
        """An import makes a new world, so each has a name of its own."""
        job, text, path = self.trial.job, self.trial.text, f"{self.harness.WORLD}/save"
        if job == "reload-world":
            return least_seconds(lambda: self.swap_story(f"{text}Edit {next(self.serials)}.\n"), 3)
        if job == "save-world":
            return least_seconds(lambda: self.server.ok("GET", path), 3)
        request: Json = {"save": self.server.ok("GET", path)}
        if job == "patch-world":
            self.swap_story(stories.patched(text))
            request["version"] = 2
        body = json.dumps(request).encode()
        return least_seconds(lambda: self.server.ok("PUT", f"/v1/worlds/w{next(self.serials)}/save", body), 3)


def server_harness(rig: Rig) -> Any:
    """The client that the server's tests use. It reads the command's path as it is imported."""
    os.environ["TROUPE"] = str(rig.troupe)
    sys.path.append(str(HERE.parent / "server"))
    import harness

    return harness


def cells(*figures: float | None) -> list[str]:
    return [duration(figure) if figure else NOTHING for figure in figures]


def features(rig: Rig, report: Report) -> None:
    linked, apart, leads = [], [], {}
    with Postgres() as postgres:
        for feature, scale in itertools.product(FEATURES, (1, 10)):
            if rig.only not in feature.label:
                continue
            label = feature.label.format(f"{feature.size * scale:,}")
            trial = Trial(rig, feature, feature.size * scale)
            library = cells(trial.direct, trial.in_c(), trial.runtime("actors"), trial.runtime("ticks"))
            against = [NOTHING, NOTHING]
            if peers := trial.peers():
                fastest = min(peers, key=peers.__getitem__)
                leads[label] = peers[fastest] / trial.direct
                against = [f"{duration(peers[fastest])} ({fastest})", times(leads[label])]
            linked.append([label, *library, *against])
            if any(others := (trial.command(), trial.http(), trial.http(postgres))):
                apart.append([label, *cells(*others)])
            print(*linked[-1], *cells(*others), sep="  ", file=sys.stderr)
    report.table(["Job", "Direct", "C", "Actors", "Ticks", "Fastest peer", "Peer ÷ direct"], linked)
    report.table(["Job", "Command", "HTTP on SQLite", "HTTP on PostgreSQL"], apart)
    if leads:
        worst = min(leads, key=leads.__getitem__)
        report.at_least(f"The least lead over a peer: {worst}", leads[worst], 2)
