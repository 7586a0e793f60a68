"""The sections that hold Troupe to its speed targets."""

import json
import sys

from report import NOTHING, Report, duration, number, times
from rig import HERE, Json, Rig, output_of, rate

DIRECT = ("--direct", "--scope", "isolated")
ACTORS = ("--flows", 10_000, "--threads", 2)
TURNS = 100


def turns(rig: Rig, report: Report) -> None:
    # The plays that one thread makes, and those that 10,000 actors make with their most turns.
    work = {"intercept": (2000, 30_000, TURNS), "hanoi": (200, 10_000, 30), "crucible": (10, 0, 0),
            "market": (1000, 10_000, TURNS)}
    for name, (plays, actor_plays, actor_turns) in work.items():
        story = rig.story(name)
        rates = report.bars[name] = rig.peer_rates(story, plays, TURNS)
        fastest = max(rates, key=rates.__getitem__)
        rates["Troupe, direct"] = rate(rig.bench(story, plays, TURNS, *DIRECT, runs=9))
        if name != "market":
            report.at_least(f"{name}, direct, against {fastest}", rates["Troupe, direct"] / rates[fastest], 5)
        if not actor_plays:
            continue
        scope = "globals" if name == "market" else "isolated"
        run = rig.bench(story, actor_plays, actor_turns, *ACTORS, "--scope", scope, runs=3)
        rates["Troupe, actors"] = rate(run)
        if name == "intercept":
            report.at_least(f"intercept, actors, against {fastest}", rate(run) / rates[fastest], 3)
        if name == "market":
            report.at_least(f"market, actors in one world, against {fastest} unshared", rate(run) / rates[fastest], 1.5)
            lost = run["turns"] - actor_plays - run["globals"]["trades"]
            broken = run["globals"]["broken"]
            report.target("market, trades lost and sums broken", f"{lost} and {broken}", "none", lost == broken == 0)
    runtimes = ["Troupe, direct", "Troupe, actors", *rig.peers]
    report.table(["Turns a second", *runtimes],
                 [[name, *(number(rates[runtime]) if runtime in rates else NOTHING for runtime in runtimes)]
                  for name, rates in report.bars.items()])


def published(rig: Rig, report: Report) -> None:
    rows, direct_ratios, actor_ratios = [], [], []
    for story in rig.published:
        trial = rig.bench(story, 20, TURNS, *DIRECT, runs=2)
        plays = max(20, round(20 * 0.015 / trial["seconds"]))
        peers = rig.peer_rates(story, plays, TURNS)
        fastest = max(peers, key=peers.__getitem__)
        direct = rate(rig.bench(story, plays, TURNS, *DIRECT))
        actors = rate(rig.bench(story, plays * 8, TURNS, "--threads", 2, "--scope", "isolated", runs=3))
        direct_ratios.append(direct / peers[fastest])
        actor_ratios.append(actors / peers[fastest])
        rows.append([story.stem, number(direct), number(actors), f"{number(peers[fastest])} ({fastest})",
                     times(direct_ratios[-1]), times(actor_ratios[-1])])
    if rows:
        report.table(["Turns a second", "Direct", "Actors", "Fastest peer", "Direct ÷ peer", "Actors ÷ peer"], rows)
        report.at_least("The least lead, direct", min(direct_ratios), 5)
        report.at_least("The least lead, as actors", min(actor_ratios), 3)


def memory(rig: Rig, report: Report) -> None:
    for flows in (100_000, 1_000_000):
        each = rig.parked_bytes(flows)
        report.target(f"A parked flow among {flows:,}", f"{number(each)} bytes", "2,500 bytes or less", each <= 2500)


