"""The web player, in headless Chromium, by keyboard alone."""

from browser import Browser
from harness import ADMIN, ServerTest, eventually

FIRST, SECOND = ".pane:nth-child(1)", ".pane:nth-child(2)"


class Page(ServerTest):
    def test_two_flows_share_a_world_while_the_story_is_edited(self) -> None:
        server = self.serve("inn.ink", "--watch", token="")
        browser = Browser(self.folder / "profile")
        self.addCleanup(browser.close)
        browser.resize(1200, 620)
        browser.call("Page.navigate", url=server.link)
        browser.wait_for(FIRST, "Rain follows you")
        self.assertEqual(browser.evaluate("location.hash"), "")
        browser.press("2")
        browser.wait_for(FIRST, "Asleep")
        browser.wait_for("#handles", "s left")

        browser.tab_to("New flow")
        browser.press("Enter")
        browser.wait_for(SECOND, "two pies")
        browser.press("Enter")
        browser.wait_for(SECOND, "It is eel")
        browser.wait_for("#variables", "bell_rung false guests 2 pies 1")
        browser.wait_for("#flows", "Flow 1 sleeping, turn 2 Flow 2 choosing, turn 2")
        browser.screenshot("player.png")

        browser.press("3")
        browser.wait_for(SECOND, "Asleep")
        server.ok("PATCH", "/v1/worlds/playground/globals", {"variables": {"bell_rung": True}},
                  token=server.link.split("=")[1])
        browser.wait_for(SECOND, "The bell wakes you.")

        self.edit("-> kettle(90) ->", "-> kettel(90) ->")
        browser.wait_for("#problem", "kettel")
        browser.resize(360, 740)
        self.assertEqual(browser.evaluate("document.documentElement.scrollWidth"), 360)
        browser.screenshot("phone-error.png")
        self.edit("It is eel", "<b>It</b> is <img src=x> eel")
        self.edit("kettel", "kettle")
        browser.wait_for("#problem[hidden] ~ main", "Buy a pie")
        browser.press("1")
        browser.wait_for(SECOND, "<b>It</b> is <img src=x> eel")
        self.assertEqual(browser.evaluate("document.querySelectorAll('main b, main img').length"), 0)
        browser.screenshot("phone.png")

        browser.reload()
        browser.wait_for(SECOND, "but for crumbs")
        browser.evaluate("sessionStorage.clear()")
        browser.reload()
        browser.wait_for("#sign-in:not([hidden])", "Admin token")
        self.assertEqual(browser.exceptions, [])

    def test_it_follows_an_uploaded_storys_world_through_a_patch_and_its_deletion(self) -> None:
        server = self.serve("Another story.")
        source = "VAR kept = 1\n- (again) Round {again}.\n+ [Go round] -> again"
        versions, world = "/v1/stories/rounds/versions", "/v1/worlds/ring"
        server.ok("POST", versions, {"source": source})
        flow = server.ok("POST", f"{world}/flows", {"story": "rounds", "key": "ann"})["flow"]
        for turn in 1, 2:
            server.ok("POST", f"{world}/flows/{flow}/choose", {"turn": turn, "choice": 1})
        server.connection.close()  # Or it might time out while Chromium starts.
        browser = Browser(self.folder / "profile")
        self.addCleanup(browser.close)
        browser.call("Page.navigate", url=f"{server.link}#token={ADMIN}")
        browser.wait_for(FIRST, "Another story.")
        browser.evaluate("world.value = 'ring'; world.form.requestSubmit()")
        browser.wait_for(FIRST, "Round 1.")
        browser.tab_to("annchoosing, turn 3")
        browser.press("Enter")
        browser.wait_for(SECOND, "Round 1. Go round Round 2. Go round Round 3.")

        server.ok("POST", versions, {"source": source.replace("kept", "lost")})
        server.ok("POST", f"{versions}/2/activate", {})
        browser.wait_for("#problem", "'kept'")
        server.ok("POST", f"{world}/move", {"force": True})
        browser.wait_for("#story-name", "version 2")
        browser.wait_for("#problem[hidden] ~ main", "Round 3.")

        server.ok("DELETE", f"{world}/flows/{flow}")
        eventually(lambda: not browser.text(SECOND))
        server.ok("DELETE", world)
        browser.wait_for("#connection", "No such world")
        self.assertEqual(browser.text("#panes"), "")
        browser.press("Enter")
        browser.wait_for(FIRST, "Another story.")
        browser.wait_for("#connection", "Live")
        self.assertEqual(browser.exceptions, [])
