"""Drives headless Chromium by its DevTools protocol, over a pair of pipes."""

import base64
import json
import os
import shutil
import subprocess
from pathlib import Path

from harness import PATIENCE, Json, eventually


class Browser:
    def __init__(self, profile: Path, *more_flags: str) -> None:
        program = os.environ.get("CHROMIUM") or shutil.which("chromium")
        assert program, "install chromium, or name it in CHROMIUM"
        flags = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
                 "--disable-component-update", "--disable-sync", "--remote-debugging-pipe",
                 f"--user-data-dir={profile}", *more_flags]
        if os.geteuid() == 0:
            flags.append("--no-sandbox")
        # Chromium reads descriptor 3 and writes 4.
        redirect = 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1'
        self.process = subprocess.Popen(["sh", "-c", redirect, "sh", program, *flags],
                                        stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.received = b""
        self.calls = 0
        self.session: dict[str, str] = {}
        self.exceptions: list[Json] = []
        target = self.call("Target.createTarget", url="about:blank")["targetId"]
        self.session = self.call("Target.attachToTarget", targetId=target, flatten=True)
        self.call("Runtime.enable")
        self.call("Emulation.setFocusEmulationEnabled", enabled=True)

    def call(self, method: str, **parameters: Json) -> Json:
        reply = self.ask(method, parameters)
        assert "result" in reply, reply
        return reply["result"]

    def ask(self, method: str, parameters: Json) -> Json:
        assert self.process.stdin and self.process.stdout
        self.calls += 1
        request = {"id": self.calls, "method": method, "params": parameters} | self.session
        self.process.stdin.write(json.dumps(request).encode() + b"\0")
        self.process.stdin.flush()
        while True:
            while b"\0" not in self.received:
                part = os.read(self.process.stdout.fileno(), 1 << 16)
                assert part, "Chromium has gone"
                self.received += part
            text, _, self.received = self.received.partition(b"\0")
            message = json.loads(text)
            if message.get("method") == "Runtime.exceptionThrown":
                self.exceptions.append(message["params"])
            if message.get("id") == self.calls:
                return message

    def evaluate(self, expression: str) -> Json:
        """Gives None while one page is giving way to another."""
        reply = self.ask("Runtime.evaluate", {"expression": expression, "returnByValue": True})
        return reply["result"]["result"].get("value") if "result" in reply else None

    def reload(self) -> None:
        self.evaluate("window.isOld = true")
        self.call("Page.reload")
        eventually(lambda: self.evaluate("!window.isOld") is True)

    def text(self, selector: str) -> str:
        return self.evaluate(f"document.querySelector({json.dumps(selector)})?.innerText") or ""

    def wait_for(self, selector: str, text: str) -> None:
        eventually(lambda: text in " ".join(self.text(selector).split()))

    def press(self, key: str) -> None:
        code = {"Enter": 13, "Tab": 9}.get(key) or ord(key)
        text = {"Enter": "\r", "Tab": ""}.get(key, key)
        self.call("Input.dispatchKeyEvent", type="keyDown", key=key, windowsVirtualKeyCode=code, text=text)
        self.call("Input.dispatchKeyEvent", type="keyUp", key=key, windowsVirtualKeyCode=code)

    def tab_to(self, text: str) -> None:
        eventually(lambda: self.press("Tab") or self.evaluate("document.activeElement.textContent") == text)

    def resize(self, width: int, height: int) -> None:
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=1,
                  mobile=width < 600)

    def screenshot(self, name: str) -> None:
        """Only if SCREENSHOTS names a folder."""
        if folder := os.environ.get("SCREENSHOTS"):
            (Path(folder) / name).write_bytes(base64.b64decode(self.call("Page.captureScreenshot")["data"]))

    def close(self) -> None:
        """Chromium quits when its pipe closes."""
        try:
            self.process.communicate(timeout=PATIENCE)
        finally:
            self.process.kill()