def loading(rig: Rig, report: Report) -> None:
    story, source = rig.story("intercept"), rig.story("intercept", ".ink")
    compiled = rig.program("compile_bench", source)
    small, large = compiled["story"], compiled["tenfold"]
    load = {"Troupe": rig.job("direct", "load", story)} | rig.peer_seconds(story, 1, 1, "load")
    compile_ = {"Troupe": small["milliseconds"] / 1e3} | rig.peer_seconds(source, 1, 1, "compile")
    compare(rig, report, {"Load the JSON": load, "Compile the source": compile_})
    report.at_least("Loading, against inkjs", load["inkjs"] / load["Troupe"], 1)
    report.at_least("Compiling, against inkjs", compile_["inkjs"] / compile_["Troupe"], 10)
    report.at_most("Compiling ten times the story: time", large["milliseconds"] / small["milliseconds"], 12)
    report.at_most("Compiling ten times the story: memory", large["peak_bytes"] / small["peak_bytes"], 12)


def compare(rig: Rig, report: Report, jobs: dict[str, dict[str, float]]) -> None:
    runtimes = ["Troupe", *rig.peers]
    report.table(["intercept", *runtimes],
                 [[job, *(duration(seconds[name]) if name in seconds else NOTHING for name in runtimes)]
                  for job, seconds in jobs.items()])


def handles(rig: Rig, report: Report) -> None:
    rates = []
    for idle in (0, 100_000):
        run = rig.bench(rig.story("timers"), 100_000, TURNS, "--threads", 2, "--idle", idle, runs=4)
        rates.append(rate(run))
        lost, live = run["globals"]["lost"], run["handles"]["live"]
        report.target(f"timers beside {idle:,} idle flows, at {number(rate(run))} turns a second",
                      f"{lost} lost, {live:,} live", f"0 lost, {idle + 1:,} live", (lost, live) == (0, idle + 1))
    report.at_least("The second rate, against the first", rates[1] / rates[0], 0.8)

    calls, seconds = 1000, {}
    for job, definition in (("bind", "EXTERNAL add(a, b)"), ("play", "=== function add(a, b)\n~ return a + b")):
        story = rig.scratch / "calls.ink"
        story.write_text("- (top)\n~ temp sum = 0\n" + "~ sum = add(sum, 1)\n" * calls + f"+ [On] -> top\n{definition}")
        seconds[job] = rig.job("direct", job, story) / calls
    bound, plain = seconds["bind"], seconds["play"]
    report.at_most(f"A pure binding ({duration(bound)}), against an ink function ({duration(plain)})", bound / plain, 2)

    steps = rig.program("contention_bench")
    report.at_least(f"Writers among 10,000 busy readers, against {number(steps['alone'])} steps a second alone",
                    steps["among_readers"] / steps["alone"], 0.1)


def saves(rig: Rig, report: Report) -> None:
    story = rig.story("intercept")
    figures = rig.program("save_bench", story)
    peers = rig.peer_seconds(story, 1, 10, "save")
    seconds = figures["microseconds"] / 1e6
    compare(rig, report, {"Save and restore one flow": {"Troupe": seconds} | peers})
    report.table(["Flows in the world", "Save", "Steps held back", "Load", "Megabytes"],
                 [[f"{world['flows']:,}", *(duration(world[key] / 1e3) for key in ("save_ms", "held_ms", "load_ms")),
                   number(world["bytes"] / 1e6)] for world in figures["worlds"]])
    small, large = figures["worlds"]
    report.at_least("One flow, against the fastest peer", min(peers.values()) / seconds, 2)
    report.at_most("Saving ten times the flows", large["save_ms"] / small["save_ms"], 15)
    held = 100 * large["held_ms"] / large["save_ms"]
    report.target("The part of a save that holds steps back", f"{held:.2f}%", "under 1%", held < 1)


