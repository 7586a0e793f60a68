"""Runs the commands that the server's manual shows, and holds it against the program."""

import os
import re
import subprocess
from pathlib import Path

from harness import ADMIN, PATIENCE, Server, ServerTest

DOCS = Path(__file__).parents[2] / "docs"
MANUAL = (DOCS / "server.md").read_text()


def follow(test: ServerTest, page: str, server: Server) -> None:
    shown = "".join(re.findall(r"```console\n(.*?)```", page, re.S)).splitlines()
    script = "\n".join(f"{line[2:]}; echo" for line in shown if line.startswith("$ "))
    result = subprocess.run(["bash", "-e", "-c", script.replace(":8080", f":{server.port}")], text=True, check=True,
                            env=os.environ | {"TROUPE_ADMIN_TOKEN": ADMIN, "no_proxy": "127.0.0.1"},
                            stdout=subprocess.PIPE, timeout=PATIENCE)
    printed = [line for line in re.sub("[0-9a-f]{48}", "…", result.stdout).splitlines() if line]
    test.assertGreater(len(printed), 3)
    test.assertEqual(printed, [line for line in shown if not line.startswith("$ ")])


class Manual(ServerTest):
    def test_the_walk_through_prints_what_it_shows(self) -> None:
        follow(self, MANUAL, self.serve(re.findall(r"```ink\n(.*?)```", MANUAL, re.S)[0]))

    def test_the_patch_prints_what_it_shows(self) -> None:
        follow(self, (DOCS / "server-stories.md").read_text(), self.serve(None, file=""))

    def test_it_names_every_route_flag_and_metric(self) -> None:
        server = self.serve("barter.ink")
        for path, methods in server.ok("GET", "/openapi.json")["paths"].items():
            short = path.replace("/v1/worlds/{world}/flows/{flow}", "FLOW").replace("/v1/worlds/{world}", "WORLD")
            short = short.replace("/v1/stories/{story}", "STORY")
            for method in methods if path.startswith("/v1") else []:
                self.assertTrue(f"`{method.upper()} {short}`" in MANUAL, (method, path))
        flags = set(re.findall(r"--[a-z-]+", self.troupe("serve", "--help").stdout)) - {"--help"}
        for name in *flags, *re.findall(r"# TYPE troupe_(\w+)", server.ok("GET", "/metrics")):
            self.assertTrue(f"`{name}" in MANUAL, name)
