#!/usr/bin/env python3
"""Measures translation on stories that you supply. docs/translation.md has the figures.

usage: translation.py TROUPE pseudo STORY...          plays each with and without a pseudo-translation
       translation.py TROUPE rate STORY...            times the same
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
import unicodedata
from pathlib import Path
from typing import Any

PLAYS = 20
TURNS = 60
RUNS = 5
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


def letters(text: str) -> str:
    """Without accents, and without the digits and signs that a number's form may change."""
    return "".join(filter(str.isalpha, unicodedata.normalize("NFD", text))).replace("ꝗ", "q").replace("Ꝗ", "Q")


def shape(event: Event) -> object:
    """All of an event that a pseudo-translation must leave alone."""
    tags = [event.get("tags"), *(choice["tags"] for choice in event.get("choices", []))]
    return next(iter(event)), tags, [letters(text) for text in texts(event)]


def pseudo_catalog(troupe: str, story: str, folder: Path) -> str:
    catalog = folder / "pseudo.xlf"
    catalog.unlink(missing_ok=True)
    subprocess.run([troupe, "strings", story, "-o", catalog, "--pseudo"], check=True, stderr=subprocess.DEVNULL)
    return str(catalog)


def pseudo(troupe: str, stories: list[str], folder: Path) -> bool:
    sound = True
    for story in stories:
        catalog = pseudo_catalog(troupe, story, folder)
        lines = 0
        same = True
        left: collections.Counter[str] = collections.Counter()
        for seed in range(1, PLAYS + 1):
            source, accented = play(troupe, story, seed), play(troupe, story, seed, "--locale", catalog)
            same &= list(map(shape, source)) == list(map(shape, accented))
            lines += sum(bool(re.search("[A-Za-z]", text)) for event in source for text in texts(event))
            left.update(text for event in accented for text in texts(event) if re.search("[A-Za-z]", text))
        print(f"{story}: {'the same' if same else 'OTHER'} play; {left.total()} of {lines} lines keep an ASCII letter")
        for text, count in left.most_common(3):
            print(f"    {count} times: {text[:150]}")
        sound &= same and left.total() * 100 < lines
    return sound


def rate(troupe: str, stories: list[str], folder: Path) -> bool:
    """The two take turns, and the best run of each counts."""
    def turns_a_second(*arguments: str) -> float:
        command = [troupe, "bench", *arguments, "--json", "--turns", str(TURNS), "--scope", "isolated"]
        figures = json.loads(subprocess.check_output(command, stderr=subprocess.DEVNULL))
        return float(figures["turns"] / figures["seconds"])

    sound = True
    for story in stories:
        catalog = pseudo_catalog(troupe, story, folder)
        for name, options in ("direct", ["--direct"]), ("actors", ["--flows", "1000", "--threads", "2"]):
            bench = story, "--plays", "2000", *options
            runs = [(turns_a_second(*bench), turns_a_second(*bench, "--locale", catalog)) for _ in range(RUNS)]
            source, translated = max(run[0] for run in runs), max(run[1] for run in runs)
            print(f"{story}, {name}: {source:,.0f} turns a second, and {translated:,.0f}: {translated / source:.2f}")
            sound &= 2 * translated >= source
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
    git = ["git", "-C", git_dir]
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
    return unchanged > 0 and kept * 100 >= unchanged * 99


def main() -> int:
    if len(sys.argv) < 4 or sys.argv[2] not in ("pseudo", "rate", "history"):
        sys.exit(__doc__)
    troupe, what, *rest = sys.argv[1:]
    with tempfile.TemporaryDirectory() as name:
        if what == "history":
            met = history(troupe, rest[0], rest[1], Path(name))
        else:
            met = (pseudo if what == "pseudo" else rate)(troupe, rest, Path(name))
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
