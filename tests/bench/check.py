#!/usr/bin/env python3
"""Measures the checker on stories that you supply. docs/checking.md has the figures.

usage: check.py TROUPE SECONDS [--inkcheck CLI_JS] STORY.ink...

For each story it runs the search, plain random play and perhaps inkcheck, each on one thread for that long. It replays
each finding, and fails if one does not come again. inkcheck needs INKLECATE_PATH in the environment.
"""

import argparse
import json
import subprocess
import sys
from pathlib import Path
from typing import Any

Report = dict[str, Any]


def run(*command: str, typed: str = "") -> str:
    done = subprocess.run(command, input=typed, capture_output=True, text=True, check=False)
    if done.returncode not in (0, 1):
        sys.exit(f"{' '.join(command)} ended with {done.returncode}: {done.stderr[-500:]}")
    return done.stdout


def check(troupe: str, story: str, seconds: int, *options: str) -> Report:
    report: Report = json.loads(
        run(troupe, "check", story, "--json", "--threads", "1", "--seconds", str(seconds), *options))
    return report


def replays(troupe: str, story: str, finding: Report) -> bool:
    play = (troupe, "play", story, "--json", "--seed", str(finding["seed"]))
    events = [json.loads(line) for line in run(*play, "--replay", finding["replay"]).splitlines()]
    if not any(event.get("finding", {}).get("message") == finding["message"] for event in events):
        return False
    last = json.loads(run(*play, typed="".join(f"{pick}\n" for pick in finding["picks"])).splitlines()[-1])
    return finding["message"] in last.get("error", "") if finding["kind"] == "error" else "choices" in last


def knots_reached(report: Report) -> set[str]:
    return {knot["knot"] for knot in report["map"][1:] if knot["reach"] == "reached"}


def inkcheck(cli: str, story: str, seconds: int, knots: set[str]) -> Report:
    """It reports knots and not lines, and counts its start-up in its time, so it gets a second more."""
    output = run("node", cli, story, "--json", "--concurrency", "1", "--max-depth", "1000", "--progress=off",
                 "--max-time", str(seconds + 1))
    explored = json.loads(output or "{}").get("explore")
    if not explored:
        return {}
    return {"knots": len(knots & set(explored["visitedKnots"])), "states": explored["statesExplored"],
            "errors": len(explored["runtimeErrors"])}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("troupe")
    parser.add_argument("seconds", type=int)
    parser.add_argument("--inkcheck")
    parser.add_argument("stories", nargs="+")
    options = parser.parse_args()
    failures = 0
    for story in options.stories:
        search = check(options.troupe, story, options.seconds)
        plays = check(options.troupe, story, options.seconds, "--random")
        knots = {knot["knot"] for knot in search["map"][1:]}
        row: Report = {"story": str(Path(story)), "lines": search["lines"], "knots": len(knots)}
        for name, report in (("search", search), ("random", plays)):
            row[name] = {"lines": report["lines"]["reached"], "knots": len(knots_reached(report)),
                         "states": report["states"], "seconds": report["seconds"], "bounds": report["bounds"],
                         "findings": [finding["kind"] for finding in report["findings"]]}
        row["not_replayed"] = [one for one in search["findings"] if not replays(options.troupe, story, one)]
        failures += len(row["not_replayed"])
        if options.inkcheck:
            row["inkcheck"] = inkcheck(options.inkcheck, story, options.seconds, knots)
        print(json.dumps(row), flush=True)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
