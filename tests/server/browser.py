"""Drives headless Chromium by its DevTools protocol, over a pair of pipes."""

import base64
import json
import math
import os
import select
import shutil
import subprocess
import time
from pathlib import Path

from harness import PATIENCE, Json, eventually


KEY_CODES = {"Enter": 13, "Tab": 9, "Escape": 27, "ArrowLeft": 37, "ArrowUp": 38, "ArrowRight": 39, "ArrowDown": 40}
# The page takes a click for the second half of a double one if it is this near to the last, in pixels and seconds.
DOUBLE_CLICK_REACH, DOUBLE_CLICK_TIME = 30, 0.46
CONTROLS = "button, a, summary, label, [role=button]"
STOP_A_MISS = """addEventListener("click", (event) => {
    aim.isHit = aim.target.contains(event.target);
    if (!aim.isHit) event.preventDefault(), event.stopPropagation();
}, {capture: true, once: true})"""


class Browser:
    def __init__(self, profile: Path, *more_flags: str) -> None:
        program = os.environ.get("CHROMIUM") or shutil.which("chromium-headless-shell")
        assert program, "install chromium-headless-shell, or name it in CHROMIUM"
        flags = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--no-proxy-server",
                 "--disable-smooth-scrolling", "--force-prefers-reduced-motion", "--remote-debugging-pipe",
                 f"--user-data-dir={profile}", *more_flags]
        if os.geteuid() == 0:
            flags.append("--no-sandbox")
        # Chromium reads descriptor 3 and writes 4.
        redirect = 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1'
        self.process = subprocess.Popen(["sh", "-c", redirect, "sh", program, *flags],
                                        stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.received = b""
        self.calls = 0
        self.width = 0
        self.last_click = {"x": -math.inf, "y": -math.inf}, 0.0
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
                assert select.select([self.process.stdout], [], [], PATIENCE)[0], f"no answer to {request}"
                part = os.read(self.process.stdout.fileno(), 1 << 16)
                assert part, "Chromium has gone"
                self.received += part
            text, _, self.received = self.received.partition(b"\0")
            message = json.loads(text)
            assert message.get("method") != "Inspector.targetCrashed", "the page has crashed"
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

    def open(self, url: str) -> None:
        """As a new page, even if only the fragment differs."""
        self.evaluate("window.isOld = true")
        self.call("Page.navigate", url="about:blank")
        self.call("Page.navigate", url=url)
        eventually(lambda: self.evaluate("!window.isOld && location.protocol != 'about:'"))

    def text(self, selector: str) -> str:
        """Of all that match and can be seen, with single spaces."""
        found = f"[...document.querySelectorAll({json.dumps(selector)})].filter((it) => it.checkVisibility())"
        return " ".join((self.evaluate(f"{found}.map((it) => it.innerText).join(' ')") or "").split())

    def wait_until(self, expression: str) -> Json:
        try:
            return eventually(lambda: self.evaluate(expression))
        except AssertionError:
            raise AssertionError(f"never {expression}, in: {self.text('body')} {self.exceptions}") from None

    def wait_for(self, selector: str, text: str) -> None:
        self.wait_until(f"[...document.querySelectorAll({json.dumps(selector)})].filter((it) => it.checkVisibility())"
                        f".map((it) => it.innerText).join(' ').replace(/\\s+/g, ' ').includes({json.dumps(text)})")

    def press(self, *keys: str) -> None:
        for key in keys:
            code = KEY_CODES.get(key) or ord(key)
            text = "\r" if key == "Enter" else "" if key in KEY_CODES else key
            self.call("Input.dispatchKeyEvent", type="keyDown", key=key, windowsVirtualKeyCode=code, text=text)
            self.call("Input.dispatchKeyEvent", type="keyUp", key=key, windowsVirtualKeyCode=code)

    def tab_to(self, text: str) -> None:
        name = "(document.activeElement.ariaLabel ?? document.activeElement.textContent)"
        eventually(lambda: self.press("Tab") or self.evaluate(f"{name} == {json.dumps(text)}"))

    def type(self, selector: str, text: str) -> None:
        """In place of what the field has."""
        self.wait_until(f"(it => it && (it.focus(), it.select(), true))"
                        f"(document.querySelector({json.dumps(selector)}))")
        self.call("Input.insertText", text=text)

    def select(self, selector: str, value: str) -> None:
        self.wait_until(f"""(() => {{
            const menu = document.querySelector({json.dumps(selector)});
            if (![...menu?.options ?? []].some((it) => it.value == {json.dumps(value)})) return false;
            menu.value = {json.dumps(value)};
            return ["input", "change"].map((name) => menu.dispatchEvent(new Event(name)));
        }})()""")

    def place_of(self, text: str, within: str = "body") -> dict[str, float]:
        """Scrolls to the first control that is ready and has this in its text or name, and gives its middle."""
        return dict(self.wait_until(f"""(() => {{
            const it = [...document.querySelectorAll({json.dumps(f":is({within}) :is({CONTROLS})")})].find((it) =>
                it.checkVisibility() && !it.disabled && !it.ariaBusy
                && (it.ariaLabel ?? it.textContent).includes({json.dumps(text)}));
            window.aim = {{target: it}};
            it?.scrollIntoView({{block: "nearest"}});
            const box = it?.getBoundingClientRect();
            return box && {{x: box.x + box.width / 2, y: box.y + box.height / 2}};
        }})()"""))

    def mouse(self, action: str, place: dict[str, float], **details: float) -> None:
        self.call("Input.dispatchMouseEvent", type=action, button="left", **{"clickCount": 1, **place, **details})

    def click_at(self, place: dict[str, float]) -> None:
        last_place, last_time = self.last_click
        if math.dist(place.values(), last_place.values()) <= DOUBLE_CLICK_REACH:
            eventually(lambda: time.time() > last_time + DOUBLE_CLICK_TIME)
        self.last_click = place, time.time()
        for action in "mousePressed", "mouseReleased":
            self.mouse(action, place, timestamp=self.last_click[1])

    def click_again(self, count: int) -> None:
        """The page is told that it comes just after the last, however long the test has taken."""
        place, last_time = self.last_click
        for action in "mousePressed", "mouseReleased":
            self.mouse(action, place, timestamp=last_time + 0.001, clickCount=count)

    def click(self, text: str, within: str = "body") -> None:
        """It aims again if the page has moved meanwhile."""
        def hits() -> bool:
            place = self.place_of(text, within)
            self.evaluate(STOP_A_MISS)
            self.click_at(place)
            return bool(self.evaluate("aim.isHit"))

        eventually(hits)

    def change_timers(self, delay: str) -> None:
        """`delay` is an expression of `ms`, which is what the page asks for."""
        self.evaluate(f"{{ const after = setTimeout; setTimeout = (work, ms) => after(work, {delay}) }}")

    def unnamed_controls(self) -> list[str]:
        """The roles of those that a screen reader could not name."""
        roles = {"button", "link", "textbox", "searchbox", "combobox", "spinbutton", "radio", "tab", "dialog"}
        nodes = self.call("Accessibility.getFullAXTree")["nodes"]
        controls = [node for node in nodes if not node["ignored"] and node["role"]["value"] in roles]
        assert controls
        return [node["role"]["value"] for node in controls if not any(map(str.isalnum, node["name"]["value"]))]

    def resize(self, width: int, height: int) -> None:
        self.width = width
        is_phone = width < 600
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=1,
                  mobile=is_phone)
        self.call("Emulation.setTouchEmulationEnabled", enabled=is_phone)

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
