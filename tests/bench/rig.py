"""Runs Troupe's programs and its peers, and reads the JSON that they print."""

import json
import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Json = Any

HERE = Path(__file__).resolve().parent


def output_of(*command: object, timeout: float = 900, check: bool = True) -> str:
    return subprocess.run(list(map(str, command)), check=check, stdin=subprocess.DEVNULL, capture_output=True,
                          text=True, timeout=timeout).stdout


def seconds_to_run(*command: object, stdin: Path = Path(os.devnull)) -> float:
    """The least of three runs, from the start of the process to its end."""
    times = []
    for _ in range(3):
        with stdin.open() as given:
            start = time.perf_counter()
            subprocess.run(list(map(str, command)), check=True, stdin=given, stdout=subprocess.DEVNULL)
            times.append(time.perf_counter() - start)
    return min(times)


def rate(run: Json) -> float:
    return run["turns"] / run["seconds"]


@dataclass
class Rig:
    programs: Path
    scratch: Path
    stories: Path
    published: list[Path]
    held_out: list[Path]  # Published stories that nobody tunes to.
    peers: dict[str, list[str]]
    only: str  # What the label of a feature must contain.

    @property
    def troupe(self) -> Path:
        return self.programs / "troupe"

    def story(self, name: str, suffix: str = ".json") -> Path:
        for pattern in (f"{name}{suffix}", f"{name}/story{suffix}"):
            if found := sorted(self.stories.rglob(pattern)):
                return found[0]
        sys.exit(f"{self.stories} holds neither {name}{suffix} nor {name}/story{suffix}")

    def compiled(self, path: Path, source: str) -> Path:
        """Writes a story to that path, and gives its JSON."""
        path.write_text(source)
        output_of(self.troupe, "compile", path, "-o", path.with_suffix(".json"))
        return path.with_suffix(".json")

    def program(self, name: str, *arguments: object) -> Json:
        return json.loads(output_of(self.programs / name, *arguments))

    def bench(self, story: Path, plays: int, turns: int, *flags: object, runs: int = 5) -> Json:
        """The fastest run of `troupe bench`. Only a published story may end a play with an error."""
        command = (self.troupe, "bench", story, "--json", "--plays", plays, "--turns", turns, *flags)
        sound = story not in self.published + self.held_out
        return max((json.loads(output_of(*command, check=sound)) for _ in range(runs)), key=rate)

    def job(self, interface: str, job: str, story: Path, size: int = 1) -> float:
        """Seconds for one turn, or for the whole of any other job."""
        runs = self.program("features_bench", interface, job, story, size, "--benchmark_format=json")["benchmarks"]
        return min(run["real_time"] / run["units"] for run in runs if run["run_type"] == "iteration") / 1e9

    def peer(self, name: str, story: Path, plays: int, turns: int, job: str = "play",
             patience: float = 10) -> Json | None:
        """Nothing if the peer lacks the job, fails at it or takes too long."""
        try:
            return json.loads(output_of(*self.peers[name], story, plays, turns, job, timeout=patience))
        except subprocess.SubprocessError:
            return None

    def peer_seconds(self, story: Path, plays: int, turns: int, job: str, patience: float = 10) -> dict[str, float]:
        runs = {name: self.peer(name, story, plays, turns, job, patience) for name in self.peers}
        return {name: run["seconds"] for name, run in runs.items() if run and run.get("turns") in (None, plays * turns)}

    def peer_rates(self, story: Path, plays: int, turns: int) -> dict[str, float]:
        """Turns a second. A slow peer makes a tenth of the plays, and one that plays other turns is left out."""
        few = max(plays // 10, 1)
        expected = self.bench(story, few, turns, "--direct", "--scope", "isolated", runs=1)["turns"]
        rates = {}
        for name in self.peers:
            run = self.peer(name, story, few, turns)
            # A peer with random numbers of its own takes other ways through a story, of about the same length.
            if run and abs(run["turns"] / expected - 1) < 0.2:
                full = self.peer(name, story, plays, turns) if run["seconds"] < 0.05 else None
                rates[name] = rate(full or run)
        return rates

    def parked_bytes(self, flows: int) -> float:
        """The growth in peak memory for each flow of intercept that is parked after ten turns."""
        command = ("bench", self.story("intercept"), "--plays", 1, "--threads", 2, "--scope", "isolated",
                   "--idle-turns", 10)
        return (self.peak_bytes(*command, "--idle", flows) - self.peak_bytes(*command)) / flows

    def peak_bytes(self, *arguments: object) -> int:
        """The most resident memory that a run of the troupe command had."""
        child = subprocess.Popen([self.troupe, *map(str, arguments)], stdout=subprocess.DEVNULL)
        _, child.returncode, usage = os.wait4(child.pid, 0)
        if child.returncode != 0:
            raise subprocess.CalledProcessError(child.returncode, child.args)
        return usage.ru_maxrss * 1024
