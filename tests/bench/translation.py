#!/usr/bin/env python3
"""Measures translation on stories that you supply. docs/translation.md has the figures.

usage: translation.py TROUPE pseudo STORY...          plays each with and without a pseudo-translation
       translation.py TROUPE history GIT_DIR STORY    carries a translation through each commit of a game
"""

import collections
import csv
import json
import random
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

PLAYS = 20
TURNS = 60
Event = dict[str, Any]
Row = dict[str, str]


def play(troupe: str, story: str, seed: int, *options: str) -> list[Event]:
    """Picks by the seed and the number of choices alone."""
    command = [troupe, "play", story, "--json", "--seed", str(seed), *options]
    picks = random.Random(seed)
    events: list[Event] = []
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as child:
        assert child.stdin and child.stdout
        turns = 0
        for line in child.stdout:
            events.append(json.loads(line))
            if "choices" in events[-1]:
                turns += 1
                if turns == TURNS:
                    break
                child.stdin.write(b"%d\n" % (picks.randrange(len(events[-1]["choices"])) + 1))
                child.stdin.flush()
    return events


def texts(event: Event) -> list[str]:
    return [event["line"]] if "line" in event else [choice["text"] for choice in event.get("choices", [])]


def shape(event: Event) -> object:
    """All of an event but its wording."""
    return next(iter(event)), event.get("tags"), [choice["tags"] for choice in event.get("choices", [])]


def pseudo(troupe: str, stories: list[str], folder: Path) -> bool:
    sound = True
    for number, story in enumerate(stories):
        catalog = str(folder / f"{number}.po")
        subprocess.run([troupe, "strings", story, "-o", catalog, "--pseudo"], check=True, stderr=subprocess.DEVNULL)
        lines = 0
        same = True
        left: collections.Counter[str] = collections.Counter()
        for seed in range(1, PLAYS + 1):
            source, accented = play(troupe, story, seed), play(troupe, story, seed, "--locale", catalog)
            same &= list(map(shape, source)) == list(map(shape, accented))
            lines += sum(bool(re.search("[A-Za-z]", text)) for event in source for text in texts(event))
            left.update(text for event in accented for text in texts(event) if re.search("[A-Za-z]", text))
        print(f"{story}: {'the same' if same else 'OTHER'} picks; {left.total()} of {lines} lines keep an ASCII letter")
        for text, count in left.most_common(3):
            print(f"    {count} times: {text[:150]}")
        sound &= same and left.total() * 100 < max(lines, 1)
    return sound


def read_rows(catalog: Path) -> list[Row]:
    with catalog.open(encoding="utf-8-sig", newline="") as file:
        return [row for row in csv.DictReader(file) if "obsolete" not in row["status"]]


def translate_all(catalog: Path, rows: list[Row]) -> None:
    """Each translation is its entry's id, so that it shows where it came from."""
    with catalog.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(row | {"translation": row["id"], "status": ""} for row in rows)


def history(troupe: str, git_dir: str, story: str, folder: Path) -> bool:
    """A line is unchanged as often as both commits have its source. It is kept if its translation needs no review."""
    git = ["git", "--git-dir", git_dir]
    log = subprocess.check_output([*git, "log", "--reverse", "--first-parent", "--format=%H", "--", "*.ink"], text=True)
    catalog = folder / "fr.csv"
    before: list[Row] = []
    merges = unchanged = kept = 0
    for commit in log.split():
        with tempfile.TemporaryDirectory() as tree:
            archive = subprocess.run([*git, "archive", commit, "*.ink"], capture_output=True).stdout
            subprocess.run(["tar", "-xC", tree], input=archive, stderr=subprocess.DEVNULL)
            export = [troupe, "strings", f"{tree}/{story}", "-o", str(catalog), "--language", "fr"]
            if subprocess.run(export, stderr=subprocess.DEVNULL).returncode != 0 or not (rows := read_rows(catalog)):
                continue
        sources = {row["id"]: row["source"] for row in before}
        both = collections.Counter(sources.values()) & collections.Counter(row["source"] for row in rows)
        merges += bool(before)
        unchanged += both.total()
        kept += sum(not row["status"] and row["translation"] == row["id"] and sources[row["id"]] == row["source"]
                    for row in rows)
        translate_all(catalog, before := rows)
    print(f"{git_dir}: {merges} merges kept {kept} of {unchanged} unchanged lines, with their ids")
    return kept * 100 >= unchanged * 99


def main() -> int:
    if len(sys.argv) < 4 or sys.argv[2] not in ("pseudo", "history"):
        sys.exit(__doc__)
    troupe, what, *rest = sys.argv[1:]
    with tempfile.TemporaryDirectory() as name:
        met = pseudo(troupe, rest, Path(name)) if what == "pseudo" else history(troupe, rest[0], rest[1], Path(name))
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
