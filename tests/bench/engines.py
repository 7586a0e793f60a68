"""The C API beside the C++ one, and the C# binding beside C# ink."""

import json
import sys
from collections.abc import Callable

from report import Report, number
from rig import Json, Rig, output_of, rate

ROUNDS = 9  # The sides of a comparison take turns, and the best of each counts.
PLAYS = 2000
TURNS = 100


def best_rates(*sides: Callable[[], Json], rounds: int = ROUNDS) -> list[float]:
    runs = [[side() for side in sides] for _ in range(rounds)]
    if len({run["turns"] for run in runs[0]}) != 1:
        sys.exit(f"the sides played different turns: {runs[0]}")
    return [max(rate(run) for run in side) for side in zip(*runs)]


def engines(rig: Rig, report: Report) -> None:
    story, build = rig.story("intercept"), rig.programs.parent
    rows = []

    def compare(label: str, job: str, *flags: object) -> None:
        in_c, in_cpp = best_rates(lambda: rig.program("c_bench", story, PLAYS, TURNS, job),
                                  lambda: rig.bench(story, PLAYS, TURNS, "--scope", "isolated", *flags, runs=1))
        rows.append([f"C, {label}", number(in_c), f"C++, {number(in_cpp)}"])
        report.at_least(f"C, {label}, against C++", in_c / in_cpp, 0.9)

    compare("direct", "play", "--direct", "--reuse-turn")
    compare("threaded", "threaded", "--get", "--threads", 1)

    plays = PLAYS // 4

    def binding() -> Json:
        mono = ("env", f"LD_LIBRARY_PATH={build / 'lib'}", "mono")
        return json.loads(output_of(*mono, build / "csharp/Bench.exe", story, plays, TURNS, "play"))

    for name in (name for name in rig.peers if name.startswith("C#")):
        ours, theirs = best_rates(binding, lambda: json.loads(output_of(*rig.peers[name], story, plays, TURNS, "play")),
                                  rounds=3)
        rows.append(["The C# binding on Mono", number(ours), f"{name}, {number(theirs)}"])
        report.at_least(f"The binding on Mono, against {name}", ours / theirs, 5)
    report.table(["intercept", "Turns a second", "Against"], rows)
