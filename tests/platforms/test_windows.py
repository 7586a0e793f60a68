"""troupe.exe, under Wine, on what is particular to Windows. TROUPE_OTHER_PLATFORM names a program that runs it."""

import fcntl
import json
import os
import pty
import re
import select
import struct
import subprocess
import tempfile
import termios
import time
import tty
import unittest
from pathlib import Path

TROUPE = os.environ["TROUPE_OTHER_PLATFORM"]
INN = "VAR paid = 0\n- (bar) Grüß Gott, путник.\n+ [Pay]\n  ~ paid++\n  Paid {paid}.\n  -> bar\n+ [Leave] -> END\n"


class Console:
    """The command in a console, which Wine makes of a terminal."""

    def __init__(self, folder, *arguments):
        self.terminal, other_end = pty.openpty()
        fcntl.ioctl(other_end, termios.TIOCSWINSZ, struct.pack("HHHH", 24, 40, 0, 0))
        self.process = subprocess.Popen([TROUPE, *arguments], cwd=folder, preexec_fn=lambda: os.login_tty(other_end))
        os.close(other_end)
        self.shown = b""

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        os.close(self.terminal)

    def expect(self, pattern):
        deadline = time.monotonic() + 30
        # Wine moves the cursor in place of a space.
        while not re.search(pattern, re.sub(rb"\x1b\[[0-9;?]*[A-Za-z]", b"", self.shown.replace(b"\x1b[C", b" "))
                            .decode(errors="replace"), re.S):
            if not select.select([self.terminal], [], [], max(0, deadline - time.monotonic()))[0]:
                raise AssertionError(f"no {pattern!r} in {self.shown!r}")
            self.shown += os.read(self.terminal, 4096)

    def type(self, keys):
        # Wine takes over the terminal only at the first read.
        deadline = time.monotonic() + 30
        while termios.tcgetattr(self.terminal)[tty.LFLAG] & termios.ICANON:
            assert time.monotonic() < deadline, "it never began to read"
            time.sleep(0.02)
        os.write(self.terminal, keys.encode())


class Windows(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        (self.folder / "inn.ink").write_text(INN)

    def troupe(self, *arguments, keys=b"", status=0):
        done = subprocess.run([TROUPE, *arguments], cwd=self.folder, input=keys, capture_output=True, timeout=60)
        self.assertEqual(done.returncode, status, done.stderr)
        return (done.stderr if status else done.stdout).decode()

    def test_paths_have_any_letters_and_either_slash(self):
        (self.folder / "Été 世界/глава").mkdir(parents=True)
        (self.folder / "Été 世界/🎭.ink").write_text("INCLUDE глава\\één.ink\n")
        (self.folder / "Été 世界/глава/één.ink").write_text(INN)
        self.troupe("compile", "Été 世界\\🎭.ink", "-o", "Été 世界/ß.json")
        self.troupe("play", "Été 世界\\ß.json", "--save", "Été 世界\\ячейка", keys=b"1\n")
        self.assertIn('paid = {"Int":1}', self.troupe("inspect", "Été 世界/ячейка"))
        self.assertEqual({path.name for path in (self.folder / "Été 世界").iterdir()},
                         {"глава", "🎭.ink", "ß.json", "ячейка"})
        self.assertIn("cannot read 無い.ink", self.troupe("play", "無い.ink", status=1))
        (self.folder / "Été 世界/глава/één.ink").write_text("-> nowhere\n")
        self.assertIn("Été 世界/глава/één.ink:1:", self.troupe("compile", "Été 世界\\🎭.ink", status=1))

    def test_an_include_in_another_encoding_is_named_as_the_cause(self):
        (self.folder / "old.ink").write_bytes("INCLUDE été.ink\n".encode("cp1252"))
        self.assertIn("old.ink:1:9: error: the file is not UTF-8", self.troupe("compile", "old.ink", status=1))

    def test_crlf_and_a_byte_order_mark_change_nothing(self):
        (self.folder / "notepad.ink").write_text("\ufeff" + INN, newline="\r\n")
        plain = self.troupe("play", "inn.ink", keys=b"1\n2\n")
        self.assertIn("Paid 1.\nGrüß Gott, путник.\n", plain)
        self.assertEqual(self.troupe("play", "notepad.ink", keys=b"1\r\n2\r\n"), plain)
        self.assertEqual(self.troupe("compile", "notepad.ink", "-o", "-"), self.troupe("compile", "inn.ink", "-o", "-"))

    def test_a_console_shows_any_letters_and_wraps_and_ctrl_c_saves(self):
        (self.folder / "inn.ink").write_text("This line is a little wider than that narrowish window.\n" + INN)
        with Console(self.folder, "play", "inn.ink", "--save", "slot") as console:
            console.expect(r"that\s*\nnarrowish.*Grüß Gott, путник\..*>")
            console.type("1\r")
            console.expect(r"Paid 1\..*>")
            console.type("\x03")
            self.assertEqual(console.process.wait(30), 0)
        self.assertIn('"paid":{"Int":1}', (self.folder / "slot").read_text())

    def test_what_the_build_lacks_says_so(self):
        self.assertIn("without the server", self.troupe("serve", "inn.ink", "--db", "x", status=1))
        if os.environ["TROUPE_HAS_ACTORS"] == "false":
            self.assertIn("--direct", self.troupe("bench", "inn.ink", status=1))
        report = json.loads(self.troupe("bench", "inn.ink", "--direct", "--json", "--plays", "5", "--turns", "1"))
        self.assertEqual(report["turns"], 5)


if __name__ == "__main__":
    unittest.main()
