"""The web page behind nginx, with TLS and a path prefix, set up as the manual says."""

import json
import os
import re
import shutil
import socket
import subprocess
from pathlib import Path

from browser import Browser
from harness import ADMIN, PATIENCE, ServerTest, eventually

MANUAL = (Path(__file__).parents[2] / "docs/server-operations.md").read_text()
NAME = "game.example"


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as taken:
        return int(taken.getsockname()[1])


def is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class Proxy(ServerTest):
    def start_nginx(self, upstream: int) -> int:
        program = shutil.which("nginx", path=os.environ["PATH"] + ":/usr/sbin")
        assert program, "install nginx"
        subprocess.run(["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes",
                        "-subj", f"/CN={NAME}", "-keyout", f"{NAME}.key", "-out", f"{NAME}.crt"],
                       cwd=self.folder, check=True, capture_output=True)
        port = free_port()
        block = re.findall(r"```nginx\n(.*?)```", MANUAL, re.S)[0]
        block = block.replace(":8080", f":{upstream}").replace("listen 443", f"listen 127.0.0.1:{port}")
        scratch = "".join(f"{use}_temp_path {use};" for use in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
        (self.folder / "nginx.conf").write_text(
            f"daemon off; master_process off; pid nginx.pid; events {{}} http {{ access_log off; {scratch} {block} }}")
        nginx = subprocess.Popen([program, "-p", self.folder, "-c", "nginx.conf", "-e", "stderr"])
        self.addCleanup(nginx.wait, PATIENCE)
        self.addCleanup(nginx.terminate)
        eventually(lambda: is_listening(port) or self.assertIsNone(nginx.poll()))
        return port

    def test_the_page_plays_and_hears_its_stream(self) -> None:
        server = self.serve("inn.ink")
        base = f"https://{NAME}:{self.start_nginx(server.port)}/story"
        browser = Browser(self.folder / "profile", "--ignore-certificate-errors",
                          f"--host-resolver-rules=MAP {NAME} 127.0.0.1")
        self.addCleanup(browser.close)
        browser.open(f"{base}#token={ADMIN}")
        browser.click("Start a flow")
        browser.wait_for(".pane", "Rain follows you")
        browser.click("Share…", ".pane")
        link = browser.wait_until("document.querySelector('dialog input')?.value")
        self.assertTrue(link.startswith(f"{base}/play#"), link)
        browser.open(link)
        browser.wait_for(".choices", "Doze")
        browser.press("3")
        browser.wait_for(".prompt", "Time passes")
        server.ok("PATCH", "/v1/worlds/playground/globals", {"variables": {"bell_rung": True}})
        browser.wait_for(".transcript", "The bell wakes you.")
        self.assertEqual(browser.exceptions, [])

        # A tool that reads the document sends its requests under the prefix too.
        root = json.dumps(server.ok("GET", "/openapi.json")["servers"][0]["url"])
        self.assertEqual(browser.evaluate(f"new URL({root}, '{base}/openapi.json').href"), f"{base}/")
