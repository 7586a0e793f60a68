"""The table that leads the page: the jobs that users care about, in one short run."""

import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import stories
from report import NOTHING, Report, duration, number, times
from rig import Json, Rig, rate

ROUNDS = 4  # The two sides of a comparison take turns, and the best of each counts.
FLOWS = 1000  # In a world whose second thread is measured.


@dataclass
class Way:
    """One way to play a story through `troupe bench`."""

    label: str
    flags: tuple[object, ...]
    needed: float  # Times brink.
    turns: int = 100
    least_plays: int = 1


WAYS = [
    Way("Direct", ("--direct",), 10),
    Way("Direct, reusing a turn", ("--direct", "--reuse-turn"), 15),
    Way("One thread calls `get()` on each step", ("--get",), 4),
    Way("10,000 actors", ("--flows", 10_000), 8, least_plays=10_000),
    Way("A world for each play of three turns", ("--world-each", "--flows", 100), 3, turns=3, least_plays=5000),
]


@dataclass
class Row:
    job: str
    ours: str
    against: str
    ratio: float | None  # Nothing if the peer was not given, or cannot do the job.
    needed: float


def playing(rig: Rig, story: Path) -> list[Row]:
    """Each way to play a story, beside brink on the same plays."""
    def run(way: Way, plays: int, runs: int = 1) -> Json:
        return rig.bench(story, plays, way.turns, *way.flags, "--scope", "isolated", "--threads", 2, runs=runs)

    def brink(turns: int, plays: int) -> float | None:
        peer = rig.peer("brink", story, plays, turns) if "brink" in rig.peers else None
        return rate(peer) if peer else None

    # As many plays as take direct play a twentieth of a second. brink makes a tenth of those, several times.
    plays = {way.turns: max(100, round(100 * 0.05 / run(Way("", ("--direct",), 0, way.turns), 100, 2)["seconds"]))
             for way in WAYS}
    ours = [0.0] * len(WAYS)
    theirs = dict.fromkeys(plays, 0.0)
    for _ in range(ROUNDS):
        theirs = {turns: max(best, brink(turns, plays[turns] // 10) or 0) for turns, best in theirs.items()}
        ours = [max(best, rate(run(way, max(plays[way.turns], way.least_plays), 2)))
                for way, best in zip(WAYS, ours)]
    return [Row(way.label, f"{number(own)} turns/s", f"brink, {number(peer)}" if peer else NOTHING,
                own / peer if peer else None, way.needed)
            for way, own in zip(WAYS, ours) for peer in [theirs[way.turns]]]


def two_and_one(rate_with: Callable[[int], float]) -> tuple[float, float]:
    rounds = [(rate_with(2), rate_with(1)) for _ in range(ROUNDS + 1)]
    return max(two for two, _ in rounds), max(one for _, one in rounds)


def second_thread(job: str, on: Callable[[int], Json], plays: int, needed: float) -> Row:
    """`on` makes some plays on so many threads, in which each pick adds one to a World variable."""
    def checked_rate(threads: int) -> float:
        run = on(threads)
        counted = run["globals"]["trades"] if "trades" in run["globals"] else sum(run["globals"].values())
        if counted != run["turns"] - plays:
            sys.exit(f"{job}: a write was lost on {threads} threads")
        return rate(run)

    two, one = two_and_one(checked_rate)
    return Row(job, f"{number(two)} turns/s", f"one thread, {number(one)}", two / one, needed)


def shared_actors(rig: Rig, job: str, story: Path, plays: int, turns: int, needed: float) -> Row:
    def on(threads: int) -> Json:
        return rig.bench(story, plays, turns, "--flows", FLOWS, "--threads", threads, "--scope", "globals", runs=1)

    return second_thread(job, on, plays, needed)


def shared_ticks(rig: Rig, job: str, story: Path, ticks: int, needed: float) -> Row:
    """Every run must end with the same variables and have said the same text, on one thread or on two."""
    runs = []

    def on(threads: int) -> Json:
        runs.append(rig.program("lockstep_bench", story, FLOWS, ticks, threads))
        for result in "globals", "text_hash":
            if runs[-1][result] != runs[0][result]:
                sys.exit(f"{job}: {result} was {runs[0][result]}, and then {runs[-1][result]} on {threads} threads")
        return runs[-1]

    return second_thread(job, on, FLOWS, needed)


def second_process(rig: Rig, story: Path, plays: int, turns: int) -> list[str]:
    """What a second core is worth on this machine, when nothing is shared."""
    def together(processes: int) -> float:
        with ThreadPoolExecutor(processes) as pool:
            runs = [pool.submit(rig.bench, story, plays, turns, "--direct", runs=1) for _ in range(processes)]
        return sum(rate(run.result()) for run in runs)

    two, one = two_and_one(together)
    return ["For scale: two processes that share nothing (guilds)", f"{number(two)} turns/s",
            f"one process, {number(one)}", times(two / one), NOTHING, NOTHING]


def timed(job: str, seconds: float, peers: dict[str, float], needed: float) -> Row:
    """Against the fastest of some peers."""
    if not peers:
        return Row(job, duration(seconds), NOTHING, None, needed)
    name = min(peers, key=peers.__getitem__)
    return Row(job, duration(seconds), f"{name}, {duration(peers[name])}", peers[name] / seconds, needed)


def against_reference(rig: Rig, label: str, job: str, story: Path) -> Row:
    ours = rig.job("direct", job, story)
    peer = rig.peer("C#", story, 1, 1, job) if "C#" in rig.peers else None
    return timed(label, min(ours, rig.job("direct", job, story)), {"C#": peer["seconds"]} if peer else {}, 2)


def small_step(rig: Rig, label: str, job: str, source: str, turns: int, steps: int) -> Row:
    """A story that takes `steps` steps for each turn, as 128 actors."""
    story = rig.compiled(rig.scratch / f"{job}.ink", source)
    peers = {name: seconds / turns / steps for name, seconds in rig.peer_seconds(story, 1, turns, "play").items()}
    return timed(label, rig.job("actors", job, story, 128) / steps, peers, 1.2)


def jobs(rig: Rig, report: Report) -> None:
    intercept, guilds = rig.story("intercept"), rig.story("guilds", ".ink")
    threaded = [
        shared_actors(rig, "One world, two threads, mostly different variables (guilds)", guilds, 1000, 25, 1.6),
        shared_ticks(rig, "Ticks of one world, two threads, with the same result (guilds)", guilds, 25, 1.6),
        shared_actors(rig, "One world, two threads, the same variables (market)", rig.story("market"), 5000, 50, 1),
    ]
    rows = playing(rig, intercept) + threaded + [
        small_step(rig, "A step of one line, as actors", "lines", stories.tagged_lines(100), 50, 100),
        small_step(rig, "A step of ten World writes, as actors", "share", stories.few_of_many_variables(1000), 2000, 1),
        against_reference(rig, "Load the JSON", "load", intercept),
        against_reference(rig, "Save and restore a flow of 1,000 variables", "save",
                          rig.compiled(rig.scratch / "variables.ink", stories.variables(1000))),
    ]
    cells = [[row.job, row.ours, row.against, times(row.ratio) if row.ratio else NOTHING, f"{row.needed:g}×",
              report.verdict(row.ratio >= row.needed) if row.ratio else NOTHING] for row in rows]
    cells.insert(len(WAYS) + len(threaded), second_process(rig, guilds, 1000, 25))
    parked = rig.parked_bytes(100_000)
    cells.append(["A parked flow, with its actor", f"{number(parked)} bytes", NOTHING, NOTHING, "2,500 bytes",
                  report.verdict(parked <= 2500)])
    report.table(["Job", "Troupe", "Against", "Lead", "Target", "Met"], cells)
    if rig.held_out:
        report.table(["Times brink, on other games", *(f"{way.label} ({way.needed:g}×)" for way in WAYS)],
                     [[story.stem, *(lead(report, row) for row in playing(rig, story))] for story in rig.held_out])


def lead(report: Report, row: Row) -> str:
    """A lead that misses its target is bold."""
    if row.ratio is None:
        return NOTHING
    return times(row.ratio) if report.check(row.ratio >= row.needed) else f"**{times(row.ratio)}**"
