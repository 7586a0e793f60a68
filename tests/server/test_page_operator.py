"""The operator's pages, in headless Chromium."""

from harness import FLOWS, STORY, WORLD, eventually, path_of
from pages import ROUNDS, PageTest


class Operator(PageTest):
    def names(self, kind: str) -> list[str]:
        return self.browser.text(f".rows.{kind} .name").split()

    def test_it_pages_and_searches_worlds_and_flows(self) -> None:
        server, page = self.serve(ROUNDS), self.browser
        turns = [server.create(key=f"guest{number}") for number in range(120)]
        server.choose(turns[117], "Stop")
        for number in range(52):
            server.ok("PUT", f"/v1/worlds/table{number:02}", {})
        self.sign_in(server.link, "worlds")
        page.click("Next worlds")
        eventually(lambda: self.names("worlds") == ["table50", "table51", "w"])
        page.type(".index input", "table1")
        eventually(lambda: self.names("worlds") == [f"table1{digit}" for digit in range(10)])
        page.type(".index input", "w")
        eventually(lambda: self.names("worlds") == ["w"])
        page.click("w", ".rows.worlds")

        for number in 2, 3:
            page.click("Next flows")
            page.wait_for(".world .pager", f"Page {number}")
        self.assertEqual(self.names("flows"), [f"guest{number}" for number in range(100, 120)])
        page.type(".world input", "EST11")
        eventually(lambda: self.names("flows") == ["guest11", *(f"guest11{digit}" for digit in range(10))])
        page.select(".world select", "ended")
        eventually(lambda: self.names("flows") == ["guest117"])
        self.assertEqual(page.text(".flows .id"), "118")
        page.evaluate("location.hash = '#/worlds/table00'")
        page.wait_for(".world", "No flows")
        page.click("w", ".rows.worlds")
        eventually(lambda: self.names("flows") == ["guest117"])
        page.evaluate("location.hash = '#/worlds/mistyped'")
        page.wait_for(".world", "There is no world named “mistyped”.")

    def test_a_flow_is_read_and_deleted_and_never_played(self) -> None:
        server, page = self.serve("inn.ink"), self.browser
        server.ok("PUT", WORLD, {"variables": {"pies": 9}})
        server.create(key="zoe")
        turn = server.create(key="ann")
        server.choose(server.create(key="bram"), "Doze until the ferry bell")
        self.sign_in(server.link, "worlds/w")

        # The list changes between the two halves of a click.
        place = page.place_of("ann", ".flows")
        page.mouse("mousePressed", place)
        for _ in range(8):
            turn = server.choose(turn, "Buy a pie")
        page.wait_for(".flows", "ann choosing turn 9")
        page.mouse("mouseReleased", place)
        page.wait_for(".flow", "Put the kettle on")
        self.assert_usable("operator.png")

        page.wait_until("document.activeElement.matches('.flow .scroller')")
        page.evaluate("document.activeElement.scrollTop = 0")
        page.press("1", "Enter", " ")
        page.wait_until("document.activeElement.scrollTop > 0")
        self.assertEqual(server.read(turn)["turn"], 9)
        server.choose(turn, "Ring the ferry bell")
        page.wait_for(".flow", "The sound rolls out")
        page.resize(390, 760)
        self.assert_usable("operator-phone.png")

        page.click("Delete…")
        page.press("Enter")
        self.assertEqual(server.ask("GET", path_of(turn))[0], 200)
        page.click("Delete…")
        page.click("Delete the flow", "dialog")
        page.wait_for(".flow", "ann has been deleted.")
        page.wait_for(":focus.placeholder", "ann has been deleted.")
        self.assertEqual([flow["key"] for flow in server.ok("GET", FLOWS)["flows"]], ["zoe", "bram"])
        server.ok("DELETE", WORLD)
        page.wait_for(".world", "The world “w” is gone.")

    def test_a_trial_of_a_version_leads_to_the_flows_that_it_would_harm(self) -> None:
        server, page = self.serve(ROUNDS), self.browser
        server.create(key="ann")
        server.ok("POST", f"{STORY}/versions", {"source": ROUNDS.split("+ [Stop]")[0]})
        self.sign_in(server.link, "stories")
        page.wait_for(".versions", "1 active")
        page.click("Try version 2")
        page.wait_for(".trial", "1 world would lose something")
        page.wait_for(".trial", "1 × a flow no longer offers the choice 'Stop'")
        self.assert_usable("trial.png")
        page.tab_to("w, flow 1")
        page.press("Enter")
        page.wait_for(".flow", "ann Id 1, read-only")
        self.assertEqual(server.ok("GET", STORY)["version"], 1)

        server.create(key="bram")
        page.evaluate("history.back()")
        page.wait_for(".trial", "1 × a flow no longer offers the choice 'Stop'")
        page.click("Try version 2")
        page.wait_for(".trial", "2 × a flow no longer offers the choice 'Stop'")
        server.ok("POST", f"{STORY}/versions", {"source": f"{ROUNDS}=== more\n-> END\n"})
        server.ok("POST", f"{STORY}/versions/3/activate")
        server.ok("POST", "/v1/stories/sequel/versions", {"source": ROUNDS})
        page.wait_for(".versions", "3 active")
        page.wait_for(".index", "default sequel")
        self.assertEqual(page.text(".versions").count("active"), 1)