def patches(rig: Rig, report: Report) -> None:
    runs = rig.program("align_bench")
    if not all(run["resumed"] for run in runs):
        sys.exit("align_bench: a flow did not resume")
    report.table(["Lines", "Lines in a knot", "First save", "Load a flow", "Reload", "Bytes in the save"],
                 [[f"{run['lines']:,}", f"{run['knot_lines']:,}",
                   *(duration(run[key] / 1e3) for key in ("first_save_ms", "load_ms", "reload_ms")),
                   f"{run['bytes']:,}"] for run in runs])
    for shape, (small, large) in (("short knots", runs[:2]), ("one knot", runs[2:])):
        report.at_most(f"Reloading ten times the story, in {shape}", large["reload_ms"] / small["reload_ms"], 15)


def ticks(rig: Rig, report: Report) -> None:
    for run in rig.program("ticks_bench", "--benchmark_format=json")["benchmarks"]:
        if run.get("error_occurred"):
            sys.exit(f"{run['name']}: {run['error_message']}")
        name, argument, *_ = run["name"].split("/")
        amount = int(argument.split(":")[1])
        if name == "tick_against_direct":
            tick = duration(run["tick_ms"] / 1e3)
            report.at_most(f"A tick of 10,000 flows, {amount}% writing ({tick}), against direct", run["ratio"], 3)
        elif name == "sleepers_against_none":
            report.at_most(f"A tick of {amount:,} flows beside 100,000 sleepers, against none", run["ratio"], 1.1)
        else:
            used = run["percent_of_core"]
            report.target("An idle runtime with 100,000 sleepers", f"{used:.3f}% of a core", "under 1%", used < 1)


def server_figures(rig: Rig, task: str, seconds: int) -> list[Json]:
    output = output_of(sys.executable, "-B", HERE / "server.py", task, rig.story("intercept"), "--bin", rig.programs,
                       "--seconds", seconds, timeout=seconds + 900)
    return [json.loads(line) for line in output.splitlines()]


def report_rates(report: Report, runs: list[Json]) -> dict[str, float]:
    report.table(["256 connections", "Durable turns a second", "p50", "p99"],
                 [[run["server"], number(run["turns_per_second"]), duration(run["p50_ms"] / 1e3),
                   duration(run["p99_ms"] / 1e3)] for run in runs])
    return {run["server"]: run["turns_per_second"] for run in runs}


def server(rig: Rig, report: Report) -> None:
    rates = report_rates(report, server_figures(rig, "compare", 4))
    report.at_least("Durable turns, against node", rates["troupe"] / rates["node"], 5)
    report.at_least("Durable turns, against node with group commit", rates["troupe"] / rates["node, group commit"], 5)


def postgres(rig: Rig, report: Report) -> None:
    runs = server_figures(rig, "postgres", 4)
    rates = report_rates(report, runs)
    report.table(["For each turn", "The database's processor time", "Its log", "Its growth", "Turns in a commit"],
                 [[run["server"], duration(run["seconds"]), f"{number(run['logged'])} bytes",
                   f"{number(run['stored'])} bytes", number(1 / run["commits"])] for run in runs if "logged" in run])
    report.at_least("Against node with group commit", rates["troupe"] / rates["node, group commit"], 3)
    report.at_least("Against SQLite", rates["troupe"] / rates["troupe on SQLite"], 0.5)
    report.at_least("Forwarded, against straight", rates["troupe, through another node"] / rates["troupe"], 0.6)


def soak(rig: Rig, report: Report) -> None:
    figures = server_figures(rig, "soak", 600)
    starts = [figure for figure in figures if "start_ms" in figure]
    samples = [figure for figure in figures if "seconds" in figure]
    report.table(["Stored flows", "Start-up"],
                 [[f"{start['stored']:,}", duration(start["start_ms"] / 1e3)] for start in starts])
    report.table(["Seconds of play", "Megabytes", "Flows in memory", "Flows loaded so far"],
                 [[f"{sample[key]:,}" for key in ("seconds", "megabytes", "resident", "loaded")]
                  for sample in samples[3::4]])
    report.at_most("Memory at the end, against that half-way",
                   samples[-1]["megabytes"] / samples[len(samples) // 2]["megabytes"], 1.1)
