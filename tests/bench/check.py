#!/usr/bin/env python3
"""Measures the checker on stories that you supply. docs/checking.md has the figures.

For each story it runs the search, plain random play and perhaps inkcheck, each on one thread for that long, and prints
a line of JSON. The last line has the totals. It replays each finding, and fails if one does not come again. inkcheck
needs INKLECATE_PATH in the environment.
"""

import argparse
import json
import re
import subprocess
import sys
from collections import Counter
from typing import Any

Report = dict[str, Any]

# inkcheck sees no knot with any other name, so those count for no tool.
COUNTED_KNOT = re.compile("[A-Za-z_][A-Za-z0-9_]*")


def run(*command: str, typed: str = "") -> str:
    done = subprocess.run(command, input=typed, capture_output=True, text=True, check=False)
    if done.returncode not in (0, 1) or not done.stdout:
        sys.exit(f"{' '.join(command)} ended with {done.returncode}: {done.stderr[-500:]}")
    return done.stdout


def check(troupe: str, story: str, *options: str) -> Report:
    report: Report = json.loads(run(troupe, "check", story, "--json", "--threads", "1", *options))
    return report


def replays(troupe: str, story: str, finding: Report) -> bool:
    """Both by its steps and by typing its picks."""
    play = (troupe, "play", story, "--json", "--seed", str(finding["seed"]))
    events = [json.loads(line) for line in run(*play, "--replay", finding["replay"]).splitlines()]
    if not any(event.get("finding", {}).get("message") == finding["message"] for event in events):
        return False
    last = json.loads(run(*play, typed="".join(f"{pick}\n" for pick in finding["picks"])).splitlines()[-1])
    return finding["message"] in last.get("error", "") if finding["kind"] == "error" else "choices" in last


def measure(troupe: str, story: str, report: Report, knots: set[str]) -> Report:
    kinds = Counter(finding["kind"] for finding in report["findings"])
    reached = {knot["knot"] for knot in report["map"] if knot["reach"] == "reached"}
    return {"lines": report["lines"]["reached"], "knots": len(knots & reached),
            "errors": kinds["error"], "traps": kinds["trap"], "exhaustive": report["exhaustive"],
            "not_replayed": sum(not replays(troupe, story, finding) for finding in report["findings"]),
            "states": report["states"], "seconds": report["seconds"]}


def inkcheck(cli: str, story: str, seconds: int, knots: set[str]) -> Report:
    """It reports knots and not lines. Its time, like Troupe's, starts once the story is compiled."""
    explored = json.loads(run("node", cli, story, "--json", "--concurrency", "1", "--max-depth", "1000",
                              "--progress=off", "--max-time", str(seconds)))["explore"]
    return {"knots": len(knots & set(explored["visitedKnots"])), "errors": len(explored["runtimeErrors"]),
            "exhaustive": explored["exhaustive"], "states": explored["statesExplored"]}


def compare(troupe: str, story: str, seconds: int, inkcheck_cli: str | None) -> dict[str, Report]:
    search = check(troupe, story, "--seconds", str(seconds))
    plays = check(troupe, story, "--seconds", str(seconds), "--random")
    knots = {knot["knot"] for knot in search["map"] if COUNTED_KNOT.fullmatch(knot["knot"])}
    row = {"size": {"lines": search["lines"]["total"], "unlinked": search["lines"]["unlinked"], "knots": len(knots)},
           "search": measure(troupe, story, search, knots), "random": measure(troupe, story, plays, knots)}
    if inkcheck_cli:
        row["inkcheck"] = inkcheck(inkcheck_cli, story, seconds, knots)
    return row


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("troupe")
    parser.add_argument("seconds", type=int)
    parser.add_argument("--inkcheck", metavar="CLI_JS")
    parser.add_argument("stories", nargs="+")
    options = parser.parse_args()
    totals: dict[str, Counter[str]] = {}
    for story in options.stories:
        row = compare(options.troupe, story, options.seconds, options.inkcheck)
        for name, counts in row.items():
            totals.setdefault(name, Counter()).update({key: +count for key, count in counts.items()})
        print(json.dumps({"story": story, **row}), flush=True)
    print(json.dumps({"stories": len(options.stories), **totals}))
    return 1 if totals["search"]["not_replayed"] or totals["random"]["not_replayed"] else 0


if __name__ == "__main__":
    sys.exit(main())
