#!/usr/bin/env python3
"""Measures how many states the checker needs to find faults that lie deep. docs/checking.md has the figures.

Each story divides by zero behind something that random play would not come to. Each pick also changes a variable that
the story reads, so that a sweep of every state gets nowhere.
"""

import argparse
import json
import tempfile
from pathlib import Path

from check import check

BUDGETS = (25_000, 100_000, 400_000, 1_500_000, 5_000_000)
VARIABLES = 'VAR noise = 0\nVAR n = 0\nVAR perfect = true\nVAR word = ""\nVAR roll = 0\n'
READ_NOISE = "{noise == -1: Never.}\n"
ANSWERS = [(turn * turn + turn // 4) % 3 for turn in range(30)]


def choice(number: int, effect: str) -> str:
    return f"+ [{number}]\n~ noise = (noise * 7 + {number}) % 1000003\n{effect}\n"


def riddles(right: str, wrong: str) -> str:
    """Thirty turns of three choices. In an effect, @ is the number of the choice."""
    return "- (top)\n" + READ_NOISE + "".join(
        "".join(choice(number, (right if number == answer else wrong).replace("@", str(number))) for number in range(3))
        + "-\n" for answer in ANSWERS) + READ_NOISE


def fault_if(condition: str) -> str:
    return f"{{{condition}: {{1 / 0}}}}\n-> END\n"


def stories() -> dict[str, str]:
    spell = '~ word += "@"'
    resets = "".join(choice(number, "~ n++" if number == 3 else "~ n = 0") for number in range(6))
    return {
        "30 picks in a row": riddles("", "-> top") + fault_if("true"),
        "30 picks, by a flag": riddles("", "~ perfect = false") + fault_if("perfect"),
        "30 picks, by a string": riddles(spell, spell) + fault_if(f'word == "{"".join(map(str, ANSWERS))}"'),
        "30 picks, by a score": riddles("~ n++", "") + fault_if("n == 30"),
        "a count of 700": "- (top)\n" + READ_NOISE + resets + "- {n < 700: -> top}\n" + fault_if("true"),
        "one roll in 9,000": riddles("", "-> top") + fault_if("RANDOM(1, 9000) == 1234"),
        "one roll in 6,000, tested later":
            "~ roll = RANDOM(1, 6000)\n" + riddles("~ n++", "") + fault_if("roll == 1234 and n == 30"),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("troupe")
    troupe = parser.parse_args().troupe
    with tempfile.TemporaryDirectory() as folder:
        story = Path(folder, "deep.ink")
        for name, source in stories().items():
            story.write_text(VARIABLES + source, encoding="utf-8")
            for budget in BUDGETS:
                report = check(troupe, str(story), "--states", str(budget), "--seconds", "600")
                found = any("zero" in finding["message"] for finding in report["findings"])
                if found:
                    break
            print(json.dumps({"story": name, "found": found, "within": budget, "states": report["states"],
                              "seconds": report["seconds"]}), flush=True)


if __name__ == "__main__":
    main()
