"""The example back end prints what its README shows."""

import re
import subprocess
import sys
import unittest
from pathlib import Path

from harness import PATIENCE, TROUPE

EXAMPLE = Path(__file__).parents[2] / "examples/backend"


class Example(unittest.TestCase):
    def test_the_demo_prints_what_is_shown(self) -> None:
        result = subprocess.run([sys.executable, "-B", EXAMPLE / "demo.py", TROUPE], capture_output=True, text=True,
                                timeout=2 * PATIENCE)
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assertEqual([result.stdout], re.findall(r"```text\n(.*?)```", (EXAMPLE / "README.md").read_text(), re.S))
