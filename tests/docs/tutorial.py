"""Runs the tutorial's commands in order, and checks that its output and its ink are real.

usage: tutorial.py FOLDER_OF_PROGRAMS
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[2]
EXAMPLE = CHECKOUT / "examples/tutorial"
PROGRAMS = Path(sys.argv.pop()).resolve()


def blocks(language):
    return re.findall(rf"^```{language}\n(.*?)^```", (CHECKOUT / "docs/tutorial.md").read_text(), re.M | re.S)


class Tutorial(unittest.TestCase):
    def test_each_command_prints_what_the_page_shows(self):
        steps = [step.split("\n", 1) for block in blocks("console") for step in re.split(r"(?m)^\$ ", block)[1:]]
        self.assertTrue(steps)
        environment = {**os.environ, "PATH": f"{PROGRAMS}{os.pathsep}{os.environ['PATH']}"}
        with tempfile.TemporaryDirectory() as folder:
            shutil.copytree(EXAMPLE, folder, dirs_exist_ok=True)
            for command, shown in steps:
                with self.subTest(command):
                    run = subprocess.run(command, shell=True, cwd=folder, env=environment, text=True, timeout=60,
                                         stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
                    self.assertEqual((run.stdout, run.returncode), (shown, 0))

    def test_each_piece_of_ink_is_from_a_story(self):
        stories = [story.read_text() for story in EXAMPLE.glob("*.ink")]
        self.assertTrue(blocks("ink"))
        for piece in blocks("ink"):
            self.assertTrue(any(piece in story for story in stories), piece)


if __name__ == "__main__":
    unittest.main()
