"""What the tests of the web page share."""

import shutil
import tempfile
from pathlib import Path

from browser import Browser
from harness import ADMIN, Json, Server, ServerTest
from relay import Relay

PLAYGROUND = "/v1/worlds/playground"
FIRST, SECOND = ".pane:nth-child(1)", ".pane:nth-child(2)"
ROUNDS = "- (again) Round {again}.\n+ [Go round] -> again\n+ [Stop] Stopped. -> END\n"


class PageTest(ServerTest):
    """A class's tests share a browser. Each has a server on a port of its own, and so storage of its own."""

    browser: Browser

    @classmethod
    def setUpClass(cls) -> None:
        profile = Path(tempfile.mkdtemp(prefix="troupe-"))
        cls.addClassCleanup(shutil.rmtree, profile, ignore_errors=True)
        cls.browser = Browser(profile)
        cls.addClassCleanup(cls.browser.close)

    def setUp(self) -> None:
        super().setUp()
        self.browser.resize(1280, 720)
        self.browser.exceptions.clear()

    def tearDown(self) -> None:
        self.browser.evaluate("localStorage.clear(), sessionStorage.clear()")
        self.browser.call("Page.navigate", url="about:blank")
        self.assertEqual(self.browser.exceptions, [])

    def serve(self, story: str | None, *flags: str, database: str = "troupe.db", **options: str) -> Server:
        """The test's own connection is idle while the browser works."""
        return super().serve(story, "--client-seconds", "200", *flags, database=database, **options)

    def relay(self, server: Server) -> Relay:
        relay = Relay(server.port)
        self.addCleanup(relay.close)
        return relay

    def sign_in(self, address: str, page: str = "") -> None:
        self.browser.open(f"{address}#token={ADMIN}")
        self.browser.wait_until("location.hash == ''")
        if page:
            self.browser.evaluate(f"location.hash = '#/{page}'")

    def play(self, address: str, turn: Json) -> None:
        self.browser.open(f"{address}play#world=w&flow={turn['flow']}&token={turn['token']}")
        self.browser.wait_until("document.querySelector('.prompt > *') !== null")

    def assert_usable(self, picture: str) -> None:
        """Each control has a name, and nothing is off the side of the screen."""
        self.browser.screenshot(picture)
        self.assertEqual(self.browser.unnamed_controls(), [])
        self.assertLessEqual(self.browser.evaluate("document.documentElement.scrollWidth"), self.browser.width)


class WritersPageTest(PageTest):
    def begin(self, story: str, *flags: str) -> Server:
        server = self.serve(story, *flags)
        self.sign_in(server.link)
        self.browser.click("Start a flow")
        self.browser.wait_until("document.querySelector('.pane:focus-within') !== null")
        return server

    def set_variable(self, name: str, value: str) -> None:
        self.browser.click(name, ".variables")
        self.browser.type("input:focus", value)
        self.browser.press("Enter")
        self.browser.wait_for("#announcer", f"{name} is now {value}")
        self.browser.evaluate("document.activeElement.blur()")
