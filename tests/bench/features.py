"""Times each feature through each interface, small and at ten times the size, beside the fastest peer."""

import os
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import stories
from report import NOTHING, Report, duration, times
from rig import HERE, Rig, output_of, seconds_to_run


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
    Feature("A turn of {} lines", 10, stories.lines),
    Feature("{} lines with glue, tags and values", 10, stories.tagged_lines),
    Feature("The same {}, by line", 10, stories.tagged_lines, "lines"),
    Feature("{} choices", 10, stories.choices),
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
    Feature("Save and restore a flow of {} variables", 100, stories.variables, "save"),
    Feature("Save a world of {} flows", 1000, stories.small, "save-world", peers=False),
    Feature("Load a world of {} flows", 1000, stories.small, "load-world", peers=False),
    Feature("Reload the story under {} flows", 100, stories.small, "reload-world", peers=False),
]
PEER_PATIENCE = 3.5  # Seconds.
LIBRARY_FLOW_BYTES = 128 << 20  # The other interfaces allow this much, and the server less by default.
PLAYING = ("play", "lines", "share", "observe", "bind", "interrupt")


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
        self.source, self.compiled = self.folder / "story.ink", self.folder / "story.json"
        self.source.write_text(feature.story(size))
        output_of(rig.troupe, "compile", self.source, "-o", self.compiled)
        self.story = self.source if self.job == "compile" else self.compiled
        self.direct = rig.job("direct", self.job, self.story, 1 if self.job in PLAYING else size)

    def turns_in(self, seconds: float) -> int:
        return max(3, round(seconds / self.direct))

    def runtime(self, interface: str) -> float | None:
        if self.job == "compile":
            return None
        flows = self.size if self.job not in PLAYING else 128 if self.direct < 100e-6 else 4
        return self.rig.job(interface, self.job, self.story, flows)

    def command(self) -> float | None:
        play = (self.rig.troupe, "play", self.story, "--json")
        if self.job == "load":
            return seconds_to_run(*play)
        if self.job == "compile":
            return seconds_to_run(self.rig.troupe, "compile", self.source, "-o", self.folder / "again.json")
        if self.job == "save":
            save = self.folder / "save.json"
            output_of(*play, "--save", save)
            return seconds_to_run(*play, "--load", save, "--save", save)
        if self.job not in ("play", "lines"):
            return None
        picks, turns = self.folder / "picks", self.turns_in(0.01)
        picks.write_text("1\n" * turns)
        flags = ["--by-line"] if self.job == "lines" else []
        return (seconds_to_run(*play, *flags, stdin=picks) - seconds_to_run(*play, *flags)) / turns

    def http(self) -> float | None:
        if self.job not in ("load", "play", "share", "worlds", "wake", "save", "reload-world"):
            return None
        harness = server_harness(self.rig)
        start = time.perf_counter()
        server = harness.Server(self.folder, "--scope", "globals" if self.job == "share" else "isolated",
                                "--max-flow-bytes", str(LIBRARY_FLOW_BYTES))
        try:
            turn = server.create()
            return time.perf_counter() - start if self.job == "load" else self.requests(harness, server, turn)
        finally:
            server.stop()

    def requests(self, harness: Any, server: Any, turn: Any) -> float:
        if self.job == "worlds":
            return least_seconds(lambda: [server.ok("POST", f"/v1/worlds/w{n}/flows", {}) for n in range(self.size)], 1)
        if self.job == "save":
            path = harness.path_of(turn, "/save")
            return least_seconds(lambda: server.ok("PUT", path, {"save": server.ok("GET", path)}), 10)
        if self.job in PLAYING:
            return least_seconds(lambda: turn.update(server.choose(turn, 1)), 10)
        for _ in range(self.size - 1):
            server.create()
        edits = iter(range(1, 4))

        def swap() -> None:
            self.source.write_text(f"{self.source.read_text()}Edit {next(edits)}.\n")
            server.ok("POST", "/v1/story", {})

        if self.job == "reload-world":
            return least_seconds(swap, 3)
        stream = harness.Listener(server.port, "/v1/worlds/w/events")
        stream.next("ready")

        def ring() -> None:
            server.ok("PATCH", harness.GLOBALS, {"variables": {"bell": next(edits)}})
            for _ in range(self.size):
                stream.next("turn")

        return least_seconds(ring, 3)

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


def server_harness(rig: Rig) -> Any:
    """The client that the server's tests use. It reads the command's path as it is imported."""
    os.environ["TROUPE"] = str(rig.troupe)
    sys.path.append(str(HERE.parent / "server"))
    import harness

    return harness


def features(rig: Rig, report: Report) -> None:
    rows, leads = [], {}
    for feature in FEATURES:
        if rig.only not in feature.label:
            continue
        for size in (feature.size, feature.size * 10):
            label = feature.label.format(f"{size:,}")
            trial = Trial(rig, feature, size)
            figures = [trial.direct, trial.runtime("actors"), trial.runtime("ticks"), trial.command(), trial.http()]
            rows.append([label, *(duration(figure) if figure else NOTHING for figure in figures), NOTHING, NOTHING])
            if peers := trial.peers():
                fastest = min(peers, key=peers.__getitem__)
                leads[label] = peers[fastest] / trial.direct
                rows[-1][-2:] = f"{duration(peers[fastest])} ({fastest})", times(leads[label])
            print(*rows[-1], sep="  ", file=sys.stderr)
    report.table(["Job", "Direct", "Actors", "Ticks", "Command", "HTTP", "Fastest peer", "Peer ÷ direct"], rows)
    if leads:
        worst = min(leads, key=leads.__getitem__)
        report.at_least(f"The least lead over a peer: {worst}", leads[worst], 2)
